// The QR family's entry points in the compiled library. They exist for the four scalars, on the default and
// the default host execution space. `workspace` holds `schedule.workspace_bytes`, aligned to 16.
#pragma once

#include <cstddef>
#include <functional>

#include "orthobatch/plan/qr_schedule.hpp"

namespace orthobatch::detail {

/// Does what the first launch would otherwise wait for.
template <SupportedScalar Scalar, class Exec>
void prepare_qr(const Exec& exec);

template <SupportedScalar Scalar, class Exec>
void launch_qr(const Exec& exec, const ChainSchedule& schedule, const QrShape& shape,
               const QrArrays<Scalar>& arrays, std::byte* workspace);

/// Enqueues the SVD of a part of the batch's R factors.
template <SupportedScalar Scalar>
using SquareSvd = std::function<void(const SvdShape&, const SvdArrays<Scalar>&, std::byte* workspace)>;

template <SupportedScalar Scalar, class Exec>
void launch_tall_svd(const Exec& exec, const ChainSchedule& schedule, const SvdShape& shape,
                     const SvdArrays<Scalar>& arrays, std::byte* workspace, const SquareSvd<Scalar>& jacobi);

}  // namespace orthobatch::detail
