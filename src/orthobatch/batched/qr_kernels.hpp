// What each team of a pass does. Tests run these on emulated teams.
#pragma once

#include "orthobatch/batched/kernel_sink.hpp"
#include "orthobatch/batched/qr_launch.hpp"
#include "orthobatch/batched/variants.hpp"
#include "orthobatch/householder/memory_pass.hpp"
#include "orthobatch/householder/register_pass.hpp"
#include "orthobatch/plan/qr_program.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, int WarpLanes, int Variant>
struct RegisterPassKernel {
  static constexpr QrRung rung = qr_rungs_of(kind_of<Scalar>, WarpLanes)[Variant];
  static constexpr QrRung geometry = rung.geometry();

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* scratch) const {
    using Lanes = FixedLanes<Team, rung.lanes>;
    const Lanes lanes{team};
    RegisterPass<Scalar, geometry, Lanes>(task, lanes, team_index, scratch).run();
  }

  RegisterPassTask<Scalar> task;
};

template <SupportedScalar Scalar, Packing packing>
struct MemoryPassKernel {
  using Real = Pack<RealOf<Scalar>>;
  using Number = NumberOf<Scalar, Real>;
  static constexpr MemoryBlocking blocking = cpu_blocking(kind_of<Scalar>, sizeof(Real), packing);

  KOKKOS_INLINE_FUNCTION void operator()(const SoloTeam& team, int team_index, std::byte* /*scratch*/) const {
    constexpr MemoryBlocking own = blocking;  // Device code can't refer to a static member.
    with_stack_memory(stack_numbers(pass.shape.tile_rows, split.columns, own) * sizeof(Number),
                      [&](std::byte* memory) {
                        MemoryPass<Scalar, Real, blocking>(pass, part_of(pass, split, team_index), team,
                                                           reinterpret_cast<Number*>(memory))
                            .run();
                      });
  }

  Pass<Scalar> pass;
  PassSplit split;
};

template <SupportedScalar Scalar, class Launcher>
void launch_pass(const Launcher& launcher, const Pass<Scalar>& pass, const PassSchedule& schedule) {
  const QrLayout& layout = schedule.layout;
  if constexpr (Launcher::on_gpu) {
    launcher.with_lanes([&](auto lanes) {
      with_variant<qr_rungs_of(kind_of<Scalar>, decltype(lanes)::value).size()>(
          schedule.variant, [&](auto variant) {
            using Kernel = RegisterPassKernel<Scalar, decltype(lanes)::value, decltype(variant)::value>;
            launch_rung<decltype(lanes)::value>(
                launcher,
                {schedule.teams, layout.groups * layout.split.matrices, Kernel::rung.lanes, layout.bytes},
                Kernel{{pass, layout}});
          });
    });
  } else {
    with_variant<2>(schedule.variant, [&](auto variant) {
      using Kernel = MemoryPassKernel<Scalar, static_cast<Packing>(decltype(variant)::value)>;
      launcher.template launch<1, 1>({schedule.teams, 1, 1, 0}, Kernel{pass, layout.split});
    });
  }
}

template <SupportedScalar Scalar, bool OnGpu>
struct StreamedKernel {
  using Number = NumberOf<Scalar>;
  using Scratch = StreamedScratch<Number>;
  using Single = ThreadLine<Number, 1>;
  static_assert(streamed_threads <= 32 * most_streaming_groups);

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int matrix, [[maybe_unused]] std::byte* scratch) const {
    if (matrix >= used.of(max_batch)) return;
    Status status = Status::Ok;
    if constexpr (OnGpu) {
      using Qr = StreamedQr<Scalar, gpu_streamed_columns, streamed_bytes / sizeof(Scalar), Single, Team>;
      status = Qr(step, team, matrix, *reinterpret_cast<Scratch*>(scratch)).run();
    } else {
      using Adjacent = StreamedQr<Scalar, most_streamed_columns, 1, LineOf<Number, Team>, Team>;
      using Strided = StreamedQr<Scalar, cpu_strided_columns, 1, Single, Team>;
      Scratch on_stack{};
      status = step.matrices.data.row_stride == 1 ? Adjacent(step, team, matrix, on_stack).run()
                                                  : Strided(step, team, matrix, on_stack).run();
    }
    if (step.status.wanted() && thread_index(team) == 0) step.status[matrix](0, 0) = status;
  }

  StreamedStep<Scalar> step;
  Used used;
};

template <SupportedScalar Scalar, class Launcher>
void launch_streamed(const Launcher& launcher, const StreamedStep<Scalar>& step, const LaunchShape& shape,
                     const Used& used) {
  launcher.template launch<streamed_threads, streamed_registers>(
      shape, StreamedKernel<Scalar, Launcher::on_gpu>{step, used});
}

template <SupportedScalar Scalar, class Launcher>
void run_qr(const Launcher& launcher, const ChainSchedule& schedule, const QrShape& shape,
            const QrArrays<Scalar>& arrays, std::byte* workspace) {
  for_parts<Scalar>(schedule, shape.batch, workspace,
                    KernelSink<Scalar, Launcher>{launcher, schedule.planner.limits, shape.used},
                    [&](auto& steps, std::int64_t first) { emit_qr(steps, first, shape, arrays); });
}

template <SupportedScalar Scalar, class Launcher>
void run_tall_svd(const Launcher& launcher, const ChainSchedule& schedule, const SvdShape& shape,
                  const SvdArrays<Scalar>& arrays, std::byte* workspace, const SquareSvd<Scalar>& jacobi) {
  for_parts<Scalar>(
      schedule, shape.batch, workspace,
      KernelSink<Scalar, Launcher>{launcher, schedule.planner.limits, shape.used},
      [&](auto& steps, std::int64_t first) { emit_tall_svd(steps, first, shape, arrays, jacobi); });
}

}  // namespace orthobatch::detail
