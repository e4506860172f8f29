// Copies from global memory to scratch that a GPU carries out while the thread goes on computing.
#pragma once

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

/// The target may be read after `wait_for_copies`, and by other threads after a barrier that follows it.
template <class Value>
ORTHOBATCH_INLINE void start_copy(const Value* source, Value* target) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (alignof(Value) == sizeof(Value)) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                 :
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(target))), "l"(source),
                   "n"(sizeof(Value))
                 : "memory");
    return;
  }
#endif
  *target = *source;
}

ORTHOBATCH_INLINE void wait_for_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

}  // namespace orthobatch::detail
