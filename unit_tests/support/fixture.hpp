// The fixture of the tests that run for every scalar on every runner.
#pragma once

#include <gtest/gtest.h>

#include <tuple>

#include "support/families.hpp"
#include "support/picker.hpp"
#include "support/runner.hpp"

namespace orthobatch::testing {

/// Whether the build has sanitizers, under which large matrices take too long.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool is_instrumented = true;
#else
inline constexpr bool is_instrumented = false;
#endif

struct Shape {
  int rows;
  int columns;
};

/// The seed is fixed, unless the tests are shuffled. Each `stream` below 4 has its own draws.
inline Picker seeded_picker(int stream = 0) {
  return Picker(stream +
                (GTEST_FLAG_GET(shuffle) ? 4 * ::testing::UnitTest::GetInstance()->random_seed() : 0));
}

::testing::AssertionResult within_contract(const Errors& errors, int rows, int columns);

::testing::AssertionResult meets_contract(const Reference& reference, const Factors& factors);

/// Equal to the last bit, the sign of a zero included.
::testing::AssertionResult same_bits(const Factors& first, const Factors& second);

bool is_all_nan(const Matrix& matrix);
::testing::AssertionResult is_all_nan(const Factors& factors);

/// Ends a test's name.
std::string suffix_of(Precision precision);

class RunnerTest : public ::testing::TestWithParam<std::tuple<int, Precision>> {
 public:
  static auto everywhere() {
    std::vector<ParamType> places;
    for (int index = 0; index < std::ssize(runners()); ++index) {
      for (const Precision precision : runners()[index].precisions) places.emplace_back(index, precision);
    }
    return ::testing::ValuesIn(places);
  }
  static std::string name(const ::testing::TestParamInfo<ParamType>& info);

 protected:
  static const Runner& runner() { return runners()[std::get<0>(GetParam())]; }
  static Precision precision() { return std::get<1>(GetParam()); }
  static const Format& format() { return format_of(precision()); }

  /// Whether the runner is too slow for many matrices of this shape.
  static bool is_slow(Shape shape);

  static std::vector<Matrix> random_batch(Shape shape, int count);
};

class SvdTest : public RunnerTest {
 protected:
  static std::vector<Reference> references_of(const std::vector<Matrix>& matrices,
                                              Accuracy accuracy = Accuracy::Relative);

  /// Factors the references' matrices in one batch and checks each.
  static void expect_contract(const std::vector<Reference>& references, const Call& call);
};

}  // namespace orthobatch::testing
