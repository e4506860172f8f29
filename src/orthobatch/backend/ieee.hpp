// Refuses the compilers' fast-math modes, which break the scaling and the detection of NaN.
#pragma once

#include "orthobatch/backend/macros.hpp"

#if defined(__NVCC__) && defined(__CUDA_ARCH__)
extern "C" __device__ int __nvvm_reflect(const char*);
/// It is defined nowhere, so its name is the message.
extern "C" __device__ void orthobatch_needs_IEEE_arithmetic_so_compile_without_use_fast_math();
#endif

namespace orthobatch::detail {

/// Whether the compiler may assume that no NaN occurs, or reorder arithmetic. It is a template, so that only
/// the code that minds is refused.
template <class>
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
inline constexpr bool has_fast_math = true;
#else
inline constexpr bool has_fast_math = false;
#endif

/// nvcc's --use_fast_math defines no macro. Only its optimiser knows that subnormals are flushed.
ORTHOBATCH_INLINE void require_subnormals() {
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
  if (__nvvm_reflect("__CUDA_FTZ") != 0) orthobatch_needs_IEEE_arithmetic_so_compile_without_use_fast_math();
#endif
}

}  // namespace orthobatch::detail
