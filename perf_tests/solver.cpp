#include "solver.hpp"

#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

testing::Errors with_status(testing::Errors errors, Status status) {
  if (status != Status::Ok) errors.values = std::numeric_limits<testing::Wide>::infinity();
  return errors;
}

/// The columns of a large matrix's results that are checked.
constexpr int checked_columns = 4;

}  // namespace

Sample::Sample(const Case& timed, int wanted) : timed(timed), input(input_of(timed)) {
  const std::size_t checked =
      std::max(2, wanted > 0 ? wanted : std::min(4096 / timed.rows / timed.columns, 32));
  for (std::size_t i = 0; i < checked; ++i) {
    const std::size_t index = i * (timed.batch - 1) / (checked - 1);
    if (i > 0 && index == indices.back()) continue;
    indices.push_back(index);
    // The reference for the relative bounds would take minutes on a large matrix.
    const bool relative = timed.is_jacobi() && std::min(timed.rows, timed.columns) <= 64;
    if (timed.is_svd())
      references.emplace_back(input[index % input.size()], timed.precision,
                              relative ? testing::Accuracy::Relative : testing::Accuracy::Normwise);
  }
}

testing::Errors Sample::errors(const std::vector<testing::Factors>& results) const {
  testing::Errors worst;
  for (std::size_t i = 0; i < results.size(); ++i)
    worst.include(with_status(testing::measure(references[i], results[i]), results[i].status));
  return worst;
}

testing::Errors Sample::errors(const std::vector<testing::QrResult>& results,
                               const std::vector<testing::QrResult>& factors) const {
  using namespace testing;
  const int sample = timed.rows > 64 || timed.columns > 64 ? checked_columns : 0;
  Errors worst;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Matrix& matrix = input[indices[i] % input.size()];
    const Matrix& output = results[i].output;
    Errors own;
    if (timed.job == Job::Qr) {
      own = measure_packed(matrix, timed.precision, results[i], sample);
    } else if (timed.job == Job::Orthonormalize) {
      own = measure_explicit(matrix, timed.precision, results[i], sample);
    } else {
      const bool forms = timed.job == Job::FormQ;
      const Matrix c = sampled(forms ? identity(output.rows(), output.columns()) : matrix, sample);
      own = measure_difference(multiply_by_q(Side::Left, forms ? Op::None : Op::Adjoint, factors[i], c),
                               timed.precision, sampled(output, sample));
    }
    worst.include(with_status(own, results[i].status));
  }
  return worst;
}

double milliseconds_of(const std::function<void()>& run) {
  const Exec exec;
#ifdef KOKKOS_ENABLE_CUDA
  std::array<cudaEvent_t, 2> events{};
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  cudaEventRecord(events[0], exec.cuda_stream());
  run();
  cudaEventRecord(events[1], exec.cuda_stream());
  exec.fence();
  float milliseconds = std::numeric_limits<float>::quiet_NaN();
  cudaEventElapsedTime(&milliseconds, events[0], events[1]);
  for (const cudaEvent_t event : events) cudaEventDestroy(event);
  return milliseconds;
#else
  const Kokkos::Timer timer;
  run();
  exec.fence();
  return 1e3 * timer.seconds();
#endif
}

Library either(const Library& first, const Library& second) {
  return {first.name, [=](const Case& timed, const Matrices& input) {
            std::unique_ptr<Solver> solver = first.make(timed, input);
            return solver ? std::move(solver) : second.make(timed, input);
          }};
}

std::vector<Library> peer_libraries(const std::vector<std::string>& words,
                                    [[maybe_unused]] bool rivals_only) {
  std::vector<Library> all;
#ifdef ORTHOBATCH_WITH_MPI
  if (!rivals_only) add_distributed(all);
#endif
#ifdef ORTHOBATCH_HAS_CLUSTER
  if (!rivals_only) add_cluster(all);
#endif
#ifdef ORTHOBATCH_WITH_LAPACK
  if (!rivals_only || !on_gpu) add_lapack(all);
#endif
#ifdef ORTHOBATCH_WITH_KOKKOS_KERNELS
  add_kokkos_kernels(all);
#endif
#ifdef ORTHOBATCH_WITH_CUSOLVER
  add_cusolver(all);
#endif
#ifdef ORTHOBATCH_WITH_MAGMA
  add_magma(all);
#endif
#ifdef ORTHOBATCH_WITH_ROCSOLVER
  add_rocsolver(all);
#endif
  if (words == std::vector<std::string>{"all"}) return all;
  for (const std::string& word : words) {
    if (word != "none" &&
        std::ranges::none_of(all, [&](const Library& peer) { return peer.name.starts_with(word); }))
      throw std::invalid_argument("--peers: this build has no peer named '" + word + "'");
  }
  std::erase_if(all, [&](const Library& peer) {
    return std::ranges::none_of(words, [&](const std::string& word) { return peer.name.starts_with(word); });
  });
  return all;
}

}  // namespace orthobatch::perf
