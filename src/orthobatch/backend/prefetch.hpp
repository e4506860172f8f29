#pragma once

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

/// Starts to bring a line of global memory into a GPU's shared cache. A CPU does that by itself.
ORTHOBATCH_INLINE void prefetch([[maybe_unused]] const void* place) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(place));
#endif
}

}  // namespace orthobatch::detail
