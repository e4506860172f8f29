// Included only by the files that instantiate `launch_svd`.
#pragma once

#include <string>

#include "orthobatch/batched/bidiagonal_launch.hpp"
#include "orthobatch/batched/svd_kernels.hpp"
#include "orthobatch/batched/svd_launch.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, class Exec>
void prepare_svd(const Exec& exec, const SvdSchedule& schedule) {
  make_first_launch<SvdArrays<Scalar>>(exec);
  if (schedule.chain) prepare_qr<Scalar>(exec);
  if (schedule.large) prepare_bidiagonal<Scalar>(exec);
}

template <SupportedScalar Scalar, class Exec>
void launch_svd(const Exec& exec, const SvdSchedule& schedule, const SvdShape& shape,
                const SvdArrays<Scalar>& arrays, const SvdOptions& options, std::byte* workspace) {
  static const std::string label = "orthobatch::svd";
  if (shape.batch == 0) return;
  if (schedule.route == SvdRoute::Empty) {
    const EmptyKernel<Scalar> kernel{shape, arrays};
    launch_range(label, exec, kernel.calls(), kernel);
    return;
  }

  const auto jacobi = [&](const SvdShape& part, const SvdArrays<Scalar>& part_arrays, std::byte* memory) {
    run_jacobi(Launcher<Exec>{label, exec}, schedule, part, part_arrays, options, memory);
  };
  if (!schedule.chain) {
    jacobi(shape, arrays, workspace);
  } else if (schedule.large) {
    launch_large_svd<Scalar>(exec, *schedule.chain, *schedule.large, shape, arrays, workspace,
                             std::cref(jacobi));
  } else {
    launch_tall_svd<Scalar>(exec, *schedule.chain, shape, arrays, workspace, std::cref(jacobi));
  }
}

}  // namespace orthobatch::detail
