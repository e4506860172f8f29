#include "orthobatch/plan/bidiagonal_schedule.hpp"

#include "orthobatch/plan/bidiagonal_program.hpp"
#include "orthobatch/plan/measure.hpp"

namespace orthobatch::detail {
namespace {

/// The teams and the products of one launch are counted in 32 bits, and a CPU's parts should stay in cache.
template <class Emit>
ChainSchedule measure_parts(const PassPlanner& planner, std::int64_t batch, int order, std::size_t cap,
                            const Emit& emit) {
  std::int64_t matrices = at_most(batch, max_batch / 4 / at_least(order, 1));
  if (planner.limits.pack_bytes > 0) {
    const std::size_t each = at_least(measure(planner, 1, cap, emit).workspace_bytes, 1);
    const auto cached = static_cast<std::int64_t>(at_least(cached_workspace_bytes / each, 1));
    matrices = at_most(matrices, cached * planner.limits.concurrency);
  }
  return measure(planner, matrices, cap, emit);
}

/// Where each of a CPU's threads can have a matrix, it runs the whole chain alone. Threads that share each
/// kernel wait for the slowest, and all reach the BLAS's lock at once.
template <class Emit>
ChainSchedule measure_workers(const PassPlanner& planner, std::int64_t batch, int order, std::size_t cap,
                              const Emit& emit) {
  const int workers = planner.limits.concurrency;
  if (planner.limits.pack_bytes > 0 && workers > 1 && batch >= workers) {
    PassPlanner alone = planner;
    alone.limits.concurrency = 1;
    // Together they hold no more than the batch, in parts that divide a thread's share evenly.
    const std::int64_t most = measure_parts(alone, batch / workers, order, cap / workers, emit).matrices;
    const std::int64_t share = divide_up(batch, workers);
    ChainSchedule schedule = measure(alone, divide_up(share, divide_up(share, most)), cap / workers, emit);
    schedule.workers = workers;
    schedule.workspace_bytes *= workers;
    if (schedule.workspace_bytes <= cap) return schedule;
  }
  return measure_parts(planner, batch, order, cap, emit);
}

}  // namespace

BidiagonalTuning default_bidiagonal_tuning(ScalarKind /*scalar*/, const DeviceLimits& limits) {
  return limits.pack_bytes > 0 ? cpu_bidiagonal_tuning : gpu_bidiagonal_tuning;
}

BidiagonalSchedule schedule_bidiagonal(const PassPlanner& planner, const BidiagonalTuning& tuning,
                                       const BidiagonalShape& shape, std::size_t max_workspace_bytes) {
  return {measure_workers(planner, shape.batch, shape.columns, max_workspace_bytes,
                          [&](auto& steps) { emit_bidiagonal(steps, 0, tuning, shape, {}); }),
          tuning};
}

ChainSchedule schedule_large_svd(const PassPlanner& planner, const LargeSvd& recipe, const SvdShape& shape,
                                 std::size_t max_workspace_bytes) {
  const Discard jacobi;
  const auto emit = [&]<class Scalar>(Steps<Scalar, Discard>& steps) {
    LargeSvdProgram(steps, 0, recipe, shape, SvdArrays<Scalar>{}, jacobi).run();
  };
  // Jacobi's kernels have a launcher of their own, which takes all threads.
  return recipe.method == SvdMethod::Jacobi
             ? measure_parts(planner, shape.batch, shape.columns, max_workspace_bytes, emit)
             : measure_workers(planner, shape.batch, shape.columns, max_workspace_bytes, emit);
}

}  // namespace orthobatch::detail
