#pragma once

#include "orthobatch/core/copy.hpp"
#include "orthobatch/householder/streamed_qr.hpp"
#include "orthobatch/plan/qr_tuning.hpp"
#include "orthobatch/plan/steps.hpp"

namespace orthobatch::detail {

/// `File` is the tag of `make_first_launch`. It keeps the linker from taking another file's copy.
template <Chore Work, class File>
struct ChoreKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* /*scratch*/) const {
    do_chore(team, chore, used.of(batch), team_index, teams);
  }

  Work chore;
  std::int64_t batch;
  Used used;
  int teams;
};

// Both are defined in qr_kernels.hpp, so that only one file compiles their kernels.
template <SupportedScalar Scalar, class Launcher>
void launch_pass(const Launcher& launcher, const Pass<Scalar>& pass, const PassSchedule& schedule);
template <SupportedScalar Scalar, class Launcher>
void launch_streamed(const Launcher& launcher, const StreamedStep<Scalar>& step, const LaunchShape& shape,
                     const Used& used);

/// The `StepSink` that makes kernels. `Launcher` has `on_gpu`, `multiply(product)` and
/// `launch<Threads, Registers>(shape, kernel)`.
template <SupportedScalar Scalar, class Launcher, class File = QrArrays<Scalar>>
struct KernelSink {
  Launcher launcher;
  DeviceLimits limits;
  Used used = {};

  void operator()(Pass<Scalar> pass, const PassSchedule& schedule) const {
    pass.shape.used = used;
    launch_pass(launcher, pass, schedule);
  }

  void operator()(const StreamedStep<Scalar>& step, const LaunchShape& shape) const {
    launch_streamed(launcher, step, shape, used);
  }

  template <class Value>
  void operator()(Gemm<Value> product) const {
    product.used = used;
    launcher.multiply(product);
  }

  template <Chore Work>
  void operator()(const Work& chore, std::int64_t batch) const {
    const std::int64_t items = batch * chore.items();
    if (items == 0) return;
    const bool crowded = Work::crew == Crew::Warp || items * chore_threads > limits.concurrency;
    const int groups =
        Launcher::on_gpu ? (crowded ? crowded_chore_threads : chore_threads) / limits.lanes : 1;
    const auto teams =
        static_cast<int>(at_most(divide_up(items, Work::crew == Crew::Warp ? groups : 1), 1 << 30));
    launcher.template launch<chore_threads, chore_registers>(
        {teams, groups, limits.lanes, 0}, ChoreKernel<Work, File>{chore, batch, used, teams});
  }

  /// Writes zeros where the target is larger.
  template <SupportedScalar Target, SupportedScalar Source>
  void copy(const Operand<const Source>& source, const Operand<Target>& target, std::int64_t batch) const {
    const CopyBatch<Target, Source> chore(source, target, batch, limits.lanes);
    (*this)(chore, chore.layers());
  }
};

}  // namespace orthobatch::detail
