// What the kernels that take each matrix on its own have in common.
#pragma once

#include "orthobatch/backend/launch.hpp"
#include "orthobatch/plan/each_schedule.hpp"
#include "orthobatch/solve/each_matrix.hpp"

namespace orthobatch::detail {

/// A range of the batch, and the places of the crews that take its matrices in turn.
template <SupportedScalar Scalar>
struct EachTask {
  EachArrays<Scalar> arrays;
  EachOptions options;
  Crews crews;
  std::size_t cells;
  Scalar* workspace;  ///< Null for work on chip.
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t places = 0;
  bool factored = false;  ///< Whether matrix `first + i` has its factors in the workspace's place i.

  /// This thread's crew within its team, and within the launch.
  template <LaneTeam Team>
  [[nodiscard]] ORTHOBATCH_INLINE int crew_of(const Team& team) const {
    return crews.count > 1 ? team.group() : 0;
  }
  template <LaneTeam Team>
  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t place_of(const Team& team, int team_index) const {
    return std::int64_t{team_index} * crews.count + crew_of(team);
  }

  /// The same part of every place's work.
  template <class Value>
  [[nodiscard]] BatchReference<Value> in_each_place(const Dense<Value>& part) const {
    return {part.data, static_cast<std::int64_t>(cells * sizeof(Scalar) / sizeof(Value)), part.row_stride,
            part.column_stride};
  }
};

/// A CPU's crew is its one thread.
template <bool OnGpu>
ORTHOBATCH_INLINE auto crew_team([[maybe_unused]] const Crews& crews, [[maybe_unused]] int rows,
                                 [[maybe_unused]] int tasks) {
  if constexpr (OnGpu) {
    return SliceTeam<InStep::Group>(crews.threads, rows, at_most(tasks, crews.most_groups));
  } else {
    return SoloTeam{};
  }
}

inline const std::string each_label = "orthobatch::each";

template <int Registers, int Threads = each_threads, class Exec, class Kernel>
void launch_crews(const Exec& exec, const Kernel& kernel) {
  launch_teams<Threads, Registers>(each_label, exec, kernel.task.crews.launch(kernel.task.places), kernel);
}

}  // namespace orthobatch::detail
