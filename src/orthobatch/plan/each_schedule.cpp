#include "orthobatch/plan/each_schedule.hpp"

#include <algorithm>
#include <bit>

#include "orthobatch/solve/each_matrix.hpp"

namespace orthobatch::detail {
namespace {

/// The threads that a matrix needs for a warp's matrices to stay within `warp_bytes`.
std::uint64_t threads_within(const DeviceLimits& limits, std::size_t bytes, std::size_t warp_bytes) {
  return std::bit_ceil(divide_up(limits.lanes * bytes, at_least(warp_bytes, 1)));
}

std::uint64_t least_threads(int side) { return side > most_solo_side ? 2 : 1; }

/// `bytes` are those of scratch.
Crews general_crews(const EachShape& shape, const DeviceLimits& limits, std::size_t bytes) {
  const int columns = shape.routine == EachRoutine::ApplyQ ? shape.vectors : shape.columns;
  const auto entries = static_cast<std::uint64_t>(shape.rows) * columns;
  const bool in_panels = shape.routine == EachRoutine::Qr || shape.routine == EachRoutine::Orthonormalize;
  const std::uint64_t wanted = entries / (in_panels ? panel_entries_to_a_thread : entries_to_a_thread);
  const int side = std::max(shape.rows, columns);
  Crews crews = make_crews(
      limits, std::max({wanted, least_threads(side), threads_within(limits, bytes, limits.scratch_bytes)}),
      bytes);
  if (shape.rows > most_narrow_rows) crews.most_groups = at_least(crews.threads / least_long_lanes, 1);
  return crews;
}

/// None if the crew's panels don't hold the `height`, or its scratch the work.
std::optional<Crews> plain_crews(ScalarKind scalar, const DeviceLimits& limits, int height,
                                 std::uint64_t wanted, std::size_t bytes) {
  const int lanes = divide_up(height, panel_shape(scalar).rows);
  if (limits.lanes == 1 || lanes > limits.lanes || bytes > limits.scratch_bytes) return std::nullopt;
  return make_crews(
      limits, std::clamp<std::uint64_t>(wanted, std::bit_ceil(static_cast<unsigned>(lanes)), plain_threads),
      bytes, plain_team_threads);
}

void add_factoring(EachSchedule& schedule, ScalarKind scalar, const EachShape& shape,
                   const DeviceLimits& limits) {
  const int rows = std::max(shape.rows, shape.columns);
  const int columns = std::min(shape.rows, shape.columns);
  std::size_t bytes = 0;
  if (shape.routine == EachRoutine::Polar) {
    schedule.svd = schedule_svd(scalar, {schedule.matrices, rows, columns, columns, true}, limits, SIZE_MAX);
    bytes = schedule.svd->workspace_bytes;
  } else {
    const PassPlanner planner = default_planner(scalar, limits);
    schedule.qr =
        schedule_qr(planner, {QrRoutine::Factor, schedule.matrices, rows, columns, columns}, SIZE_MAX);
    if (schedule.plain)
      schedule.apply_q = schedule_qr(planner, product_shape(shape, schedule.matrices), SIZE_MAX);
    bytes = std::max(schedule.qr->workspace_bytes, schedule.apply_q ? schedule.apply_q->workspace_bytes : 0);
  }
  schedule.inner_bytes = round_up(bytes, 128);
}

/// Matrices take turns in the places of the crews that run at once, but a GPU factors all that it can.
void add_workspace(EachSchedule& schedule, ScalarKind scalar, const EachShape& shape,
                   const DeviceLimits& limits, std::size_t max_workspace_bytes) {
  const bool factors = schedule.route == SolveRoute::Factored;
  const std::size_t bytes = schedule.cells * scalar.bytes();
  schedule.matrices = 1;
  if (factors) add_factoring(schedule, scalar, shape, limits);
  const auto cached = static_cast<std::int64_t>(factors ? at_least(each_stack_bytes / bytes, 1) : 1);
  const std::int64_t wanted =
      factors && limits.lanes > 1 ? shape.batch : at_most(shape.batch, cached * schedule.resident);
  schedule.matrices = static_cast<std::int64_t>(
      std::clamp<std::size_t>(max_workspace_bytes / (bytes + schedule.inner_bytes), 1, wanted));
  if (factors) add_factoring(schedule, scalar, shape, limits);
  schedule.workspace_bytes = schedule.inner_bytes + schedule.matrices * bytes;
}

}  // namespace

QrShape product_shape(const EachShape& shape, std::int64_t matrices) {
  const int order = std::min(shape.rows, shape.columns);
  return {QrRoutine::Apply, matrices, std::max(shape.rows, shape.columns), order,
          shape.has_b ? shape.vectors : order};
}

EachSchedule schedule_each(ScalarKind scalar, const EachShape& shape, const DeviceLimits& limits,
                           std::size_t max_workspace_bytes) {
  EachSchedule schedule{.matrices = shape.batch, .cells = each_cells(shape)};
  const int side = std::max(shape.rows, shape.columns);
  const int order = std::min(shape.rows, shape.columns);
  const bool on_gpu = limits.lanes > 1;
  const bool solves = shape.routine == EachRoutine::Lstsq && order > 0 && shape.vectors > 0;
  if (solves && on_gpu && side <= most_unfactored_lstsq) {
    const std::size_t bytes = plain_cells_on_chip(side, order) * scalar.bytes();
    schedule.plain =
        plain_crews(scalar, limits, side,
                    std::max(least_threads(side), threads_within(limits, bytes, plain_warp_bytes)), bytes);
  }
  if (solves && !schedule.plain && (on_gpu || side > most_unfactored_lstsq)) {
    schedule.route = SolveRoute::Factored;
    const std::uint64_t entries = std::uint64_t{1} * order * order;
    schedule.plain = plain_crews(
        scalar, limits, order, std::max<std::uint64_t>(entries / plain_entries_to_a_thread, limits.lanes), 0);
    if (schedule.plain && !solves_by_expanding(shape.rows, shape.columns, shape.has_b))
      schedule.cells =
          std::max(schedule.cells, plain_cells(side, order) + Work<float>::cells(side, shape.vectors));
  }
  if (shape.routine == EachRoutine::Polar && order > 0 && side > most_unfactored_polar) {
    schedule.route = SolveRoute::Factored;
    const std::uint64_t entries = std::uint64_t{1} * side * order;
    if (on_gpu) schedule.plain = make_crews(limits, entries / (product_side(scalar) * product_side(scalar)));
  }
  const std::size_t bytes = schedule.cells * scalar.bytes();
  if (schedule.route == SolveRoute::OnChip && bytes > (on_gpu ? limits.scratch_bytes : each_stack_bytes))
    schedule.route = SolveRoute::InWorkspace;
  if (shape.batch == 0) return {};

  schedule.crews = general_crews(shape, limits, schedule.route == SolveRoute::OnChip ? bytes : 0);
  schedule.resident = at_least(limits.concurrency / schedule.crews.threads, 1);
  schedule.scratch_bytes =
      std::max(schedule.crews.scratch_bytes, schedule.plain.value_or(Crews{}).scratch_bytes);
  if (schedule.route != SolveRoute::OnChip)
    add_workspace(schedule, scalar, shape, limits, max_workspace_bytes);
  schedule.bins = schedule_bins(scalar, shape, limits, max_workspace_bytes);
  if (schedule.bins) {
    const bool alone = schedule.bins->largest_order == order;
    schedule.workspace_bytes = std::max(alone ? 0 : schedule.workspace_bytes, schedule.bins->workspace_bytes);
    schedule.scratch_bytes = std::max(schedule.scratch_bytes, schedule.bins->scratch_bytes);
  }
  return schedule;
}

}  // namespace orthobatch::detail
