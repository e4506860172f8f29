// The bins of a varying SVD, and their workspace. It is a pure function.
#pragma once

#include <optional>
#include <vector>

#include "orthobatch/core/bins.hpp"
#include "orthobatch/core/each_problem.hpp"
#include "orthobatch/plan/svd_schedule.hpp"

namespace orthobatch::detail {

/// A matrix's share of the workspace is its padded copy, U, V, S and status, and the work of a completion.
ORTHOBATCH_INLINE constexpr std::size_t bin_cells(const BinShape& bin) {
  return (std::size_t{2} * bin.rows + bin.columns + 3) * bin.columns + 1;
}

struct BinSchedule {
  BinShape largest;  ///< A matrix with more columns has no bin.
  std::vector<std::pair<SvdShape, SvdSchedule>> bins;
  int matrices = 0;  ///< That are sorted at once. Each bin may get them all.
  DeviceLimits limits;

  // Offsets in bytes. The kernels' own workspace comes first.
  std::size_t counts = 0;
  std::size_t lists = 0;
  std::size_t cells = 0;
  std::size_t workspace_bytes = 0;
  std::size_t scratch_bytes = 0;
};

/// A batch that is too small to gain has none.
std::optional<BinSchedule> schedule_bins(ScalarKind scalar, const EachShape& shape,
                                         const DeviceLimits& limits, std::size_t max_workspace_bytes);

}  // namespace orthobatch::detail
