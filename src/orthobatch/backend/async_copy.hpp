// Copies from global memory to scratch that a GPU carries out while the thread goes on computing.
#pragma once

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

/// Copies a value, or writes zero without reading the source. The target may be read after `wait_for_copies`,
/// and by other threads after a barrier that follows it.
template <class Value>
ORTHOBATCH_INLINE void start_copy(const Value* source, Value* target, bool reads = true) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (alignof(Value) == sizeof(Value)) {
    asm volatile("{.reg .pred p; setp.eq.b32 p, %3, 0; cp.async.ca.shared.global [%0], [%1], %2, p;}"
                 :
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(target))), "l"(source),
                   "n"(sizeof(Value)), "r"(int{reads})
                 : "memory");
  } else
#endif
  {
    *target = reads ? *source : Value{};
  }
}

ORTHOBATCH_INLINE void wait_for_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

}  // namespace orthobatch::detail
