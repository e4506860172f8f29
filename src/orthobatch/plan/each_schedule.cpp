#include "orthobatch/plan/each_schedule.hpp"

#include <algorithm>
#include <bit>

#include "orthobatch/plan/each_tuning.hpp"
#include "orthobatch/solve/each_matrix.hpp"

namespace orthobatch::detail {
namespace {

/// Crews grow until a warp's work fits the scratch, and a team takes as many as then fit.
void choose_teams(EachSchedule& schedule, const EachShape& shape, const DeviceLimits& limits,
                  std::size_t bytes) {
  const int columns = shape.routine == EachRoutine::ApplyQ ? shape.vectors : shape.columns;
  const auto entries = static_cast<std::uint64_t>(shape.rows) * columns;
  int& crew = schedule.crew;
  if (std::max(shape.rows, columns) > most_solo_side)
    crew = static_cast<int>(
        std::bit_floor(std::clamp<std::uint64_t>(entries / entries_to_a_thread, 2, each_threads)));
  while (crew < limits.lanes && limits.lanes / crew * bytes > limits.scratch_bytes) crew *= 2;
  schedule.lanes = at_most(crew, limits.lanes);
  if (crew <= limits.lanes && bytes <= limits.scratch_bytes) {
    schedule.crews = static_cast<int>(std::bit_floor(
        std::min<std::size_t>(shared_each_threads / crew, limits.scratch_bytes / at_least(bytes, 1))));
  }
}

void add_factoring(EachSchedule& schedule, ScalarKind scalar, const EachShape& shape,
                   const DeviceLimits& limits) {
  const int rows = std::max(shape.rows, shape.columns);
  const int columns = std::min(shape.rows, shape.columns);
  if (shape.routine == EachRoutine::Polar) {
    schedule.svd = schedule_svd(scalar, {schedule.matrices, rows, columns, columns, true}, limits, SIZE_MAX);
  } else {
    schedule.qr = schedule_qr(default_planner(scalar, limits),
                              {QrRoutine::Factor, schedule.matrices, rows, columns, columns}, SIZE_MAX);
  }
  schedule.inner_bytes =
      round_up(schedule.svd ? schedule.svd->workspace_bytes : schedule.qr->workspace_bytes, 128);
}

}  // namespace

EachSchedule schedule_each(ScalarKind scalar, const EachShape& shape, const DeviceLimits& limits,
                           std::size_t max_workspace_bytes) {
  EachSchedule schedule{.matrices = shape.batch, .cells = each_cells(shape)};
  const std::size_t bytes = schedule.cells * scalar.bytes();
  const bool on_gpu = limits.lanes > 1;
  if (on_gpu) choose_teams(schedule, shape, limits, bytes);
  const int side = std::max(shape.rows, shape.columns);
  const bool factors = std::min(shape.rows, shape.columns) > 0 &&
                       ((shape.routine == EachRoutine::Lstsq && side > most_unfactored_lstsq) ||
                        (shape.routine == EachRoutine::Polar && side > most_unfactored_polar));
  if (shape.batch == 0 || (!factors && bytes <= (on_gpu ? limits.scratch_bytes : each_stack_bytes))) {
    schedule.scratch_bytes = on_gpu ? schedule.crews * bytes : 0;
    return schedule;
  }
  schedule.route = factors ? SolveRoute::Factored : SolveRoute::InWorkspace;
  if (factors) {
    schedule.matrices = 1;
    add_factoring(schedule, scalar, shape, limits);
  }
  // Matrices take turns in the places of the teams that run at once, but a GPU factors all that it can.
  const auto cached = static_cast<std::int64_t>(factors ? at_least(each_stack_bytes / bytes, 1) : 1);
  const std::int64_t wanted =
      factors && on_gpu ? shape.batch
                        : at_most(shape.batch, cached * at_least(limits.concurrency / schedule.crew, 1));
  schedule.matrices = static_cast<std::int64_t>(
      std::clamp<std::size_t>(max_workspace_bytes / (bytes + schedule.inner_bytes), 1, wanted));
  if (factors) add_factoring(schedule, scalar, shape, limits);
  schedule.workspace_bytes = schedule.inner_bytes + schedule.matrices * bytes;
  return schedule;
}

}  // namespace orthobatch::detail
