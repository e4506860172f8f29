#pragma once

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

/// Hides where a value came from, so that a GPU compiler computes again what depends on it, and doesn't hold
/// that in registers across a long loop.
ORTHOBATCH_INLINE int opaque(int value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

}  // namespace orthobatch::detail
