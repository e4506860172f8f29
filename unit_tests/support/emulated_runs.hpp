// Included only by the files that instantiate `factor_emulated` and `qr_emulated`.
#pragma once

#include "orthobatch/batched/bidiagonal_kernels.hpp"
#include "orthobatch/batched/qr_kernels.hpp"
#include "orthobatch/batched/svd_kernels.hpp"
#include "support/emulated_team.hpp"
#include "support/runner.hpp"

namespace orthobatch::testing {

/// Scratch has its exact size for AddressSanitizer, and starts as NaN. Teams run from last to first, which
/// exposes one that counts on the order.
struct EmulatedLauncher {
  static constexpr bool on_gpu = true;

  detail::DeviceLimits limits;

  template <class Use>
  void with_lanes(const Use& use) const {
    limits.lanes == 64 ? use(std::integral_constant<int, 64>{}) : use(std::integral_constant<int, 32>{});
  }

  template <int Threads, int Registers, int Waves = 1, class Kernel>
  void launch(const detail::LaunchShape& shape, const Kernel& kernel) const {
    if (shape.lanes * shape.groups > Threads || std::cmp_greater(shape.scratch_bytes, limits.scratch_bytes))
      throw std::logic_error("a team is larger than its kernel or the device allows");
    for (int index = shape.teams - 1; index >= 0; --index) {
      std::vector<std::byte> scratch(shape.scratch_bytes, std::byte{0xff});
      run_team(limits.lanes, shape.lanes, shape.groups,
               [&](const EmulatedTeam& team) { kernel(team, index, scratch.data()); });
    }
  }

  template <class Scalar>
  void multiply(const detail::Gemm<Scalar>& product) const {
    detail::gemm(Kokkos::DefaultHostExecutionSpace(), product);
  }
};

template <class Scalar>
std::vector<Factors> factor_emulated(const detail::DeviceLimits& limits, const Call& call,
                                     const std::vector<Matrix>& matrices) {
  const detail::SvdShape shape = shape_of(call, matrices);
  const detail::SvdSchedule schedule = call.schedule.value_or(detail::schedule_svd(
      detail::kind_of<Scalar>, shape, limits, call.options.max_workspace_bytes, call.options.method));
  const EmulatedLauncher launcher{limits};
  std::vector<std::byte> workspace(schedule.workspace_bytes, std::byte{0xff});
  const auto jacobi = [&](const detail::SvdShape& part, const detail::SvdArrays<Scalar>& arrays,
                          std::byte* memory) {
    detail::run_jacobi(launcher, schedule, part, arrays, call.options, memory);
  };
  return factor_with<Scalar, Kokkos::HostSpace>(call, matrices, [&](const auto& batch) {
    const detail::SvdArrays<Scalar> arrays = batch.arrays(call.with_status);
    if (!schedule.chain) return jacobi(shape, arrays, workspace.data());
    if (!schedule.large)
      return detail::run_tall_svd<Scalar>(launcher, *schedule.chain, shape, arrays, workspace.data(), jacobi);
    detail::run_large_svd<Scalar>(launcher, *schedule.chain, *schedule.large, shape, arrays, workspace.data(),
                                  jacobi);
  });
}

template <class Scalar>
std::vector<QrResult> qr_emulated(const detail::DeviceLimits& limits, const QrCall& call,
                                  const QrInputs& inputs) {
  return qr_with<Scalar, Kokkos::HostSpace>(call, inputs, [&](const auto& batch) {
    const auto prepared = batch.prepare(limits);
    detail::run_qr(EmulatedLauncher{limits}, prepared.schedule, prepared.shape, prepared.arrays,
                   prepared.workspace.data());
  });
}

}  // namespace orthobatch::testing
