#pragma once

#include "orthobatch/plan/qr_tuning.hpp"
#include "orthobatch/plan/steps.hpp"

namespace orthobatch::detail {

/// `File` is the tag of `make_first_launch`. It keeps the linker from taking another file's copy.
template <Chore Work, class File>
struct ChoreKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* /*scratch*/) const {
    do_chore(team, chore, used_part(batch, used), team_index, teams);
  }

  Work chore;
  std::int64_t batch;
  const int* used;
  int teams;
};

/// Defined in qr_kernels.hpp, so that only one file compiles the passes' kernels.
template <SupportedScalar Scalar, class Launcher>
void launch_pass(const Launcher& launcher, const Pass<Scalar>& pass, const PassSchedule& schedule);

/// The `StepSink` that makes kernels. `Launcher` has `on_gpu`, `multiply(product)` and
/// `launch<Threads, Registers>(shape, kernel)`.
template <SupportedScalar Scalar, class Launcher, class File = QrArrays<Scalar>>
struct KernelSink {
  Launcher launcher;
  DeviceLimits limits;
  const int* used = nullptr;  ///< For `used_part`.

  void operator()(Pass<Scalar> pass, const PassSchedule& schedule) const {
    pass.shape.used = used;
    launch_pass(launcher, pass, schedule);
  }

  template <class Value>
  void operator()(const Gemm<Value>& product) const {
    launcher.multiply(product);
  }

  template <Chore Work>
  void operator()(const Work& chore, std::int64_t batch) const {
    const std::int64_t items = batch * chore.items();
    const bool crowded = Work::crew == Crew::Warp || items * chore_threads > limits.concurrency;
    const int groups =
        Launcher::on_gpu ? (crowded ? crowded_chore_threads : chore_threads) / limits.lanes : 1;
    const auto teams =
        static_cast<int>(at_most(divide_up(items, Work::crew == Crew::Warp ? groups : 1), 1 << 30));
    launcher.template launch<chore_threads, chore_registers>(
        {teams, groups, limits.lanes, 0}, ChoreKernel<Work, File>{chore, batch, used, teams});
  }
};

}  // namespace orthobatch::detail
