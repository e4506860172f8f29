// Blocked Jacobi on a GPU: a launch for each step of a sweep, between stages of the whole-team kernel.
#pragma once

#include "orthobatch/backend/launch.hpp"
#include "orthobatch/batched/variants.hpp"
#include "orthobatch/jacobi/memory_jacobi.hpp"
#include "orthobatch/jacobi/table_step.hpp"
#include "orthobatch/plan/svd_schedule.hpp"
#include "orthobatch/plan/svd_tuning.hpp"

namespace orthobatch::detail {

template <std::floating_point Real>
struct Checkpoint {
  MatrixScale<Real> scale;
  SweepProgress<Real> progress;
  bool unsettled;  ///< Whether a step of this sweep has asked for another sweep.
};

/// A part of the batch in the workspace.
template <SupportedScalar Scalar>
struct BlockedPart {
  static_assert(sizeof(Checkpoint<RealOf<Scalar>>) <= checkpoint_bytes);

  JacobiProblem<Scalar> problem;
  MemoryLayout layout;
  std::byte* workspace;
  std::int64_t first_matrix;

  [[nodiscard]] ORTHOBATCH_INLINE bool uses(int matrix) const {
    return first_matrix + matrix < problem.shape.used.of(problem.shape.batch);
  }
  [[nodiscard]] ORTHOBATCH_INLINE ByteMemory memory(int matrix) const {
    return {workspace + matrix * layout.bytes};
  }
  [[nodiscard]] ORTHOBATCH_INLINE Checkpoint<RealOf<Scalar>>& checkpoint(int matrix) const {
    return *memory(matrix).template at<Checkpoint<RealOf<Scalar>>>(layout.checkpoint);
  }
};

enum class Stage { Start, AfterSweep, Finish };

template <SupportedScalar Scalar>
struct StageKernel {
  using Real = RealOf<Scalar>;

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int matrix, std::byte* /*scratch*/) const {
    if (!part.uses(matrix)) return;
    const MemoryJacobi<Scalar, Real, team_block, Team> jacobi(
        part.problem, part.layout, team, part.memory(matrix), part.first_matrix + matrix);
    Checkpoint<Real> own = stage == Stage::Start ? Checkpoint<Real>{jacobi.start()} : part.checkpoint(matrix);
    if (stage == Stage::Finish) {
      jacobi.finish(own.scale, own.progress);
      return;
    }
    if (stage == Stage::AfterSweep) {
      if (!own.progress.running) return;
      ++own.progress.sweeps;
      own.progress.active = own.unsettled;
    }
    jacobi.sweeps(own.progress).prepare();
    if (thread_index(team) == 0) part.checkpoint(matrix) = {own.scale, own.progress, false};
  }

  BlockedPart<Scalar> part;
  Stage stage;
};

/// With `Inner`, it rotates the pairs within each block, and otherwise those of one step of the tournament.
template <SupportedScalar Scalar, int Variant, bool Inner>
struct TableKernel {
  static constexpr TableRung rung = table_rungs_of(kind_of<Scalar>)[Variant];

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* scratch) const {
    // Going back and forth starts each step on the matrices that are still in cache.
    const int matrix = (step % 2 == 0 ? team_index : teams - 1 - team_index) / tables;
    const int table = team_index % tables;
    const Pair blocks = Inner ? Pair{2 * table, 2 * table + 1} : tournament_pair(step, table, 2 * tables);
    const SvdShape& shape = part.problem.shape;
    const bool idle = !Inner && at_least(blocks.first, blocks.second) * rung.block >= shape.columns;
    if (idle || !part.uses(matrix) || !part.checkpoint(matrix).progress.running) return;
    const MemoryStore<NumberOf<Scalar>, Team> store{team, part.layout, part.memory(matrix), shape.rows,
                                                    shape.columns};
    auto& checkpoint = part.checkpoint(matrix);
    TableStep<NumberOf<Scalar>, rung, Inner, Team> table_step(store, blocks, scratch);
    if (table_step.run(part.problem.settings, checkpoint.progress.deferred_level))
      checkpoint.unsettled = true;
  }

  BlockedPart<Scalar> part;
  int teams;
  int tables;
  int step;
};

template <SupportedScalar Scalar, int Variant, class Launcher>
void run_blocked_sweep(const Launcher& launcher, const SvdSchedule& schedule, const BlockedPart<Scalar>& part,
                       int matrices) {
  const int tables =
      divide_up(part.problem.shape.columns, 2 * table_rungs_of(kind_of<Scalar>)[Variant].block);
  const auto launch = [&](const auto& kernel) {
    launcher.template launch<table_threads, table_registers>(
        {matrices * tables, schedule.groups, schedule.lanes, static_cast<int>(schedule.scratch_bytes)},
        kernel);
  };
  launch(TableKernel<Scalar, Variant, true>{part, matrices * tables, tables, 1});
  for (int step = 0; step < 2 * tables - 1; ++step)
    launch(TableKernel<Scalar, Variant, false>{part, matrices * tables, tables, step});
}

template <SupportedScalar Scalar, class Launcher>
void run_blocked(const Launcher& launcher, const SvdSchedule& schedule, const JacobiProblem<Scalar>& problem,
                 std::byte* workspace) {
  BlockedPart<Scalar> part{problem, memory_layout(kind_of<Scalar>, problem.shape, 1, team_block), workspace,
                           0};
  for (; part.first_matrix < problem.shape.batch; part.first_matrix += schedule.teams) {
    const auto matrices = static_cast<int>(at_most(problem.shape.batch - part.first_matrix, schedule.teams));
    const auto run_stage = [&](Stage stage) {
      launcher.template launch<team_threads, team_registers>(
          {matrices, team_threads / schedule.lanes, schedule.lanes, 0}, StageKernel<Scalar>{part, stage});
    };
    run_stage(Stage::Start);
    for (int sweep = 0; sweep < at_most(schedule.sweeps, problem.settings.max_sweeps); ++sweep) {
      with_variant<table_rungs_of(kind_of<Scalar>).size()>(schedule.variant, [&](auto variant) {
        run_blocked_sweep<Scalar, decltype(variant)::value>(launcher, schedule, part, matrices);
      });
      run_stage(Stage::AfterSweep);
    }
    run_stage(Stage::Finish);
  }
}

}  // namespace orthobatch::detail
