// Times the alternatives to a plan's choices, to check and tune the tables in plan/.
#include <cstdio>
#include <sstream>

#include "orthobatch/plan/qr_tuning.hpp"
#include "orthobatch/plan/svd_tuning.hpp"
#include "peers/peers.hpp"
#include "program.hpp"

namespace orthobatch::perf {
namespace {

/// The times of a case's candidates. The first is the plan's choice.
struct Trials : std::vector<std::pair<std::string, double>> {
  void add(const std::string& name, double milliseconds) {
    std::printf("  %s: %.4g ms\n", name.c_str(), milliseconds);
    emplace_back(name, milliseconds);
  }
};

/// A default, and what differs from it in one choice.
template <class Tuning>
struct Alternatives : std::vector<std::pair<std::string, Tuning>> {
  explicit Alternatives(const Tuning& start) { this->emplace_back("default", start); }

  void vary(const std::string& name, int Tuning::*member, std::initializer_list<int> values) {
    for (const int value : values) {
      Tuning tuning = this->front().second;
      if (std::exchange(tuning.*member, value) != value)
        this->emplace_back(name + " " + std::to_string(value), tuning);
    }
  }
};

Alternatives<detail::BidiagonalTuning> bidiagonal_tunings(const detail::PassPlanner& planner) {
  using Tuning = detail::BidiagonalTuning;
  Alternatives tunings(detail::default_bidiagonal_tuning(planner.scalar, planner.limits));
  tunings.vary("panel", &Tuning::panel, {8, 16, 32});
  tunings.vary("leaf", &Tuning::leaf, {8, 16, 32});
  tunings.vary("block_bytes", &Tuning::block_bytes, {8192, 32768, 131072});
  if (planner.limits.lanes == 1) return tunings;
  tunings.vary("threads", &Tuning::threads, {128, 256, 512});
  tunings.vary("rung", &Tuning::rung, {0, 1, 2});
  return tunings;
}

Alternatives<detail::QrTuning> tunings_for(const detail::PassPlanner& planner, const Case& timed) {
  using detail::QrTuning;
  Alternatives tunings(planner.tuning);
  tunings.vary("warps", &QrTuning::warps, {1, 2, 4});
  if (timed.job != Job::Qr || timed.rows > 64) tunings.vary("chunk_bits", &QrTuning::chunk_bits, {1, 2, 3});
  if (timed.rows > 256) tunings.vary("tile_rows", &QrTuning::tile_rows, {128, 256, 512, 1024});
  if (timed.rows > 128) tunings.vary("tallest", &QrTuning::tallest, {128, 256, 512});
  if (timed.job == Job::Qr && timed.rows > 64 && timed.columns <= planner.tuning.streamed_columns) {
    tunings.vary("streamed_columns", &QrTuning::streamed_columns, {0});
    tunings.vary("slender_columns", &QrTuning::slender_columns, {0, timed.columns});
    tunings.vary("tree_bytes", &QrTuning::tree_bytes, {1 << 30});
    tunings.vary("streamed_warp_rows", &QrTuning::streamed_warp_rows, {32, 64, 128, 256, 512});
  }
  if (timed.columns > 64) {
    tunings.vary("panel", &QrTuning::panel, {16, 32, 64});
    tunings.vary("wide_entries", &QrTuning::wide_entries, {4096, 8192, 16384});
    tunings.vary("block_threads", &QrTuning::block_threads, {64, 128, 256});
  }
  const auto rungs = detail::qr_rungs_of(planner.scalar, planner.limits.lanes);
  for (unsigned variant = 0; variant < rungs.size() && planner.limits.lanes > 1; ++variant) {
    const detail::QrRung& rung = rungs[variant];
    const int rows = std::min(timed.rows, planner.tuning.tile_rows / 2);
    if (rung.height() < rows || rung.height() >= 2 * timed.rows) continue;
    // The rungs of its height that come before it are left out.
    QrTuning tuning = planner.tuning;
    for (unsigned other = 0; other < variant; ++other) {
      if (rungs[other].height() == rung.height()) tuning.rungs &= ~(1U << other);
    }
    if (tuning.rungs != planner.tuning.rungs) tunings.emplace_back("rung " + std::to_string(variant), tuning);
  }
  return tunings;
}

template <class Scalar>
void tune_qr(const Case& timed, int samples, Trials& trials) {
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
    trials.add(name, times.front());
  }
}

/// The stages on their own, and `stedc` on the tridiagonal of twice the order that has the same values.
template <class Scalar>
void time_stages(const Case& timed, int samples) {
  using Real = RealOf<Scalar>;
  const Exec exec;
  const std::size_t count = timed.batch;
  const int order = std::min(timed.rows, timed.columns);
  const SvdVectors job = timed.jobs().left;
  const auto print = [&](const char* stage, const auto& prepare, const auto& run) {
    std::printf("  %s: %.4g ms\n", stage, sample_times(samples, prepare, run).front());
  };
  const testing::Batch<Scalar, Exec::memory_space> a(count, timed.rows, timed.columns, timed.layout);
  const Kokkos::View<Real**, Kokkos::LayoutRight> couplings("couplings", count, 2 * order - 1);
  const auto every_other = [&](int first) {
    return Kokkos::View<Real**, Kokkos::LayoutStride>(
        couplings.data() + first, Kokkos::LayoutStride(count, 2 * order - 1, order - first, 2));
  };
  const Kokkos::View<Scalar**> tauq("tauq", count, order);
  const Kokkos::View<Scalar**> taup("taup", count, order);
  const GebrdPlan<Scalar> reduction(count, timed.rows, timed.columns);
  print(
      "gebrd", [&, input = input_of(timed)] { a.write(input); },
      [&] { reduction.run(exec, a.matrices(), every_other(0), every_other(1), tauq, taup); });

  const testing::SvdBatch<Real, Exec::memory_space> single(count, order, order, timed.jobs(), {});
  const BdsdcPlan<Real> bidiagonal(count, order, job, job);
  single.with_views([&](const auto& /*a*/, const auto&... outputs) {
    print(
        "bdsdc", [] {}, [&] { bidiagonal.run(exec, every_other(0), every_other(1), outputs...); });
  });
  const testing::SvdBatch<Real, Exec::memory_space> doubled(count, 2 * order, 2 * order,
                                                            {job, SvdVectors::None}, {});
  const Kokkos::View<Real**> zeros("zeros", count, 2 * order);
  const StedcPlan<Real> tridiagonal(count, 2 * order, job);
  doubled.with_views([&](const auto& /*a*/, const auto& z, const auto& w, const auto& /*vh*/) {
    print(
        "stedc of twice the order", [] {}, [&] { tridiagonal.run(exec, zeros, couplings, w, z); });
  });
}

template <class Scalar>
void tune_svd(const Case& timed, int samples, Trials& trials) {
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
  trials.add("default", time(detail::schedule_svd(detail::kind_of<Scalar>, shape, limits,
                                                  default_max_workspace_bytes, timed.method)));
  detail::PassPlanner planner = detail::default_planner(detail::kind_of<Scalar>, limits);
  if (timed.method == SvdMethod::Jacobi && shape.columns > detail::most_reduced_columns) {
    for (int variant = 0; variant < std::ssize(detail::table_rungs_of(planner.scalar)); ++variant) {
      const auto schedule =
          detail::blocked_schedule(planner.scalar, shape, limits, default_max_workspace_bytes, variant);
      if (schedule) trials.add("blocked, rung " + std::to_string(variant), time(*schedule));
    }
  } else if (!timed.is_jacobi()) {
    const SvdMethod method = timed.method == SvdMethod::Auto ? SvdMethod::DivideAndConquer : timed.method;
    for (const auto& [name, tuning] : bidiagonal_tunings(planner)) {
      const detail::LargeSvd recipe{method, shape.rows >= detail::qr_first_aspect * shape.columns, tuning};
      trials.add(name, time(detail::large_schedule(planner, recipe, shape, default_max_workspace_bytes)));
    }
    time_stages<Scalar>(timed, samples);
  }
  for (const auto& [name, tuning] : tunings_for(planner, timed)) {
    planner.tuning = tuning;
    const auto schedule = detail::reducing_schedule(planner, shape, default_max_workspace_bytes);
    if (schedule && shape.rows > shape.columns) trials.add("through QR, " + name, time(*schedule));
  }
  // The plan ranks these in this order.
  for (const auto& schedule : detail::register_schedules(detail::kind_of<Scalar>, shape, limits)) {
    const detail::Rung& rung = detail::rungs_of(detail::kind_of<Scalar>, limits.lanes)[schedule.variant];
    std::ostringstream name;
    name << "rung " << schedule.variant << " (" << rung.rows << " + " << rung.right_rows << " rows, "
         << rung.columns << " columns), " << schedule.lanes << " lanes, " << schedule.matrices << " matrices";
    trials.add(name.str(), time(schedule));
  }
}

int run(const Settings& settings, Report& report) {
  std::ostringstream table;
  table.precision(4);
  for (const Case& timed : settings.cases) {
    std::printf("%s. Each time is the least of the samples.\n", timed.name().c_str());
    Trials trials;
    testing::with_scalar(timed.precision, [&]<class Scalar>(Scalar) {
      timed.is_svd() ? tune_svd<Scalar>(timed, settings.samples, trials)
                     : tune_qr<Scalar>(timed, settings.samples, trials);
    });
    const auto& [name, least] = *std::ranges::min_element(trials, {}, &Trials::value_type::second);
    table << "| " << timed.name() << " | " << trials.front().second << " | " << least << " | " << name
          << " |\n";
    report.add(timed, "default", trials.front().second);
    report.add(timed, "fastest", least);
  }
  std::printf("\n| case | the plan, ms | the fastest, ms | which is |\n|---|--:|--:|---|\n%s",
              table.str().c_str());
  return 0;
}

}  // namespace
}  // namespace orthobatch::perf

int main(int argc, char** argv) {
  return orthobatch::perf::run_program({"orthobatch_tune", orthobatch::perf::run}, argc, argv);
}
