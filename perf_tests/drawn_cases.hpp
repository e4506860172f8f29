// Cases that nobody has tuned to.
#pragma once

#include <vector>

#include "cases.hpp"

namespace orthobatch::perf {

/// The same seed gives the same cases on every machine, but for their batches, which are smaller on a CPU.
std::vector<Case> draw_cases(int seed, int count);

}  // namespace orthobatch::perf
