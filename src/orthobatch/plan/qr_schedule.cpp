#include "orthobatch/plan/qr_schedule.hpp"

#include "orthobatch/plan/measure.hpp"
#include "orthobatch/plan/qr_program.hpp"

namespace orthobatch::detail {

PassPlanner default_planner(ScalarKind scalar, const DeviceLimits& limits) {
  return {scalar, limits, default_qr_tuning(scalar, limits)};
}

ChainSchedule schedule_qr(const PassPlanner& planner, const QrShape& shape, std::size_t max_workspace_bytes) {
  return measure(planner, shape.batch, max_workspace_bytes,
                 [&](auto& steps) { emit_qr(steps, 0, shape, {}); });
}

ChainSchedule schedule_reduction(const PassPlanner& planner, const SvdShape& shape,
                                 std::size_t max_workspace_bytes) {
  return measure(planner, shape.batch, max_workspace_bytes,
                 [&](auto& steps) { emit_tall_svd(steps, 0, shape, {}, Discard{}); });
}

}  // namespace orthobatch::detail
