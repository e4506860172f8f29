// Included only by the files that instantiate `launch_qr` and `launch_tall_svd`.
#pragma once

#include "orthobatch/batched/qr_kernels.hpp"

namespace orthobatch::detail {

inline const std::string qr_label = "orthobatch::qr";

template <SupportedScalar Scalar, class Exec>
void prepare_qr(const Exec& exec) {
  make_first_launch<QrArrays<Scalar>>(exec);
}

template <SupportedScalar Scalar, class Exec>
void launch_qr(const Exec& exec, const ChainSchedule& schedule, const QrShape& shape,
               const QrArrays<Scalar>& arrays, std::byte* workspace) {
  run_qr(Launcher<Exec>{qr_label, exec}, schedule, shape, arrays, workspace);
}

template <SupportedScalar Scalar, class Exec>
void launch_tall_svd(const Exec& exec, const ChainSchedule& schedule, const SvdShape& shape,
                     const SvdArrays<Scalar>& arrays, std::byte* workspace, const SquareSvd<Scalar>& jacobi) {
  run_tall_svd(Launcher<Exec>{qr_label, exec}, schedule, shape, arrays, workspace, jacobi);
}

}  // namespace orthobatch::detail
