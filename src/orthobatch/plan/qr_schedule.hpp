// What a call of the QR family needs. These are pure functions of their arguments.
#pragma once

#include <cstddef>

#include "orthobatch/core/qr_problem.hpp"
#include "orthobatch/core/svd_problem.hpp"
#include "orthobatch/plan/pass_planner.hpp"

namespace orthobatch {

enum class QrRoute {
  Empty,    ///< There is nothing to compute.
  OnChip,   ///< A team holds whole columns in registers, or a CPU thread in its cache.
  Blocked,  ///< A panel of reflectors at a time, with several teams to a matrix.
  Tree,     ///< The matrix, or some of its panels, go through the tall-skinny tree.
};

namespace detail {

struct ChainNeeds {
  QrRoute route = QrRoute::Empty;
  std::size_t scratch_bytes = 0;
  std::size_t workspace_bytes = 0;
};

struct ChainSchedule : ChainNeeds {
  PassPlanner planner;
  std::int64_t matrices = 1;  ///< Of a part of the batch.
  /// CPU threads that each run the whole chain on their own parts, in an equal share of the workspace.
  int workers = 1;
};

PassPlanner default_planner(ScalarKind scalar, const DeviceLimits& limits);

ChainSchedule schedule_qr(const PassPlanner& planner, const QrShape& shape, std::size_t max_workspace_bytes);

/// All of a tall SVD but its Jacobi kernel.
ChainSchedule schedule_reduction(const PassPlanner& planner, const SvdShape& shape,
                                 std::size_t max_workspace_bytes);

}  // namespace detail
}  // namespace orthobatch
