#include "orthobatch/plan/svd_schedule.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "orthobatch/jacobi/memory_layout.hpp"
#include "orthobatch/plan/svd_tuning.hpp"

namespace orthobatch::detail {
namespace {

/// The fewest lanes over which a rung holds the shape's rows. May be more than a warp has.
int lanes_needed(const Rung& rung, const SvdShape& shape) {
  const int for_left = divide_up(shape.rows, rung.rows);
  const int for_right = shape.with_right ? divide_up(shape.columns, rung.right_rows) : 1;
  return static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(std::max({for_left, for_right, rung.lanes, rung.shares ? 2 : 1}))));
}

/// The schedule with the widest tile that fits the scratch.
std::optional<SvdSchedule> fit_scratch(ScalarKind scalar, const SvdShape& shape, const DeviceLimits& limits,
                                       int variant, int matrices) {
  const Rung& rung = rungs_of(scalar, limits.lanes)[variant];
  const int lanes = lanes_needed(rung, shape);
  for (int passes = 1; passes <= 4; passes *= 2) {
    const int tile_columns = divide_up(shape.columns, passes);
    const RegisterLayout layout = register_layout(scalar, shape, rung, lanes, matrices, tile_columns);
    if (static_cast<std::size_t>(layout.bytes) > limits.scratch_bytes) continue;
    return SvdSchedule{.route = SvdRoute::RegisterJacobi,
                       .variant = variant,
                       .teams = static_cast<int>(divide_up(shape.batch, matrices)),
                       .groups = layout.groups * matrices,
                       .lanes = lanes,
                       .matrices = matrices,
                       .tile_columns = tile_columns,
                       .scratch_bytes = static_cast<std::size_t>(layout.bytes)};
  }
  return std::nullopt;
}

/// Proportional to the time of one sweep over the batch. A batch too small to fill the GPU costs what one
/// thread does, so it gets more lanes to a matrix.
double estimate_cost(ScalarKind scalar, const DeviceLimits& limits, const SvdSchedule& schedule) {
  const Rung& rung = rungs_of(scalar, limits.lanes)[schedule.variant];
  const RegisterCosts& costs = register_costs;
  const int groups = schedule.groups / schedule.matrices;
  const double parts = scalar.is_complex ? 2 : 1;
  const double entries = rung.rows + rung.right_rows;
  const double per_pair = parts * parts * (rung.rows + 2 * entries) +
                          costs.rotation * (rung.shares ? costs.shared_rotation : 1) +
                          parts * costs.shuffle * std::countr_zero(static_cast<unsigned>(schedule.lanes)) +
                          (groups > 1 ? parts * entries * costs.exchange * 4 / rung.columns : 0);
  const double pairs = rung.columns * (groups * rung.columns - 1) / 2.0;
  const int warps = divide_up(schedule.groups * schedule.lanes, limits.lanes);
  int room = std::max(warps, costs.register_warps / rung.registers);
  if (limits.lanes == wavefront_lanes)
    room = std::min(room, warps * static_cast<int>(compute_unit_scratch_bytes / schedule.scratch_bytes));
  const double crowding = static_cast<double>(room) / (room - room % warps);
  const double threads = static_cast<double>(schedule.teams) * warps * limits.lanes;
  return pairs * per_pair * (rung.lanes == 0 ? costs.any_lanes : 1) *
         (rung.groups == Rung::Groups::Split ? costs.split : 1) *
         (1 + costs.each_warp * warps + costs.each_team / warps) *
         (threads * crowding + costs.threads_to_fill * limits.concurrency);
}

/// Calls `visit(rung's index, matrices)` for each team that holds the shape in registers.
template <class Visit>
void for_register_teams(ScalarKind scalar, const SvdShape& shape, const DeviceLimits& limits,
                        const Visit& visit) {
  const std::span<const Rung> rungs = rungs_of(scalar, limits.lanes);
  for (int variant = 0; variant < std::ssize(rungs); ++variant) {
    const Rung& rung = rungs[variant];
    if ((rung.right_rows > 0) != shape.with_right) continue;
    if (rung.has_ring() ? shape.columns <= rung.columns : shape.columns > rung.columns) continue;
    const int lanes = lanes_needed(rung, shape);
    if (lanes > (rung.lanes > 0 ? rung.lanes : limits.lanes)) continue;
    const int matrix_threads = lanes * divide_up(shape.columns, rung.columns);
    int previous = 0;
    for (int threads = limits.lanes; threads <= rung.threads; threads += limits.lanes) {
      const int matrices = threads / matrix_threads;
      if (std::exchange(previous, matrices) != matrices) visit(variant, matrices);
    }
  }
}

/// The rows of a matrix that a pack should hold. More than one waste work, unless elements or threads idle.
int best_span(const SvdShape& shape, const DeviceLimits& limits, int width) {
  const auto cost = [&](int span) {
    const std::int64_t turns = divide_up(divide_up(shape.batch, width / span), limits.concurrency);
    return turns *
           (divide_up(shape.rows + (shape.with_right ? shape.columns : 0), span) + pack_rotation_rows);
  };
  int best = 1;
  for (int span = 2; span <= width; span *= 2) {
    if (cost(span) < cost(best)) best = span;
  }
  return best;
}

std::optional<SvdSchedule> packed_schedule(ScalarKind scalar, const SvdShape& shape,
                                           const DeviceLimits& limits) {
  const std::span<const PackBlock> blocks = pack_blocks_of(scalar);
  const auto variant =
      std::ranges::count_if(blocks, [&](const PackBlock& row) { return row.from_columns <= shape.columns; }) -
      1;
  const int width = limits.pack_bytes / static_cast<int>(scalar.real_bytes);
  if (memory_layout(scalar, shape, width, blocks[variant].block).bytes > pack_stack_bytes)
    return std::nullopt;
  const int matrices = width / best_span(shape, limits, width);
  return SvdSchedule{.route = SvdRoute::PackedJacobi,
                     .variant = static_cast<int>(variant),
                     .teams = static_cast<int>(divide_up(shape.batch, matrices)),
                     .matrices = matrices};
}

}  // namespace

SvdShape canonical_shape(std::int64_t batch, int rows, int columns, SvdVectors left, SvdVectors right,
                         bool interleaved) {
  if (rows < columns) {
    std::swap(rows, columns);
    std::swap(left, right);
  }
  const int thin_or_none = left == SvdVectors::Thin ? columns : 0;
  return {.batch = batch,
          .rows = rows,
          .columns = columns,
          .left_columns = left == SvdVectors::All ? rows : thin_or_none,
          .with_right = right != SvdVectors::None,
          .interleaved = interleaved};
}

std::vector<SvdSchedule> register_schedules(ScalarKind scalar, const SvdShape& shape,
                                            const DeviceLimits& limits) {
  std::vector<SvdSchedule> schedules;
  for_register_teams(scalar, shape, limits, [&](int variant, int matrices) {
    if (const auto schedule = fit_scratch(scalar, shape, limits, variant, matrices))
      schedules.push_back(*schedule);
  });
  std::ranges::stable_sort(
      schedules, {}, [&](const SvdSchedule& schedule) { return estimate_cost(scalar, limits, schedule); });
  return schedules;
}

SvdSchedule team_schedule(ScalarKind scalar, const SvdShape& shape, const DeviceLimits& limits,
                          std::size_t max_workspace_bytes) {
  const MemoryLayout layout = memory_layout(scalar, shape, 1, team_block);
  const int groups =
      limits.lanes == 1 ? 1 : std::min(team_threads / limits.lanes, divide_up(layout.blocks, 2));
  // Each team has one place in the workspace, and takes matrices in turn.
  const std::size_t resident = limits.concurrency / (groups * limits.lanes);
  const std::size_t teams =
      std::clamp<std::size_t>(std::min(resident, max_workspace_bytes / layout.bytes), 1, shape.batch);
  return {.route = SvdRoute::TeamJacobi,
          .teams = static_cast<int>(teams),
          .groups = groups,
          .lanes = limits.lanes,
          .workspace_bytes = teams * layout.bytes};
}

std::optional<SvdSchedule> on_chip_schedule(ScalarKind scalar, const SvdShape& shape,
                                            const DeviceLimits& limits) {
  if (limits.pack_bytes > 0) return packed_schedule(scalar, shape, limits);
  // Every one-shot call comes here, so nothing is allocated or sorted.
  std::optional<SvdSchedule> best;
  double least_cost = 0;
  for_register_teams(scalar, shape, limits, [&](int variant, int matrices) {
    const auto schedule = fit_scratch(scalar, shape, limits, variant, matrices);
    if (!schedule) return;
    const double cost = estimate_cost(scalar, limits, *schedule);
    if (best && cost >= least_cost) return;
    best = schedule;
    least_cost = cost;
  });
  return best;
}

std::optional<SvdSchedule> reducing_schedule(const PassPlanner& planner, const SvdShape& shape,
                                             std::size_t max_workspace_bytes) {
  if (planner.tile_rows(shape.columns) == 0) return std::nullopt;
  const ChainSchedule reduction = schedule_reduction(planner, shape, max_workspace_bytes);
  std::optional<SvdSchedule> schedule =
      on_chip_schedule(planner.scalar, reduced_shape(shape, reduction.matrices), planner.limits);
  if (!schedule) return std::nullopt;
  schedule->workspace_bytes = reduction.workspace_bytes;
  schedule->chain = reduction;
  return schedule;
}

std::optional<SvdSchedule> blocked_schedule(ScalarKind scalar, const SvdShape& shape,
                                            const DeviceLimits& limits, std::size_t max_workspace_bytes,
                                            int variant) {
  const TableRung rung = table_rungs_of(scalar)[variant];
  const int warps = divide_up(shape.rows, rung.rows * limits.lanes);
  const std::size_t scratch_bytes = table_scratch_bytes(scalar, rung);
  if (limits.lanes == 1 || warps * limits.lanes > table_threads || scratch_bytes > limits.scratch_bytes)
    return std::nullopt;
  const std::size_t each = memory_layout(scalar, shape, 1, team_block).bytes;
  const std::size_t matrices =
      std::clamp<std::size_t>(max_workspace_bytes / each, 1, at_most(shape.batch, max_batch / shape.columns));
  return SvdSchedule{.route = SvdRoute::BlockedJacobi,
                     .variant = variant,
                     .teams = static_cast<int>(matrices),
                     .groups = warps,
                     .lanes = limits.lanes,
                     .sweeps = blocked_sweeps,
                     .scratch_bytes = scratch_bytes,
                     .workspace_bytes = matrices * each};
}

SvdSchedule direct_schedule(ScalarKind scalar, const SvdShape& shape, const DeviceLimits& limits,
                            std::size_t max_workspace_bytes) {
  std::optional<SvdSchedule> schedule = on_chip_schedule(scalar, shape, limits);
  for (int variant = 0; !schedule && variant < std::ssize(table_rungs_of(scalar)); ++variant)
    schedule = blocked_schedule(scalar, shape, limits, max_workspace_bytes, variant);
  return schedule ? *schedule : team_schedule(scalar, shape, limits, max_workspace_bytes);
}

SvdSchedule large_schedule(const PassPlanner& planner, LargeSvd recipe, const SvdShape& shape,
                           std::size_t max_workspace_bytes) {
  const auto on_triangles = [&](std::int64_t matrices) {
    return direct_schedule(planner.scalar, reduced_shape(shape, matrices), planner.limits, SIZE_MAX);
  };
  if (recipe.method == SvdMethod::Jacobi) recipe.jacobi_bytes = on_triangles(1).workspace_bytes;
  const ChainSchedule chain = schedule_large_svd(planner, recipe, shape, max_workspace_bytes);
  SvdSchedule schedule{.route = recipe.method == SvdMethod::BidiagonalQr ? SvdRoute::BidiagonalQr
                                                                         : SvdRoute::DivideAndConquer};
  if (recipe.method == SvdMethod::Jacobi) schedule = on_triangles(chain.matrices);
  schedule.workspace_bytes = chain.workspace_bytes;
  schedule.chain = chain;
  schedule.large = recipe;
  return schedule;
}

SvdSchedule schedule_svd(ScalarKind scalar, const SvdShape& shape, const DeviceLimits& limits,
                         std::size_t max_workspace_bytes, SvdMethod method) {
  if (shape.batch == 0 || shape.columns == 0) return {};
  const PassPlanner planner = default_planner(scalar, limits);
  const SvdSchedule direct = direct_schedule(scalar, shape, limits, max_workspace_bytes);
  const bool on_chip = direct.workspace_bytes == 0;
  const bool narrow = shape.columns <= most_reduced_columns;
  if (method == SvdMethod::Auto) method = narrow ? SvdMethod::Jacobi : SvdMethod::DivideAndConquer;
  const bool qr_first = shape.rows >= qr_first_aspect * shape.columns;
  if (method != SvdMethod::Jacobi || (!narrow && !on_chip && qr_first)) {
    return large_schedule(planner, {method, qr_first, default_bidiagonal_tuning(scalar, limits)}, shape,
                          max_workspace_bytes);
  }
  const bool pays = shape.columns >= least_reduced_columns(limits.lanes > 1, shape.rows) &&
                    shape.rows >= reduced_aspect * shape.columns;
  if (narrow && shape.rows > most_reduced_columns && (!on_chip || pays || shape.left_columns > shape.columns))
    return reducing_schedule(planner, shape, max_workspace_bytes).value_or(direct);
  return direct;
}

}  // namespace orthobatch::detail
