// What each team of the bidiagonal path does. Tests run these on emulated teams.
#pragma once

#include "orthobatch/batched/bidiagonal_launch.hpp"
#include "orthobatch/batched/kernel_sink.hpp"
#include "orthobatch/batched/variants.hpp"
#include "orthobatch/plan/bidiagonal_program.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, PanelRung rung>
struct PanelKernel {
  using Number = NumberOf<Scalar>;
  static constexpr int width = panel_width(kind_of<Scalar>, rung.lanes > 1);

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* scratch) const {
    if (team_index >= used.of(max_batch)) return;
    using Fixed = FixedLanes<Team, rung.lanes>;
    const Fixed fixed{team};
    void* vectors = rung.in_scratch ? static_cast<void*>(scratch) : step.vectors[team_index].data;
    PanelReduction<Scalar, width, rung.loads, !rung.in_scratch, LineOf<Number, Team, gpu_line_bytes>,
                   LineOf<Number, Team>, Fixed>(step.task, fixed, team_index, static_cast<Number*>(vectors))
        .run();
  }

  PanelStep<Scalar> step;
  Used used;
};

template <SupportedScalar Scalar, int Variant>
struct TileKernel {
  static constexpr TileRung rung = tile_rungs_of(kind_of<Scalar>)[Variant];

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* scratch) const {
    if (team_index >= used.of(max_batch)) return;
    using Fixed = FixedLanes<Team, rung.side>;
    const Fixed fixed{team};
    TileReduction<Scalar, rung, Fixed>(task, fixed, team_index, scratch).run();
  }

  TileTask<Scalar> task;
  Used used;
};

template <Form form, SupportedScalar Scalar>
struct MergeKernel {
  using Real = RealOf<Scalar>;

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* /*scratch*/) const {
    if (team_index / (task.tree.padded / task.span) >= used.of(max_batch)) return;
    Merge<form, Real, Team>(task, team, team_index).run();
  }

  MergeTask<Real> task;
  Used used;
};

template <SupportedScalar Scalar, class Launcher>
struct BidiagonalSink : KernelSink<Scalar, Launcher, BidiagonalArrays<Scalar>> {
  using Base = KernelSink<Scalar, Launcher, BidiagonalArrays<Scalar>>;
  using Base::launcher;
  using Base::used;
  using Base::operator();

  void operator()(const PanelStep<Scalar>& step, const LaunchShape& shape) const {
    if constexpr (Launcher::on_gpu) {
      with_variant<panel_rungs.size()>(step.rung, [&](auto variant) {
        constexpr PanelRung rung = panel_rungs[decltype(variant)::value];
        launcher.template launch<most_panel_threads, panel_registers>(shape,
                                                                      PanelKernel<Scalar, rung>{step, used});
      });
    } else {
      launcher.template launch<1, 1>(shape, PanelKernel<Scalar, cpu_panel_rung>{step, used});
    }
  }

  void operator()(const TileStep<Scalar>& step, const LaunchShape& shape) const {
    if constexpr (Launcher::on_gpu) {
      with_variant<tile_rungs_of(kind_of<Scalar>).size()>(step.rung, [&](auto variant) {
        using Kernel = TileKernel<Scalar, decltype(variant)::value>;
        launcher.template launch<Kernel::rung.side * Kernel::rung.side, Kernel::rung.registers>(
            shape, Kernel{step.task, used});
      });
    }
  }

  template <Form form, class Real>
  void operator()(const MergeStep<form, Real>& step, const LaunchShape& shape) const {
    launcher.template launch<merge_threads, merge_registers>(shape,
                                                             MergeKernel<form, Scalar>{step.task, used});
  }
};

/// `for_parts`, on each of the schedule's workers.
template <SupportedScalar Scalar, class Launcher, class Run>
void for_bidiagonal_parts(const Launcher& launcher, const ChainSchedule& schedule, std::int64_t batch,
                          const Used& used, std::byte* workspace, const Run& run) {
  const auto work = [&](const Launcher& own, int worker) {
    const BidiagonalSink<Scalar, Launcher> sink{{own, schedule.planner.limits, used}};
    for_parts<Scalar>(schedule, batch, workspace, sink, run, worker);
  };
  if constexpr (!Launcher::on_gpu) {
    if (schedule.workers > 1) return launcher.for_workers(schedule.workers, work);
  }
  work(launcher, 0);
}

template <SupportedScalar Scalar, class Launcher>
void run_bidiagonal(const Launcher& launcher, const BidiagonalSchedule& schedule,
                    const BidiagonalShape& shape, const BidiagonalArrays<Scalar>& arrays,
                    std::byte* workspace) {
  for_bidiagonal_parts<Scalar>(launcher, schedule, shape.batch, {}, workspace,
                               [&](auto& steps, std::int64_t first) {
                                 emit_bidiagonal(steps, first, schedule.tuning, shape, arrays);
                               });
}

template <SupportedScalar Scalar, class Launcher>
void run_large_svd(const Launcher& launcher, const ChainSchedule& schedule, const LargeSvd& recipe,
                   const SvdShape& shape, const SvdArrays<Scalar>& arrays, std::byte* workspace,
                   const SquareSvd<Scalar>& jacobi) {
  for_bidiagonal_parts<Scalar>(launcher, schedule, shape.batch, shape.used, workspace,
                               [&](auto& steps, std::int64_t first) {
                                 LargeSvdProgram(steps, first, recipe, shape, arrays, jacobi).run();
                               });
}

}  // namespace orthobatch::detail
