// What to time, from the command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/qr_batch.hpp"

namespace orthobatch::perf {

/// `FormQ` forms the thin Q, and `ApplyQ` multiplies n columns by Q^H from the left.
enum class Job { Values, Vectors, Qr, FormQ, ApplyQ, Orthonormalize };

/// How we are called. `Varying` is a plan whose matrices all fill their slots, so that peers can take them
/// too.
enum class Interface { Plan, OneShot, Varying, C };

struct Case {
  testing::Precision precision;
  int rows;
  int columns;
  std::size_t batch;
  Job job;
  testing::Layout layout;
  std::string input;
  SvdMethod method = SvdMethod::Auto;
  Interface interface = Interface::Plan;
  std::optional<double> target_ms;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_svd() const { return job == Job::Values || job == Job::Vectors; }
  /// Whether our SVD is sure to be Jacobi's.
  [[nodiscard]] bool is_jacobi() const {
    return is_svd() &&
           (method == SvdMethod::Jacobi || (method == SvdMethod::Auto && std::min(rows, columns) <= 64));
  }
  /// The C interface is column-major, and has no `orthonormalize`.
  [[nodiscard]] bool is_callable() const {
    return interface != Interface::C ||
           (layout == testing::Layout::ColumnMajor && job != Job::Orthonormalize);
  }
  [[nodiscard]] testing::Jobs jobs() const;
  [[nodiscard]] testing::QrCall qr_call() const;
};

inline constexpr bool on_gpu =
    !std::same_as<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

struct Settings {
  std::vector<Case> cases;
  std::vector<std::string> peers;
  int samples = 7;
  int checked = 0;     ///< Matrices of a batch to check; 0 chooses by their size.
  std::string report;  ///< The file for the report, if one is wanted.
};

extern const char* const usage;

/// \throws std::invalid_argument naming the option at fault.
Settings parse_settings(const std::vector<std::string>& arguments);

/// The distinct matrices that fill the case's batch.
std::vector<testing::Matrix> input_of(const Case& timed);

}  // namespace orthobatch::perf
