// Times every register schedule that holds a shape, to check and tune the tables of plan/tuning.hpp.
#include <cstdio>
#include <iostream>

#include "orthobatch/plan/tuning.hpp"
#include "solver.hpp"

namespace orthobatch::perf {
namespace {

template <class Scalar>
void tune(const Case& timed, int samples) {
  const Exec exec;
  const testing::Jobs jobs = timed.jobs();
  const testing::SvdBatch<Scalar, Exec::memory_space> batch(
      timed.batch, timed.rows, timed.columns, jobs, {timed.layout, timed.layout, timed.layout, timed.layout});
  batch.a.write(input_of(timed));
  const detail::SvdShape shape = detail::canonical_shape(static_cast<std::int64_t>(timed.batch), timed.rows,
                                                         timed.columns, jobs.left, jobs.right);
  const detail::SvdArrays<Scalar> arrays = batch.arrays();

  std::printf("%s, target %.4g ms. The plan takes the first of these.\n", timed.name().c_str(),
              timed.target_ms.value_or(0));
  for (const auto& schedule :
       detail::register_schedules(detail::kind_of<Scalar>, shape, detail::device_limits(exec))) {
    const std::vector<double> times = sample_times(
        samples, [] {}, [&] { detail::launch_svd(exec, schedule, shape, arrays, {}, nullptr); });
    const detail::Rung& rung = detail::rungs_of(detail::kind_of<Scalar>)[schedule.variant];
    std::printf("  rung %2d (%2d + %2d rows, %d columns), %2d lanes, %3d matrices, %3d threads: %.4g ms\n",
                schedule.variant, rung.rows, rung.right_rows, rung.columns, schedule.lanes, schedule.matrices,
                schedule.lanes * schedule.groups, times[times.size() / 2]);
  }
}

}  // namespace
}  // namespace orthobatch::perf

int main(int argc, char** argv) try {
  using namespace orthobatch;
  const Kokkos::ScopeGuard guard(argc, argv);
  const perf::Settings settings = perf::parse_settings({argv + 1, argv + argc});
  for (const perf::Case& timed : settings.cases) {
    testing::with_scalar(timed.precision,
                         [&](auto scalar) { perf::tune<decltype(scalar)>(timed, settings.samples); });
  }
} catch (const std::exception& error) {
  std::cerr << "orthobatch_tune: " << error.what() << '\n' << orthobatch::perf::usage;
  return 2;
}
