// One library's routine, set up for one case.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cases.hpp"
#include "ranks.hpp"

namespace orthobatch::perf {

using Exec = Kokkos::DefaultExecutionSpace;
using Matrices = std::vector<testing::Matrix>;
using Indices = std::vector<std::size_t>;

/// Measures results that are already on the host. That is slow, and any thread may do it while the `Sample`
/// lives.
using Check = std::function<testing::Errors()>;

/// The input of a case, and the matrices of its batch whose results are checked.
struct Sample {
  Sample(const Case& timed, int wanted);

  /// The worst errors of the checked matrices' results. A failure status makes them infinite.
  [[nodiscard]] testing::Errors errors(const std::vector<testing::Factors>& results) const;
  /// `factors` are those that `form_q` or `apply_q` was given, with the input as its C.
  [[nodiscard]] testing::Errors errors(const std::vector<testing::QrResult>& results,
                                       const std::vector<testing::QrResult>& factors = {}) const;

  Case timed;
  Matrices input;
  Indices indices;
  std::vector<testing::Reference> references;  ///< For the SVD.
};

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
  [[nodiscard]] virtual Check check(const Sample& sample) const = 0;
};

struct Library {
  std::string name;
  /// Null for a case that the library doesn't take.
  std::function<std::unique_ptr<Solver>(const Case&, const Matrices&)> make;
};

/// Through the case's interface.
Library our_library();

/// Those that the build found and that the words of --peers name. With `rivals_only`, they are neither ours
/// nor on another device.
std::vector<Library> peer_libraries(const std::vector<std::string>& words, bool rivals_only = false);

/// `orthobatch::mpi`, in a run that a launcher started.
void add_distributed(std::vector<Library>& libraries);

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

/// Under the first one's name, whichever takes a case.
Library either(const Library& first, const Library& second);

/// The milliseconds from the start of a call to the end of what it enqueued: between two events on a CUDA
/// stream, and elsewhere by the clock around a fence.
double milliseconds_of(const std::function<void()>& run);

/// Of `samples` runs, each on an idle device, in ascending order. All ranks call it, and start each run
/// together.
template <class Prepare, class Run>
std::vector<double> sample_times(int samples, const Prepare& prepare, const Run& run) {
  std::vector<double> times;
  for (int sample = 0; sample < samples; ++sample) {
    prepare();
    Kokkos::fence();
    wait_for_ranks();
    times.push_back(milliseconds_of(run));
  }
  std::sort(times.begin(), times.end());
  return times;
}

}  // namespace orthobatch::perf
