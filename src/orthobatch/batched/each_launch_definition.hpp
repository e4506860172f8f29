// Included only by the files that instantiate `launch_each`.
#pragma once

#include "orthobatch/batched/bin_kernels.hpp"
#include "orthobatch/batched/each_kernels.hpp"
#include "orthobatch/batched/each_launch.hpp"
#include "orthobatch/batched/plain_kernels.hpp"
#include "orthobatch/batched/variants.hpp"

namespace orthobatch::detail {

/// Has the kernels of `qr` or `svd` fill the start of each matrix's work, as its routine would.
template <SupportedScalar Scalar, class Exec>
void factor_into_work(const Exec& exec, const EachSchedule& schedule, const EachTask<Scalar>& task,
                      std::byte* workspace) {
  const Slots<Scalar>& a = task.arrays.a;
  const int rows = at_least(a.rows, a.columns);
  const int order = at_most(a.rows, a.columns);
  const BatchReference<const Scalar> input =
      (a.rows < a.columns ? a.data.transposed() : a.data).from(task.first);
  Work<Scalar> work{task.workspace, 1, task.cells};
  if (schedule.svd) {
    const PolarFactors<Scalar> factors(work, rows, order);
    launch_svd<Scalar>(exec, *schedule.svd, {task.end - task.first, rows, order, order, true},
                       {input, task.in_each_place(factors.u), task.in_each_place(factors.s),
                        task.in_each_place(factors.vh).transposed()},
                       {}, workspace);
  } else if (schedule.qr) {
    const PackedFactors<Scalar> factors(work, rows, order);
    launch_qr<Scalar>(exec, *schedule.qr, {QrRoutine::Factor, task.end - task.first, rows, order, order},
                      {input, task.in_each_place(factors.packed), task.in_each_place(factors.taus)},
                      workspace);
  }
}

template <SupportedScalar Scalar, class Exec>
void prepare_each(const Exec& exec, const EachSchedule& schedule) {
  make_first_launch<EachArrays<Scalar>>(exec);
  if (schedule.qr) prepare_qr<Scalar>(exec);
  if (schedule.svd) prepare_svd<Scalar>(exec, *schedule.svd);
  if (!schedule.bins) return;
  for (const Bin& bin : schedule.bins->bins) {
    const auto* const svd = std::get_if<SvdSchedule>(&bin.schedule);
    svd != nullptr ? prepare_svd<Scalar>(exec, *svd) : prepare_qr<Scalar>(exec);
  }
}

template <SupportedScalar Scalar, class Exec>
void launch_each(const Exec& exec, const EachSchedule& schedule, const EachShape& shape,
                 const EachArrays<Scalar>& arrays, const EachOptions& options, std::byte* workspace) {
  if (shape.batch == 0) return;
  const bool uniform = !arrays.shapes.wanted();
  EachTask<Scalar> task{arrays, options, schedule.crews, schedule.cells, nullptr, 0, 0, shape.batch};
  if constexpr (is_gpu<Exec>) {
    if (uniform && shape.routine == EachRoutine::Polar && shape.rows == shape.columns &&
        (shape.rows == 2 || shape.rows == 3)) {
      task.crews.scratch_bytes = 0;
      return shape.rows == 2 ? launch_crews<each_registers>(exec, TinyPolarKernel<Scalar, 2>{task})
                             : launch_crews<each_registers>(exec, TinyPolarKernel<Scalar, 3>{task});
    }
  }
  int binned_order = -1;
  if (schedule.bins && !uniform) {
    run_bins(exec, *schedule.bins, shape, task, workspace);
    binned_order = schedule.bins->largest_order;
    if (binned_order == at_most(shape.rows, shape.columns)) return;
  }
  if (schedule.route != SolveRoute::OnChip)
    task.workspace = reinterpret_cast<Scalar*>(workspace + schedule.inner_bytes);
  task.factored = schedule.route == SolveRoute::Factored && uniform && !options.lstsq.scale_columns;
  const bool plain = schedule.plain && uniform && is_plain(options.lstsq) && !options.svd.proper;
  for (; task.first < shape.batch; task.first = task.end) {
    task.places = at_most(schedule.matrices, shape.batch - task.first);
    task.end = task.factored ? task.first + task.places : shape.batch;
    if (task.factored) factor_into_work(exec, schedule, task, workspace);
    if constexpr (is_gpu<Exec>) {
      if (plain) run_plain(exec, schedule, *schedule.plain, shape, task, workspace);
    }
    // Starting a team costs more than finding that a matrix is done.
    if (plain && !task.factored) task.places = at_most(task.places, schedule.resident);
    with_variant<each_routines>(static_cast<int>(shape.routine), [&](auto variant) {
      launch_crews<each_registers>(
          exec, EachKernel<static_cast<EachRoutine>(decltype(variant)::value), Scalar, is_gpu<Exec>>{
                    task, binned_order, plain});
    });
  }
}

}  // namespace orthobatch::detail
