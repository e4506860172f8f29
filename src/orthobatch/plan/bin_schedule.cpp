#include "orthobatch/plan/bin_schedule.hpp"

#include <algorithm>

#include "orthobatch/plan/each_tuning.hpp"
#include "orthobatch/plan/svd_tuning.hpp"

namespace orthobatch::detail {
namespace {

const BinTuning& tuning_of(const DeviceLimits& limits) {
  return limits.lanes > 1 ? gpu_bin_tuning : cpu_bin_tuning;
}

/// Proportional to the time of one matrix, its copies included.
double work_of(const EachShape& shape, const BinShape& bin) {
  const double order = std::min(bin.rows, bin.columns);
  const double columns = shape.routine == EachRoutine::ApplyQ ? shape.vectors + order : bin.columns;
  return bin.rows * columns * (order + bin_copy_work);
}

/// The columns go 4, 8, 12, 16, 24, 32, 48, or in twos in small slots, and for each the rows triple.
std::vector<BinShape> tall_ladder(int most_rows, int most_columns) {
  std::vector<BinShape> ladder;
  const int unit = most_columns <= 8 ? 2 : 4;
  const auto next = [&](int side) { return side + (side < 16 ? unit : side / (side % 3 == 0 ? 3 : 2)); };
  for (int side = unit; ladder.empty() || ladder.back().columns < most_columns; side = next(side)) {
    const int columns = std::min(side, most_columns);
    for (std::int64_t rows = columns; rows + rows / 4 < most_rows; rows *= 3)
      ladder.push_back({static_cast<int>(rows), columns});
    ladder.push_back({most_rows, columns});
  }
  return ladder;
}

/// A thread takes few entries until the device is full.
CopySchedule schedule_copy(const EachShape& shape, std::int64_t rows, int columns, int matrices,
                           const DeviceLimits& limits) {
  if (limits.lanes == 1) return {.resident = limits.concurrency};
  const std::int64_t entries =
      rows * std::max(columns, shape.routine == EachRoutine::ApplyQ ? shape.vectors : 0);
  const auto each = static_cast<std::int64_t>(
      std::clamp<double>(static_cast<double>(entries) * matrices / limits.concurrency, least_copied_entries,
                         most_copied_entries));
  const Crews crews = make_crews(limits, entries / each);
  const int resident = at_least(limits.concurrency / 2 / crews.threads, 1);
  return {
      crews,
      static_cast<int>(std::clamp<std::int64_t>(entries / (copy_turns * each * each_threads), 1, resident)),
      resident};
}

/// It has no bins if one would take the whole-team kernel, which is faster without padding.
BinSchedule lay_out(ScalarKind scalar, const EachShape& shape, const std::vector<BinShape>& ladder,
                    int matrices, const DeviceLimits& limits) {
  BinSchedule schedule{.matrices = matrices,
                       .sorting = make_crews(limits, 1, 0, each_threads),
                       .scatter = schedule_copy(shape, shape.rows, shape.columns, matrices, limits)};
  schedule.sorting.scratch_bytes = ladder.size() * sizeof(int);
  std::size_t inner_bytes = 0;
  std::size_t cells = 0;
  const auto add = [&](const BinShape& bin, const auto& own) {
    schedule.bins.push_back({bin, schedule_copy(shape, bin.rows, bin.columns, matrices, limits), own});
    schedule.largest_order = std::max(schedule.largest_order, std::min(bin.rows, bin.columns));
    schedule.scratch_bytes = std::max(schedule.scratch_bytes, own.scratch_bytes);
    inner_bytes = std::max(inner_bytes, own.workspace_bytes);
    cells = std::max(cells, bin_layout(shape, bin).cells);
  };
  for (const BinShape& bin : ladder) {
    if (shape.routine != EachRoutine::Svd) {
      add(bin, schedule_qr(default_planner(scalar, limits), binned_qr(shape, bin, matrices), SIZE_MAX));
      continue;
    }
    const SvdSchedule own =
        schedule_svd(scalar, binned_svd(shape, bin, matrices), limits, SIZE_MAX,
                     bin.least_order > 0 ? SvdMethod::DivideAndConquer : SvdMethod::Jacobi);
    if (own.route == SvdRoute::TeamJacobi) return {};
    add(bin, own);
    if (own.chain) schedule.scratch_bytes = std::max(schedule.scratch_bytes, own.chain->scratch_bytes);
  }
  ByteCursor cursor(128);
  cursor.take(inner_bytes);
  schedule.counts = cursor.take(ladder.size() * sizeof(int));
  schedule.lists = cursor.take(ladder.size() * sizeof(int) * matrices);
  schedule.cells = cursor.take(cells * scalar.bytes() * matrices);
  schedule.workspace_bytes = cursor.end();
  return schedule;
}

}  // namespace

SvdShape binned_svd(const EachShape& shape, const BinShape& bin, std::int64_t matrices) {
  return {matrices, bin.rows, bin.columns, shape.with_vectors ? bin.columns : 0, shape.with_vectors};
}

QrShape binned_qr(const EachShape& shape, const BinShape& bin, std::int64_t matrices) {
  const int order = std::min(bin.rows, bin.columns);
  if (shape.routine == EachRoutine::Qr)
    return {QrRoutine::Factor, matrices, bin.rows, bin.columns, bin.columns};
  if (shape.routine == EachRoutine::FormQ) return {QrRoutine::Form, matrices, bin.rows, order, order};
  if (shape.routine == EachRoutine::ApplyQ)
    return {QrRoutine::Apply, matrices, bin.rows, order, shape.vectors};
  return {QrRoutine::Orthonormalize, matrices, bin.rows, bin.columns, order};
}

std::vector<BinShape> bin_ladder(ScalarKind scalar, const EachShape& shape, int largest_order,
                                 const DeviceLimits& limits) {
  const bool is_svd = shape.routine == EachRoutine::Svd;
  const int side = std::max(shape.rows, shape.columns);
  std::vector<BinShape> ladder = tall_ladder(side, largest_order);
  for (BinShape& bin : ladder) {
    if (is_svd && bin.columns > most_reduced_columns && shape.method != SvdMethod::Jacobi)
      bin.least_order = most_reduced_columns + 1;
    if (!is_svd && shape.rows < shape.columns) std::swap(bin.rows, bin.columns);
  }
  // Only these hold every matrix of their method.
  const auto is_needed = [&](const BinShape& bin) {
    const int order = std::min(bin.rows, bin.columns);
    return std::max(bin.rows, bin.columns) == side &&
           (order == largest_order || (is_svd && order == most_reduced_columns));
  };
  const BinTuning& tuning = tuning_of(limits);
  double batch_bytes = static_cast<double>(shape.batch) * static_cast<double>(scalar.bytes());
  do {
    std::erase_if(ladder, [&](const BinShape& bin) {
      const double least =
          is_svd && bin.least_order == 0 ? tuning.least_jacobi_work : tuning.least_other_work;
      return work_of(shape, bin) * batch_bytes < least && !is_needed(bin);
    });
    batch_bytes /= 2;
  } while (ladder.size() > most_bins);
  std::ranges::stable_sort(ladder, {}, [&](const BinShape& bin) { return work_of(shape, bin); });
  return ladder;
}

std::optional<BinSchedule> schedule_bins(ScalarKind scalar, const EachShape& shape,
                                         const DeviceLimits& limits, std::size_t max_workspace_bytes) {
  const BinTuning& tuning = tuning_of(limits);
  const int side = std::max(shape.rows, shape.columns);
  const int order = std::min(shape.rows, shape.columns);
  if (!shape.binned || order == 0 || (shape.routine == EachRoutine::ApplyQ && shape.vectors == 0))
    return std::nullopt;
  if (side <= (shape.routine == EachRoutine::Svd ? tuning.most_direct_svd_side : tuning.most_direct_qr_side))
    return std::nullopt;
  for (const int largest_order : {order, std::min(order, most_reduced_columns)}) {
    const std::vector<BinShape> ladder = bin_ladder(scalar, shape, largest_order, limits);
    const BinSchedule one = lay_out(scalar, shape, ladder, 1, limits);
    if (one.bins.empty()) continue;
    const std::size_t matrices =
        std::clamp<std::size_t>(max_workspace_bytes / one.workspace_bytes, 1, shape.batch);
    return lay_out(scalar, shape, ladder, static_cast<int>(matrices), limits);
  }
  return std::nullopt;
}

}  // namespace orthobatch::detail
