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

}  // namespace

BidiagonalTuning default_bidiagonal_tuning(ScalarKind /*scalar*/, const DeviceLimits& limits) {
  return limits.pack_bytes > 0 ? cpu_bidiagonal_tuning : gpu_bidiagonal_tuning;
}

BidiagonalSchedule schedule_bidiagonal(const PassPlanner& planner, const BidiagonalTuning& tuning,
                                       const BidiagonalShape& shape, std::size_t max_workspace_bytes) {
  return {measure_parts(planner, shape.batch, shape.columns, max_workspace_bytes,
                        [&](auto& steps) { emit_bidiagonal(steps, 0, tuning, shape, {}); }),
          tuning};
}

ChainSchedule schedule_large_svd(const PassPlanner& planner, const LargeSvd& recipe, const SvdShape& shape,
                                 std::size_t max_workspace_bytes) {
  const Discard jacobi;
  return measure_parts(planner, shape.batch, shape.columns, max_workspace_bytes,
                       [&]<class Scalar>(Steps<Scalar, Discard>& steps) {
                         LargeSvdProgram(steps, 0, recipe, shape, SvdArrays<Scalar>{}, jacobi).run();
                       });
}

}  // namespace orthobatch::detail
