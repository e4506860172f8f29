// The entry points of the compiled library. They exist for the four scalars, on the default and the default
// host execution space.
#pragma once

#include <cstddef>

#include "orthobatch/plan/svd_schedule.hpp"

namespace orthobatch::detail {

/// Does what the first launch would otherwise wait for.
template <SupportedScalar Scalar, class Exec>
void prepare_svd(const Exec& exec, const SvdSchedule& schedule);

/// Enqueues the schedule's kernel. `workspace` holds `schedule.workspace_bytes`, aligned to 16.
template <SupportedScalar Scalar, class Exec>
void launch_svd(const Exec& exec, const SvdSchedule& schedule, const SvdShape& shape,
                const SvdArrays<Scalar>& arrays, const SvdOptions& options, std::byte* workspace);

}  // namespace orthobatch::detail
