// Included only by the files that instantiate `factor_emulated`.
#pragma once

#include "orthobatch/batched/svd_kernels.hpp"
#include "support/emulated_team.hpp"
#include "support/runner.hpp"

namespace orthobatch::testing {

template <class Scalar>
std::vector<Factors> factor_emulated(const detail::DeviceLimits& limits, const Call& call,
                                     const std::vector<Matrix>& matrices) {
  const detail::SvdShape shape = shape_of(call, matrices);
  const detail::SvdSchedule schedule = call.schedule.value_or(
      detail::schedule_svd(detail::kind_of<Scalar>, shape, limits, call.options.max_workspace_bytes));

  // Scratch and workspace have their exact sizes for AddressSanitizer, and start as NaN.
  const auto run = [&](const auto& kernel) {
    for (int index = 0; index < schedule.teams; ++index) {
      std::vector<std::byte> scratch(schedule.scratch_bytes, std::byte{0xff});
      run_team(limits.lanes, schedule.lanes, schedule.groups,
               [&](const EmulatedTeam& team) { kernel(team, index, scratch.data()); });
    }
  };
  return factor_with<Scalar, Kokkos::HostSpace>(call, matrices, [&](const auto& batch) {
    const detail::JacobiProblem<Scalar> problem{shape, batch.arrays(call.with_status),
                                                detail::jacobi_settings<RealOf<Scalar>>(shape, call.options)};
    if (schedule.route == SvdRoute::TeamJacobi) {
      std::vector<std::byte> workspace(schedule.workspace_bytes, std::byte{0xff});
      run(detail::TeamKernel<Scalar>(problem, schedule, workspace.data()));
    } else {
      detail::with_variant<detail::rung_count<Scalar>>(schedule.variant, [&](auto variant) {
        run(detail::RegisterKernel<Scalar, decltype(variant)::value>(problem, schedule));
      });
    }
  });
}

}  // namespace orthobatch::testing
