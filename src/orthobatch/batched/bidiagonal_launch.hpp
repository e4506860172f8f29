// The bidiagonal path's entry points in the compiled library, under the terms of qr_launch.hpp.
#pragma once

#include "orthobatch/batched/qr_launch.hpp"
#include "orthobatch/plan/bidiagonal_schedule.hpp"

namespace orthobatch::detail {

/// Does what the first launch would otherwise allocate or wait for.
template <SupportedScalar Scalar, class Exec>
void prepare_bidiagonal(const Exec& exec);

template <SupportedScalar Scalar, class Exec>
void launch_bidiagonal(const Exec& exec, const BidiagonalSchedule& schedule, const BidiagonalShape& shape,
                       const BidiagonalArrays<Scalar>& arrays, std::byte* workspace);

template <SupportedScalar Scalar, class Exec>
void launch_large_svd(const Exec& exec, const ChainSchedule& schedule, const LargeSvd& recipe,
                      const SvdShape& shape, const SvdArrays<Scalar>& arrays, std::byte* workspace,
                      const SquareSvd<Scalar>& jacobi);

}  // namespace orthobatch::detail
