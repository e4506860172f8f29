#include "limit.hpp"

#include "orthobatch/backend/launch.hpp"

namespace orthobatch::perf {
namespace {

template <class Run>
double best_ms(const Run& run) {
  return sample_times(
             5, [] {}, run)
      .front();
}

double bytes_per_ms() {
  constexpr std::size_t bytes = std::size_t{1} << (on_gpu ? 30U : 27U);
  const Kokkos::View<char*> from("from", bytes);
  const Kokkos::View<char*> to("to", bytes);
  return 2.0 * bytes / best_ms([&] { Kokkos::deep_copy(Exec(), to, from); });
}

template <class Float>
struct MultiplyAdds {
  using Real = std::conditional_t<on_gpu, Float, detail::Pack<Float>>;
  static constexpr int chains = 12;
  static constexpr int turns = 1 << 12;

  Kokkos::View<Float*> results;
  Float factor;

  KOKKOS_FUNCTION void operator()(int index) const {
    Real values[chains];
    for (int chain = 0; chain < chains; ++chain) values[chain] = Real(static_cast<Float>(index + chain));
    for (int turn = 0; turn < turns; ++turn) {
      ORTHOBATCH_UNROLL
      for (int chain = 0; chain < chains; ++chain)
        values[chain] = values[chain] * Real(factor) + Real(factor);
    }
    for (int chain = 1; chain < chains; ++chain) values[0] = values[0] + values[chain];
    using detail::element;
    results(index) = element(values[0], index % detail::RealTraits<Real>::width);
  }
};

template <class Float>
double operations_per_ms() {
  using Kernel = MultiplyAdds<Float>;
  const int calls = detail::device_limits(Exec()).concurrency * (on_gpu ? 4 : 256);
  const Kernel kernel{Kokkos::View<Float*>("results", calls), 0.5};
  const double operations =
      2.0 * Kernel::chains * Kernel::turns * detail::RealTraits<typename Kernel::Real>::width;
  return operations * calls / best_ms([&] { Kokkos::parallel_for("peak", calls, kernel); });
}

/// Of one real matrix: the scalars that are read or written, and the operations.
struct Work {
  double scalars;
  double operations;
};

Work work_of(const Case& timed, double sweeps) {
  const double m = std::max(timed.rows, timed.columns);
  const double n = std::min(timed.rows, timed.columns);
  const double householder = 2 * m * n * n - 2 * n * n * n / 3;
  const double product = (4.0 * timed.rows - 2 * n) * n * timed.columns;
  if (timed.job == Job::Qr || timed.job == Job::FormQ) return {2 * m * n + n, householder};
  if (timed.job == Job::ApplyQ) return {3 * m * n + n, product};
  if (timed.job == Job::Orthonormalize) return {2 * m * n + n * n, 2 * householder};
  const double right = timed.job == Job::Vectors ? 1 : 0;
  const auto jacobi = [&](double rows) { return sweeps * n * (n - 1) * (3 * rows + 2 * n * right); };
  // With vectors, the merges' products take 8/3 n^3, and each side's reflectors 2 n^3.
  const double square = sweeps > 0 ? jacobi(n) : (8 + 20 * right) / 3 * n * n * n;
  const double reduced = square + (m > n ? householder * (1 + right) : 0);
  return {m * n + n + right * (m * n + n * n), sweeps > 0 ? std::min(jacobi(m), reduced) : reduced};
}

}  // namespace

double mean_sweeps(const Case& timed, const Matrices& input) {
  return testing::with_scalar(timed.precision, [&](auto scalar) {
    const std::size_t count = std::min<std::size_t>(input.size(), 64);
    const testing::SvdBatch<decltype(scalar), Exec::memory_space> batch(
        count, timed.rows, timed.columns, {SvdVectors::None, SvdVectors::None}, {});
    batch.a.write(input);
    std::size_t sweeps = 0;
    std::size_t unfinished = count;
    for (int cap = 1; unfinished > 0 && cap <= 1000; ++cap) {
      sweeps += unfinished;
      svd_values(Exec(), batch.a.matrices(), none, batch.status,
                 {.method = SvdMethod::Jacobi, .max_sweeps = cap});
      const auto status = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), batch.status);
      unfinished = std::count(status.data(), status.data() + count, Status::NotConverged);
    }
    return static_cast<double>(sweeps) / static_cast<double>(count);
  });
}

double limit_ms(const Case& timed, double sweeps) {
  static const double bandwidth = bytes_per_ms();
  static const double single_rate = operations_per_ms<float>();
  static const double double_rate = operations_per_ms<double>();
  const testing::Format& format = testing::format_of(timed.precision);
  const Work work = work_of(timed, sweeps);
  const double bytes = work.scalars * (format.is_complex ? 2 : 1) * (format.is_single ? 4 : 8);
  const double operations = work.operations * (format.is_complex ? 4 : 1);
  return static_cast<double>(timed.batch) *
         std::max(bytes / bandwidth, operations / (format.is_single ? single_rate : double_rate));
}

}  // namespace orthobatch::perf
