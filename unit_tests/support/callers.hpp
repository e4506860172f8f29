// Runs any routine on `Matrix`es through each of the ways in which users call the code for one matrix.
#pragma once

#include "support/fixture.hpp"

namespace orthobatch::testing {

using detail::EachRoutine;

struct Caller {
  enum class Kind { Host, Varying, Serial, Team, Emulated };

  std::string name;
  Kind kind;
  int team_size = 1;
  int vector_length = 1;
};

const std::vector<Caller>& callers();

/// In the roles that `EachRoutine` gives them. Without B, `Lstsq` is `pinv`.
struct EachInput {
  Matrix a;
  std::optional<Matrix> second = {};  ///< tau or B.
  std::optional<Matrix> first = {};   ///< C.
};

struct EachCall {
  Precision precision;
  EachRoutine routine;
  detail::EachOptions options = {};
  Layout layout = Layout::Interleaved;
  int lacking_work = 0;  ///< The scalars by which a kernel's work is too short.
  /// Replaces the first entry of a varying batch's shapes.
  std::optional<Shape> first_shape = {};
};

struct EachResult {
  Matrix a;
  Matrix first;
  Matrix second;
  std::vector<Wide> values;
  std::vector<int> permutation;
  int rank;
  Status status;
  bool padding_is_right;  ///< Untouched for inputs, and zero for outputs.
};

/// Factors are thin. Only `Varying` takes matrices of different shapes.
std::vector<EachResult> run_each(const Caller& caller, const EachCall& call,
                                 const std::vector<EachInput>& inputs);

template <class Scalar>
std::vector<EachResult> run_each_as(const Caller& caller, const EachCall& call,
                                    const std::vector<EachInput>& inputs);

/// The fixture of the tests that run on every caller.
class CallerTest : public ::testing::TestWithParam<std::tuple<int, Precision>> {
 public:
  /// Kernels are compiled for one real and one complex scalar. The host calls take the same code with all
  /// four.
  static std::vector<ParamType> everywhere();
  static std::string name(const ::testing::TestParamInfo<ParamType>& info);

 protected:
  static const Caller& caller() { return callers()[std::get<0>(GetParam())]; }
  static Precision precision() { return std::get<1>(GetParam()); }
  static const Format& format() { return format_of(precision()); }
  static bool is_host_call() { return caller().kind <= Caller::Kind::Varying; }

  static std::vector<EachResult> run(EachRoutine routine, const std::vector<EachInput>& inputs,
                                     const detail::EachOptions& options = {});
  /// One matrix of each, in the order of `family_names`.
  static std::vector<EachInput> families(Shape shape);
};

}  // namespace orthobatch::testing
