// The entry points of the calls that take each matrix on its own, under the terms of qr_launch.hpp.
#pragma once

#include "orthobatch/plan/each_schedule.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, class Exec>
void prepare_each(const Exec& exec, const EachSchedule& schedule);

template <SupportedScalar Scalar, class Exec>
void launch_each(const Exec& exec, const EachSchedule& schedule, const EachShape& shape,
                 const EachArrays<Scalar>& arrays, const EachOptions& options, std::byte* workspace);

}  // namespace orthobatch::detail
