// Included only by the files that instantiate `launch_bidiagonal` and `launch_large_svd`.
#pragma once

#include "orthobatch/batched/bidiagonal_kernels.hpp"

namespace orthobatch::detail {

inline const std::string bidiagonal_label = "orthobatch::bidiagonal";

template <SupportedScalar Scalar, class Exec>
void prepare_bidiagonal(const Exec& exec) {
  make_first_launch<BidiagonalArrays<Scalar>>(exec);
  prepare_qr<Scalar>(exec);
  prepare_gemm(exec);
}

template <SupportedScalar Scalar, class Exec>
void launch_bidiagonal(const Exec& exec, const BidiagonalSchedule& schedule, const BidiagonalShape& shape,
                       const BidiagonalArrays<Scalar>& arrays, std::byte* workspace) {
  run_bidiagonal(Launcher<Exec>{bidiagonal_label, exec}, schedule, shape, arrays, workspace);
}

template <SupportedScalar Scalar, class Exec>
void launch_large_svd(const Exec& exec, const ChainSchedule& schedule, const LargeSvd& recipe,
                      const SvdShape& shape, const SvdArrays<Scalar>& arrays, std::byte* workspace,
                      const SquareSvd<Scalar>& jacobi) {
  run_large_svd(Launcher<Exec>{bidiagonal_label, exec}, schedule, recipe, shape, arrays, workspace, jacobi);
}

}  // namespace orthobatch::detail
