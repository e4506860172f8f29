#include "orthobatch/plan/bin_schedule.hpp"

#include <algorithm>

#include "orthobatch/plan/each_tuning.hpp"
#include "orthobatch/plan/svd_tuning.hpp"

namespace orthobatch::detail {
namespace {

/// It has no bins if one of them has no kernels that read `used`.
BinSchedule lay_out(ScalarKind scalar, const BinShape& largest, bool with_vectors, int matrices,
                    const DeviceLimits& limits) {
  BinSchedule schedule{.largest = largest, .matrices = matrices, .limits = limits};
  std::size_t inner_bytes = 0;
  bool complete = true;
  find_bin(largest, [&](const BinShape& bin) {
    const SvdShape shape{matrices, bin.rows, bin.columns, with_vectors ? bin.columns : 0, with_vectors};
    const SvdSchedule own = bin.columns <= most_reduced_columns
                                ? schedule_svd(scalar, shape, limits, SIZE_MAX)
                                : direct_schedule(scalar, shape, limits, SIZE_MAX);
    complete =
        own.route != SvdRoute::TeamJacobi && (own.route != SvdRoute::BlockedJacobi || own.teams == matrices);
    inner_bytes = std::max(inner_bytes, own.workspace_bytes);
    schedule.scratch_bytes =
        std::max({schedule.scratch_bytes, own.scratch_bytes, own.chain ? own.chain->scratch_bytes : 0});
    schedule.bins.emplace_back(shape, own);
    return !complete;
  });
  if (!complete) return {};
  ByteCursor cursor(128);
  cursor.take(inner_bytes);
  schedule.counts = cursor.take(schedule.bins.size() * sizeof(int));
  schedule.lists = cursor.take(schedule.bins.size() * sizeof(int) * matrices);
  schedule.cells = cursor.take(bin_cells(largest) * scalar.bytes() * matrices);
  schedule.workspace_bytes = cursor.end();
  return schedule;
}

}  // namespace

std::optional<BinSchedule> schedule_bins(ScalarKind scalar, const EachShape& shape,
                                         const DeviceLimits& limits, std::size_t max_workspace_bytes) {
  const int rows = std::max(shape.rows, shape.columns);
  const int order = std::min(shape.rows, shape.columns);
  if (!shape.binned || rows <= most_unbinned_side || order == 0 ||
      shape.batch < least_binned_entries / rows / order + 1)
    return std::nullopt;
  for (const int columns : {order, at_most(order, most_reduced_columns)}) {
    const auto with = [&](std::size_t matrices) {
      return lay_out(scalar, {rows, columns}, shape.vectors > 0, static_cast<int>(matrices), limits);
    };
    const BinSchedule one = with(1);
    if (one.bins.empty()) continue;
    BinSchedule schedule =
        with(std::clamp<std::size_t>(max_workspace_bytes / one.workspace_bytes, 1, shape.batch));
    if (!schedule.bins.empty()) return schedule;
  }
  return std::nullopt;
}

}  // namespace orthobatch::detail
