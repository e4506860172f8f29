// What each team of each route does, built from a schedule. Tests run these on emulated teams.
#pragma once

#include "orthobatch/backend/launch.hpp"
#include "orthobatch/batched/blocked_kernels.hpp"
#include "orthobatch/batched/variants.hpp"
#include "orthobatch/jacobi/memory_jacobi.hpp"
#include "orthobatch/jacobi/register_jacobi.hpp"
#include "orthobatch/plan/svd_schedule.hpp"
#include "orthobatch/plan/svd_tuning.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, int WarpLanes, int Variant>
struct RegisterKernel {
  static constexpr Rung rung = rungs_of(kind_of<Scalar>, WarpLanes)[Variant];
  static constexpr Rung geometry = rung.geometry();
  static constexpr bool has_ring = rung.has_ring();
  static constexpr bool is_split = rung.groups == Rung::Groups::Split;

  RegisterKernel(const JacobiProblem<Scalar>& problem, const SvdSchedule& schedule)
      : task{problem,
             register_layout(kind_of<Scalar>, problem.shape, rungs_of(kind_of<Scalar>, WarpLanes)[Variant],
                             schedule.lanes, schedule.matrices, schedule.tile_columns)} {}

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* scratch) const {
    const SvdShape& shape = task.problem.shape;
    if (std::int64_t{team_index} * task.layout.tile.matrices >= shape.used.of(shape.batch)) return;
    using Lanes = FixedLanes<Team, rung.lanes>;
    const Lanes lanes{team};
    const RegisterSeat<Lanes> seat{{lanes, scratch, has_ring ? task.layout.groups : 1, is_split},
                                   task.layout};
    RegisterJacobi<Scalar, geometry, Lanes>(task, seat, team_index).run();
  }

  RegisterTask<Scalar> task;
};

template <SupportedScalar Scalar, int Variant>
struct PackedKernel {
  static constexpr int block = pack_blocks[Variant].block;

  PackedKernel(const JacobiProblem<Scalar>& problem, const SvdSchedule& schedule)
      : problem(problem),
        team{
            {}, schedule.matrices, pack_bytes / static_cast<int>(sizeof(RealOf<Scalar>)) / schedule.matrices},
        layout(memory_layout(kind_of<Scalar>, problem.shape, team.matrices, block, team.span)) {}

  KOKKOS_INLINE_FUNCTION void operator()(const SoloTeam& /*thread*/, int team_index,
                                         std::byte* /*scratch*/) const {
    using Real = Pack<RealOf<Scalar>>;
    const std::int64_t first_matrix = std::int64_t{team_index} * team.matrices;
    if (first_matrix >= problem.shape.used.of(problem.shape.batch)) return;
    with_stack_memory(layout.bytes, [&](std::byte* memory) {
      MemoryJacobi<Scalar, Real, block, PackTeam>(problem, layout, team, {memory}, first_matrix).run();
    });
  }

  JacobiProblem<Scalar> problem;
  PackTeam team;
  MemoryLayout layout;
};

template <SupportedScalar Scalar>
struct TeamKernel {
  TeamKernel(const JacobiProblem<Scalar>& problem, const SvdSchedule& schedule, std::byte* workspace)
      : problem(problem),
        layout(memory_layout(kind_of<Scalar>, problem.shape, 1, team_block)),
        workspace(workspace),
        teams(schedule.teams) {}

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* /*scratch*/) const {
    std::byte* memory = workspace + team_index * layout.bytes;
    for (std::int64_t matrix = team_index; matrix < problem.shape.used.of(problem.shape.batch);
         matrix += teams) {
      MemoryJacobi<Scalar, RealOf<Scalar>, team_block, Team>(problem, layout, team, {memory}, matrix).run();
    }
  }

  JacobiProblem<Scalar> problem;
  MemoryLayout layout;
  std::byte* workspace;
  int teams;
};

/// `Launcher` is like that of backend/launch.hpp.
template <SupportedScalar Scalar, class Launcher>
void run_jacobi(const Launcher& launcher, const SvdSchedule& schedule, const SvdShape& shape,
                const SvdArrays<Scalar>& arrays, const SvdOptions& options, std::byte* workspace) {
  const JacobiProblem<Scalar> problem{shape, arrays, jacobi_settings<RealOf<Scalar>>(shape, options),
                                      arrays.status.wanted()};
  const auto teams = static_cast<int>(at_most(divide_up(shape.batch, schedule.matrices), schedule.teams));
  const LaunchShape launch{teams, schedule.groups, schedule.lanes, static_cast<int>(schedule.scratch_bytes)};
  if (schedule.route == SvdRoute::TeamJacobi) {
    launcher.template launch<team_threads, team_registers>(launch,
                                                           TeamKernel<Scalar>(problem, schedule, workspace));
  } else if constexpr (Launcher::on_gpu) {
    if (schedule.route == SvdRoute::BlockedJacobi) return run_blocked(launcher, schedule, problem, workspace);
    launcher.with_lanes([&](auto lanes) {
      with_variant<rungs_of(kind_of<Scalar>, decltype(lanes)::value).size()>(
          schedule.variant, [&](auto variant) {
            launch_rung<decltype(lanes)::value>(
                launcher, launch,
                RegisterKernel<Scalar, decltype(lanes)::value, decltype(variant)::value>(problem, schedule));
          });
    });
  } else {
    with_variant<pack_blocks_of(kind_of<Scalar>).size()>(schedule.variant, [&](auto variant) {
      launcher.template launch<1, 1>(launch,
                                     PackedKernel<Scalar, decltype(variant)::value>(problem, schedule));
    });
  }
}

/// Matrices without columns: a full basis is the identity. One call writes one of a matrix's basis vectors,
/// or its status.
template <SupportedScalar Scalar>
struct EmptyKernel {
  SvdShape shape;
  SvdArrays<Scalar> arrays;

  [[nodiscard]] std::int64_t calls() const { return shape.batch * (shape.left_columns + 1); }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t call) const {
    const std::int64_t matrix = call % shape.batch;
    const auto column = static_cast<int>(call / shape.batch);
    if (column < shape.left_columns) {
      for (int row = 0; row < shape.rows; ++row) arrays.left[matrix](row, column) = row == column ? 1 : 0;
    } else if (arrays.status.wanted()) {
      arrays.status[matrix](0, 0) = Status::Ok;
    }
  }
};

}  // namespace orthobatch::detail
