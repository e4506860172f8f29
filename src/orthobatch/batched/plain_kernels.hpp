// Least squares and `polar` of a uniform batch's plain matrices, on a GPU. Without the SVD's work and
// registers, that holds several times more of them at once. The general kernel then takes the others, which
// least squares marks with a NaN in their first result.
#pragma once

#include "orthobatch/batched/each_task.hpp"
#include "orthobatch/batched/kernel_sink.hpp"
#include "orthobatch/batched/qr_launch.hpp"

namespace orthobatch::detail {

/// Where a factored tall problem keeps Q^H B.
template <SupportedScalar Scalar>
ORTHOBATCH_INLINE Dense<Scalar> projected_in(Scalar* cells, const EachArrays<Scalar>& arrays) {
  const std::size_t before = plain_cells(arrays.a.rows, arrays.a.columns);
  return {{cells + before, 1, arrays.second.rows | 1}, arrays.second.rows, arrays.second.columns, true};
}

template <SupportedScalar Scalar, bool Factored>
struct PlainKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* scratch) const {
    const std::int64_t place = task.place_of(team, team_index);
    if (place >= task.places) return;
    const std::int64_t matrix = task.first + place;
    const EachArrays<Scalar>& arrays = task.arrays;
    Scalar* const cells = Factored ? task.workspace + place * task.cells
                                   : reinterpret_cast<Scalar*>(scratch) + task.crew_of(team) * task.cells;
    const Dense<Scalar> x = slot_of(arrays.first, matrix);
    const PlainSolve<Scalar> solve(slot_of(arrays.a, matrix), slot_of(arrays.second, matrix), x,
                                   {cells, 1, task.cells}, task.options.lstsq.rcond);
    const SliceTeam<InStep::Warp> crew(task.crews.threads, 1, 1);
    bool plain = false;
    if constexpr (Factored) {
      plain = solve.substitute(crew, projected_in(cells, arrays));
    } else {
      plain = solve.run(crew);
    }
    if (thread_index(crew) != 0) return;
    if (!plain) x(0, 0) = RealOf<Scalar>{Limits<RealOf<Scalar>>::nan};
    if (arrays.rank.wanted()) arrays.rank[matrix](0, 0) = at_most(arrays.a.rows, arrays.a.columns);
    if (arrays.status.wanted()) arrays.status[matrix](0, 0) = Status::Ok;
  }

  EachTask<Scalar> task;
};

template <SupportedScalar Scalar>
struct PlainPolarKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* /*scratch*/) const {
    const std::int64_t place = task.place_of(team, team_index);
    if (place >= task.places) return;
    const EachArrays<Scalar>& arrays = task.arrays;
    Work<Scalar> work{task.workspace + place * task.cells, 1, task.cells};
    const PolarFactors<Scalar> factors(work, arrays.a.rows, arrays.a.columns);
    if (!factors.is_plain()) return;
    const std::int64_t matrix = task.first + place;
    const auto crew = crew_team<true>(task.crews, divide_up(arrays.a.rows, product_side_of<Scalar>), 1);
    const Status status =
        factors.multiply_out(crew, 1, slot_of(arrays.first, matrix), slot_of(arrays.second, matrix));
    if (thread_index(crew) == 0 && arrays.status.wanted()) arrays.status[matrix](0, 0) = status;
  }

  EachTask<Scalar> task;
};

/// With the factors in the workspace, the kernels of `apply_q` come before the substitution or after it.
template <SupportedScalar Scalar, class Exec>
void run_plain_on_factors(const Exec& exec, const ChainSchedule& schedule, const EachShape& shape,
                          const EachTask<Scalar>& task, std::byte* workspace) {
  Work<Scalar> work{task.workspace, 1, task.cells};
  const QrShape product = product_shape(shape, task.places);
  const PackedFactors<Scalar> factors(work, product.rows, product.columns);
  const bool wide = shape.rows < shape.columns;
  const bool expands = solves_by_expanding(shape.rows, shape.columns, shape.has_b);
  const BatchReference<Scalar> x = task.arrays.first.data.from(task.first);
  const BatchReference<Scalar> vectors =
      expands ? (wide ? x : x.transposed()) : task.in_each_place(projected_in(task.workspace, task.arrays));
  const PlainKernel<Scalar, true> kernel{task};
  if (expands) {
    launch_crews<plain_registers, plain_threads>(exec, kernel);
  } else {
    const KernelSink<Scalar, Launcher<Exec>, EachArrays<Scalar>> sink{{each_label, exec},
                                                                      schedule.planner.limits};
    sink.template copy<Scalar, Scalar>({task.arrays.second.data.from(task.first), shape.rows, shape.vectors},
                                       {vectors, shape.rows, shape.vectors}, task.places);
  }
  launch_qr<Scalar>(exec, schedule, product,
                    {.input = task.in_each_place(factors.packed),
                     .output = vectors,
                     .taus = task.in_each_place(factors.taus),
                     .adjoint = !expands,
                     .conjugated = expands},
                    workspace);
  if (!expands) launch_crews<plain_registers, plain_threads>(exec, kernel);
}

template <SupportedScalar Scalar, class Exec>
void run_plain(const Exec& exec, const EachSchedule& schedule, const Crews& crews, const EachShape& shape,
               EachTask<Scalar> task, std::byte* workspace) {
  task.crews = crews;
  task.places = task.end - task.first;
  if (schedule.svd) return launch_crews<each_registers>(exec, PlainPolarKernel<Scalar>{task});
  if (schedule.apply_q) return run_plain_on_factors(exec, *schedule.apply_q, shape, task, workspace);
  task.cells = plain_cells_on_chip(shape.rows, shape.columns);
  launch_crews<plain_registers, plain_threads>(exec, PlainKernel<Scalar, false>{task});
}

}  // namespace orthobatch::detail
