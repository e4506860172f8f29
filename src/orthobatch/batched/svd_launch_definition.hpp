// Included only by the files that instantiate `launch_svd`.
#pragma once

#include <string>

#include "orthobatch/batched/svd_kernels.hpp"
#include "orthobatch/batched/svd_launch.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, class Exec>
void launch_svd(const Exec& exec, const SvdSchedule& schedule, const SvdShape& shape,
                const SvdArrays<Scalar>& arrays, const SvdOptions& options, std::byte* workspace) {
  static const std::string label = "orthobatch::svd";
  if (shape.batch == 0) return;
  if (schedule.route == SvdRoute::Empty) {
    const EmptyKernel<Scalar> kernel{shape, arrays};
    Kokkos::parallel_for(
        label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, kernel.calls()), kernel);
    return;
  }

  const JacobiProblem<Scalar> problem{shape, arrays, jacobi_settings<RealOf<Scalar>>(shape, options)};
  const LaunchShape launch{schedule.teams, schedule.groups, schedule.lanes,
                           static_cast<int>(schedule.scratch_bytes)};
  if (schedule.route == SvdRoute::TeamJacobi) {
    launch_teams<team_threads, team_registers>(label, exec, launch,
                                               TeamKernel<Scalar>(problem, schedule, workspace));
  } else if constexpr (is_gpu<Exec>) {
    with_variant<rung_count<Scalar>>(schedule.variant, [&](auto variant) {
      using Kernel = RegisterKernel<Scalar, decltype(variant)::value>;
      launch_teams<Kernel::rung.threads, Kernel::rung.registers>(label, exec, launch,
                                                                 Kernel(problem, schedule));
    });
  } else {
    with_variant<pack_blocks_of(kind_of<Scalar>).size()>(schedule.variant, [&](auto variant) {
      using Kernel = PackedKernel<Scalar, decltype(variant)::value>;
      launch_teams<team_threads, team_registers>(label, exec, launch, Kernel(problem, schedule));
    });
  }
}

}  // namespace orthobatch::detail
