// How a call that takes each matrix on its own is spread over a device. It is a pure function.
#pragma once

#include <optional>

#include "orthobatch/plan/bin_schedule.hpp"
#include "orthobatch/plan/crews.hpp"

namespace orthobatch {

enum class SolveRoute {
  OnChip,       ///< Each matrix's work is in scratch or on a CPU's stack. It has no workspace.
  InWorkspace,  ///< The work of a matrix that needs the SVD is in a workspace.
  Factored,     ///< The kernels of `qr` or `svd` put every matrix's factors into a workspace.
};

namespace detail {

/// The general kernel takes any matrix. Faster ones may come first, and leave it only what they can't do.
struct EachSchedule {
  SolveRoute route = SolveRoute::OnChip;
  Crews crews;
  std::int64_t matrices = 0;  ///< That the workspace holds at once.
  std::int64_t resident = 0;  ///< The crews that the device runs at once.
  std::size_t cells = 0;      ///< Of one matrix's work.
  std::size_t scratch_bytes = 0;
  std::size_t workspace_bytes = 0;

  /// For `Factored`: the first two, or the third. Their own workspace comes first, and has `inner_bytes`.
  std::optional<ChainSchedule> qr;
  std::optional<ChainSchedule> apply_q;
  std::optional<SvdSchedule> svd;
  std::size_t inner_bytes = 0;

  std::optional<Crews> plain;  ///< Of the kernel for plain matrices.
  std::optional<BinSchedule> bins;
};

/// The product with Q in a `Factored` least-squares problem of that many matrices.
QrShape product_shape(const EachShape& shape, std::int64_t matrices);

EachSchedule schedule_each(ScalarKind scalar, const EachShape& shape, const DeviceLimits& limits,
                           std::size_t max_workspace_bytes);

}  // namespace detail
}  // namespace orthobatch
