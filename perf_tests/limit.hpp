// The least time that a case can take on this device.
#pragma once

#include "solver.hpp"

namespace orthobatch::perf {

/// The mean number of sweeps that the input takes, found by running it under ever higher caps.
double mean_sweeps(const Case& timed, const Matrices& input);

/// The larger of bytes over the measured copy rate, and operations over the measured multiply-add rate.
double limit_ms(const Case& timed, double sweeps);

}  // namespace orthobatch::perf
