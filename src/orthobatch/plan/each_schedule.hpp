// How a call that takes each matrix on its own is spread over a device. It is a pure function.
#pragma once

#include <optional>

#include "orthobatch/core/each_problem.hpp"
#include "orthobatch/plan/svd_schedule.hpp"

namespace orthobatch {

enum class SolveRoute {
  OnChip,       ///< One kernel, with its work in scratch or on a CPU's stack. It has no workspace.
  InWorkspace,  ///< One kernel, with its work in a workspace.
  Factored,     ///< The kernels of `qr` or `svd` into a workspace, and then that one.
};

namespace detail {

struct EachSchedule {
  SolveRoute route = SolveRoute::OnChip;
  int crew = 1;   ///< The threads of one matrix: a power of two within a warp, or the whole team.
  int crews = 1;  ///< Of a team.
  int lanes = 1;
  std::int64_t matrices = 0;  ///< That the workspace holds at once.
  std::size_t cells = 0;      ///< Of one matrix's work.
  std::size_t scratch_bytes = 0;
  std::size_t workspace_bytes = 0;
  /// For `Factored`, one of these. Its own workspace comes first, and has `inner_bytes`.
  std::optional<ChainSchedule> qr;
  std::optional<SvdSchedule> svd;
  std::size_t inner_bytes = 0;
};

EachSchedule schedule_each(ScalarKind scalar, const EachShape& shape, const DeviceLimits& limits,
                           std::size_t max_workspace_bytes);

}  // namespace detail
}  // namespace orthobatch
