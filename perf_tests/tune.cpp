// Times the alternatives to a plan's choices, to check and tune the tables in plan/.
#include <cstdio>
#include <iostream>

#include "orthobatch/plan/qr_tuning.hpp"
#include "orthobatch/plan/svd_tuning.hpp"
#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

struct NamedTuning {
  std::string name;
  detail::QrTuning tuning;
};

/// The default, and what differs from it in one choice.
std::vector<NamedTuning> tunings_for(const detail::PassPlanner& planner, const Case& timed) {
  using detail::QrTuning;
  std::vector<NamedTuning> tunings{{"default", planner.tuning}};
  const auto vary = [&](const std::string& name, int QrTuning::*member, std::initializer_list<int> values) {
    for (const int value : values) {
      if (value == planner.tuning.*member) continue;
      tunings.push_back({name + " " + std::to_string(value), planner.tuning});
      tunings.back().tuning.*member = value;
    }
  };
  vary("warps", &QrTuning::warps, {1, 2, 4});
  if (timed.job != Job::Qr || timed.rows > 64) vary("chunk_bits", &QrTuning::chunk_bits, {1, 2, 3});
  if (timed.rows > 256) vary("tile_rows", &QrTuning::tile_rows, {128, 256, 512, 1024});
  if (timed.rows > 128) vary("tallest", &QrTuning::tallest, {128, 256, 512});
  if (timed.columns > 64) {
    vary("panel", &QrTuning::panel, {16, 32, 64});
    vary("wide_entries", &QrTuning::wide_entries, {4096, 8192, 16384});
    vary("block_threads", &QrTuning::block_threads, {64, 128, 256});
  }
  const auto rungs = detail::qr_rungs_of(planner.scalar);
  for (unsigned variant = 0; variant < rungs.size() && planner.limits.lanes > 1; ++variant) {
    const detail::QrRung& rung = rungs[variant];
    const int rows = std::min(timed.rows, planner.tuning.tile_rows / 2);
    if (rung.height() < rows || rung.height() >= 2 * timed.rows) continue;
    // The rungs of its height that come before it are left out.
    QrTuning tuning = planner.tuning;
    for (unsigned other = 0; other < variant; ++other) {
      if (rungs[other].height() == rung.height()) tuning.rungs &= ~(1U << other);
    }
    if (tuning.rungs != planner.tuning.rungs) tunings.push_back({"rung " + std::to_string(variant), tuning});
  }
  return tunings;
}

template <class Scalar>
void tune_qr(const Case& timed, int samples) {
  const Exec exec;
  const detail::DeviceLimits limits = detail::device_limits(exec);
  QrSolver<Scalar> solver(timed, input_of(timed), timed.layout);
  for (const auto& [name, tuning] :
       tunings_for(detail::default_planner(detail::kind_of<Scalar>, limits), timed)) {
    solver.arrays.call.tuning = tuning;
    const auto ready = solver.arrays.prepare(limits);
    const std::vector<double> times = sample_times(
        samples, [&] { solver.restore(); },
        [&] { detail::launch_qr(exec, ready.schedule, ready.shape, ready.arrays, ready.workspace.data()); });
    std::printf("  %s: %.4g ms\n", name.c_str(), times.front());
  }
}

template <class Scalar>
void tune_svd(const Case& timed, int samples) {
  const Exec exec;
  const testing::Jobs jobs = timed.jobs();
  const testing::SvdBatch<Scalar, Exec::memory_space> batch(
      timed.batch, timed.rows, timed.columns, jobs, {timed.layout, timed.layout, timed.layout, timed.layout});
  batch.a.write(input_of(timed));
  const detail::SvdShape shape = detail::canonical_shape(static_cast<std::int64_t>(timed.batch), timed.rows,
                                                         timed.columns, jobs.left, jobs.right);
  const detail::SvdArrays<Scalar> arrays = batch.arrays();

  const detail::DeviceLimits limits = detail::device_limits(exec);
  const auto time = [&](const detail::SvdSchedule& schedule) {
    const Kokkos::View<std::byte*> workspace("workspace", schedule.workspace_bytes);
    return sample_times(
               samples, [] {},
               [&] { detail::launch_svd(exec, schedule, shape, arrays, {}, workspace.data()); })
        .front();
  };
  detail::PassPlanner planner = detail::default_planner(detail::kind_of<Scalar>, limits);
  for (const auto& [name, tuning] : tunings_for(planner, timed)) {
    planner.tuning = tuning;
    const auto schedule = detail::reducing_schedule(planner, shape, default_max_workspace_bytes);
    if (schedule && shape.rows > shape.columns)
      std::printf("  through QR, %s: %.4g ms\n", name.c_str(), time(*schedule));
  }
  // The plan ranks these in this order.
  for (const auto& schedule : detail::register_schedules(detail::kind_of<Scalar>, shape, limits)) {
    const detail::Rung& rung = detail::rungs_of(detail::kind_of<Scalar>)[schedule.variant];
    std::printf("  rung %2d (%2d + %2d rows, %d columns), %2d lanes, %3d matrices, %3d threads: %.4g ms\n",
                schedule.variant, rung.rows, rung.right_rows, rung.columns, schedule.lanes, schedule.matrices,
                schedule.lanes * schedule.groups, time(schedule));
  }
}

}  // namespace
}  // namespace orthobatch::perf

int main(int argc, char** argv) try {
  using namespace orthobatch;
  const Kokkos::ScopeGuard guard(argc, argv);
  const perf::Settings settings = perf::parse_settings({argv + 1, argv + argc});
  for (const perf::Case& timed : settings.cases) {
    std::printf("%s, target %.4g ms. Each time is the least of the samples.\n", timed.name().c_str(),
                timed.target_ms.value_or(0));
    testing::with_scalar(timed.precision, [&]<class Scalar>(Scalar) {
      timed.is_svd() ? perf::tune_svd<Scalar>(timed, settings.samples)
                     : perf::tune_qr<Scalar>(timed, settings.samples);
    });
  }
} catch (const std::exception& error) {
  std::cerr << "orthobatch_tune: " << error.what() << '\n' << orthobatch::perf::usage;
  return 2;
}
