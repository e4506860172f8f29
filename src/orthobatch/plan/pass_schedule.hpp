#pragma once

#include "orthobatch/householder/register_layout.hpp"

namespace orthobatch::detail {

struct PassSchedule {
  int variant = 0;  ///< The row of the rung table on a GPU, and the `Packing` on a CPU.
  int teams = 0;
  QrLayout layout;  ///< A CPU uses only its split.
};

}  // namespace orthobatch::detail
