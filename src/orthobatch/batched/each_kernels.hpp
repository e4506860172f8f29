// The kernels that do all of a routine on each matrix.
#pragma once

#include "orthobatch/batched/each_task.hpp"

namespace orthobatch::detail {

/// The general kernel.
template <EachRoutine routine, SupportedScalar Scalar, bool OnGpu>
struct EachKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* scratch) const {
    const int own = task.crew_of(team);
    const std::int64_t place = task.place_of(team, team_index);
    if (place >= task.places) return;
    const auto run = [&](std::byte* on_chip) ORTHOBATCH_INLINE_LAMBDA {
      // Single threads interleave their work, which keeps them in different banks.
      const int stride = task.workspace == nullptr && task.crews.threads == 1 ? task.crews.count : 1;
      Scalar* const cells = task.workspace != nullptr
                                ? task.workspace + place * task.cells
                                : reinterpret_cast<Scalar*>(on_chip) + own * (stride > 1 ? 1 : task.cells);
      for (std::int64_t matrix = task.first + place; matrix < task.end; matrix += task.places) {
        const EachMatrix<routine, Scalar> each(task.arrays, matrix);
        const Work<Scalar> work{cells, stride, task.cells};
        if (is_done(each, matrix, work)) continue;
        each.run(crew_team<OnGpu>(task.crews, each.rows(), each.tasks()), work, task.options, task.factored);
      }
    };
    if constexpr (OnGpu) {
      run(scratch);
    } else {
      with_stack_memory(task.workspace == nullptr ? task.cells * sizeof(Scalar) : 0, run);
    }
  }

  [[nodiscard]] ORTHOBATCH_INLINE bool is_done(const EachMatrix<routine, Scalar>& each, std::int64_t matrix,
                                               Work<Scalar> work) const {
    if (routine == EachRoutine::Svd) return each.a().order() <= binned_order;
    if (routine == EachRoutine::Polar)
      return after_plain && PolarFactors<Scalar>(work, each.a().rows, each.a().columns).is_plain();
    return routine == EachRoutine::Lstsq && after_plain &&
           larger_power(RealOf<Scalar>{0}, to_number(task.arrays.first.data[matrix](0, 0))) <
               Limits<RealOf<Scalar>>::infinity;
  }

  EachTask<Scalar> task;
  int binned_order;  ///< Bins have taken the matrices up to this min(m, n).
  bool after_plain;
};

/// `polar` of a uniform batch of tiny squares. With constant extents, a thread keeps everything in registers.
template <SupportedScalar Scalar, int Order>
struct TinyPolarKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* /*scratch*/) const {
    const std::int64_t matrix = task.place_of(team, team_index);
    if (matrix >= task.places) return;
    const EachArrays<Scalar>& given = task.arrays;
    const EachArrays<Scalar> arrays{.a = {given.a.data, Order, Order, true},
                                    .first = {given.first.data, Order, Order, given.first.given},
                                    .second = {given.second.data, Order, Order, given.second.given},
                                    .status = given.status};
    Scalar cells[polar_cells(Order, Order)];
    EachMatrix<EachRoutine::Polar, Scalar, Order>(arrays, matrix)
        .run(SoloTeam{}, {cells, 1, polar_cells(Order, Order)}, task.options, false);
  }

  EachTask<Scalar> task;
};

}  // namespace orthobatch::detail
