// One library's SVD, set up for one case.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cases.hpp"

namespace orthobatch::perf {

using Exec = Kokkos::DefaultExecutionSpace;
using Matrices = std::vector<testing::Matrix>;
using Indices = std::vector<std::size_t>;

class Solver {
 public:
  Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  virtual ~Solver() = default;

  /// Undoes what `run` did to the input. It is not timed.
  virtual void restore() {}
  /// Returns false if the library refuses the case.
  virtual bool run() = 0;
  [[nodiscard]] virtual std::vector<testing::Factors> read(const Indices& indices) const = 0;
};

struct Library {
  std::string name;
  /// Null for a case that the library doesn't take.
  std::function<std::unique_ptr<Solver>(const Case&, const Matrices&)> make;
};

/// Orthobatch first, then the peers that the build found.
std::vector<Library> libraries();

/// A library from a class template with a static `takes(case)`. Further arguments go to its constructor.
template <template <class> class Typed, class... Arguments>
Library library(const std::string& name, Arguments... arguments) {
  return {name, [=](const Case& timed, const Matrices& input) {
            return testing::with_scalar(timed.precision, [&](auto scalar) -> std::unique_ptr<Solver> {
              using Concrete = Typed<decltype(scalar)>;
              return Concrete::takes(timed) ? std::make_unique<Concrete>(timed, input, arguments...)
                                            : nullptr;
            });
          }};
}

/// Wall-clock milliseconds of `samples` runs, each from the call to the end of a fence, in ascending order.
template <class Prepare, class Run>
std::vector<double> sample_times(int samples, const Prepare& prepare, const Run& run) {
  std::vector<double> times;
  for (int sample = 0; sample < samples; ++sample) {
    prepare();
    Kokkos::fence();
    const Kokkos::Timer timer;
    run();
    Exec().fence();
    times.push_back(1e3 * timer.seconds());
  }
  std::sort(times.begin(), times.end());
  return times;
}

}  // namespace orthobatch::perf
