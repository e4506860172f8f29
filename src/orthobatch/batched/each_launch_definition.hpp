// Included only by the files that instantiate `launch_each`.
#pragma once

#include "orthobatch/backend/launch.hpp"
#include "orthobatch/batched/each_launch.hpp"
#include "orthobatch/batched/qr_launch.hpp"
#include "orthobatch/batched/svd_launch.hpp"
#include "orthobatch/batched/variants.hpp"
#include "orthobatch/plan/each_tuning.hpp"
#include "orthobatch/solve/each_matrix.hpp"

namespace orthobatch::detail {

/// Each crew has one place for its work, and takes the matrices of a range in turn.
template <SupportedScalar Scalar>
struct EachTask {
  EachArrays<Scalar> arrays;
  EachOptions options;
  int crew;
  int crews;
  std::size_t cells;
  Scalar* workspace;  ///< Null for work on chip.
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t places = 0;
  bool factored = false;
};

template <EachRoutine routine, SupportedScalar Scalar, bool OnGpu>
struct EachKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* scratch) const {
    const int own = task.crews > 1 ? team.group() : 0;
    const std::int64_t place = std::int64_t{team_index} * task.crews + own;
    if (place >= task.places) return;
    const auto run = [&](std::byte* on_chip) ORTHOBATCH_INLINE_LAMBDA {
      // Single threads interleave their work, which keeps them in different banks.
      const int stride = task.workspace == nullptr && task.crew == 1 ? task.crews : 1;
      Scalar* const cells = task.workspace != nullptr
                                ? task.workspace + place * task.cells
                                : reinterpret_cast<Scalar*>(on_chip) + own * (stride > 1 ? 1 : task.cells);
      for (std::int64_t matrix = task.first + place; matrix < task.end; matrix += task.places) {
        const EachMatrix<routine, Scalar> each(task.arrays, matrix);
        const Work<Scalar> work{cells, stride, task.cells};
        if constexpr (OnGpu) {
          each.run(SliceTeam(task.crew, each.rows(), each.tasks()), work, task.options, task.factored);
        } else {
          each.run(team, work, task.options, task.factored);
        }
      }
    };
    if constexpr (OnGpu) {
      run(scratch);
    } else {
      with_stack_memory(task.workspace == nullptr ? task.cells * sizeof(Scalar) : 0, run);
    }
  }

  EachTask<Scalar> task;
};

/// Has the kernels of `qr` or `svd` fill the start of each matrix's work, as its routine would.
template <SupportedScalar Scalar, class Exec>
void factor_into_work(const Exec& exec, const EachSchedule& schedule, const EachTask<Scalar>& task,
                      std::byte* workspace) {
  const Slots<Scalar>& a = task.arrays.a;
  const int rows = at_least(a.rows, a.columns);
  const int order = at_most(a.rows, a.columns);
  const BatchReference<const Scalar> input =
      (a.rows < a.columns ? a.data.transposed() : a.data).from(task.first);
  const auto batch_of = [&]<class Value>(const Dense<Value>& part) {
    return BatchReference<Value>{part.data,
                                 static_cast<std::int64_t>(task.cells * sizeof(Scalar) / sizeof(Value)),
                                 part.row_stride, part.column_stride};
  };
  Work<Scalar> work{task.workspace, 1, task.cells};
  if (schedule.svd) {
    const PolarFactors<Scalar> factors(work, rows, order);
    launch_svd<Scalar>(exec, *schedule.svd, {task.end - task.first, rows, order, order, true},
                       {input, batch_of(factors.u), batch_of(factors.s), batch_of(factors.vh).transposed()},
                       {}, workspace);
  } else if (schedule.qr) {
    const PackedFactors<Scalar> factors(work, rows, order);
    launch_qr<Scalar>(exec, *schedule.qr, {QrRoutine::Factor, task.end - task.first, rows, order, order},
                      {input, batch_of(factors.packed), batch_of(factors.taus)}, workspace);
  }
}

template <SupportedScalar Scalar, class Exec>
void prepare_each(const Exec& exec, const EachSchedule& schedule) {
  make_first_launch<EachArrays<Scalar>>(exec);
  if (schedule.qr) prepare_qr<Scalar>(exec);
  if (schedule.svd) prepare_svd<Scalar>(exec, *schedule.svd);
}

template <SupportedScalar Scalar, class Exec>
void launch_each(const Exec& exec, const EachSchedule& schedule, const EachShape& shape,
                 const EachArrays<Scalar>& arrays, const EachOptions& options, std::byte* workspace) {
  static const std::string label = "orthobatch::each";
  auto* cells = schedule.route == SolveRoute::OnChip
                    ? nullptr
                    : reinterpret_cast<Scalar*>(workspace + schedule.inner_bytes);
  EachTask<Scalar> task{arrays, options, schedule.crew, schedule.crews, schedule.cells, cells};
  task.factored =
      schedule.route == SolveRoute::Factored && !arrays.shapes.wanted() && !options.lstsq.scale_columns;
  for (; task.first < shape.batch; task.first = task.end) {
    task.places = at_most(schedule.matrices, shape.batch - task.first);
    task.end = task.factored ? task.first + task.places : shape.batch;
    if (task.factored) factor_into_work(exec, schedule, task, workspace);
    with_variant<each_routines>(static_cast<int>(shape.routine), [&](auto variant) {
      launch_teams<each_threads, each_registers>(
          label, exec,
          {static_cast<int>(divide_up(task.places, schedule.crews)),
           schedule.crew * schedule.crews / schedule.lanes, schedule.lanes,
           static_cast<int>(schedule.scratch_bytes)},
          EachKernel<static_cast<EachRoutine>(decltype(variant)::value), Scalar, is_gpu<Exec>>{task});
    });
  }
}

}  // namespace orthobatch::detail
