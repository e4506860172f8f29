#pragma once

#include <Kokkos_Core.hpp>

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define ORTHOBATCH_DEVICE_PASS
#endif

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define ORTHOBATCH_HAS_GPU
static_assert(KOKKOS_VERSION >= 40500, "Orthobatch needs Kokkos 4.5 or later on a GPU");
#endif

namespace orthobatch::detail {
#ifdef ORTHOBATCH_DEVICE_PASS
inline constexpr bool in_device_pass = true;
#else
inline constexpr bool in_device_pass = false;
#endif
}  // namespace orthobatch::detail

// An array stays in registers only if every function that sees it is inlined and every loop unrolled.
// Builds that are never timed define ORTHOBATCH_NO_UNROLL, and save the compiler that work.
#ifdef ORTHOBATCH_NO_UNROLL
#define ORTHOBATCH_INLINE KOKKOS_INLINE_FUNCTION
#define ORTHOBATCH_INLINE_LAMBDA
#else
#define ORTHOBATCH_INLINE KOKKOS_FORCEINLINE_FUNCTION
#define ORTHOBATCH_INLINE_LAMBDA __attribute__((always_inline))
#endif

#if defined(ORTHOBATCH_DEVICE_PASS)
#define ORTHOBATCH_UNROLL _Pragma("unroll")
#elif defined(__clang__) || defined(ORTHOBATCH_NO_UNROLL)
#define ORTHOBATCH_UNROLL  // Clang unrolls these loops by itself.
#else
#if defined(__NVCC__)
#pragma nv_diag_suppress 1675  // nvcc doesn't know the pragma, but hands it on to GCC.
#endif
#define ORTHOBATCH_UNROLL _Pragma("GCC unroll 16")
#endif

// For a loop of few turns and unknown length, which a GPU compiler would unroll at a loss.
#if defined(ORTHOBATCH_DEVICE_PASS)
#define ORTHOBATCH_KEEP_LOOP _Pragma("unroll 1")
#else
#define ORTHOBATCH_KEEP_LOOP
#endif

// For a long loop that waits on memory: four loads are then in flight.
#if defined(ORTHOBATCH_DEVICE_PASS)
#define ORTHOBATCH_UNROLL_FOUR _Pragma("unroll 4")
#else
#define ORTHOBATCH_UNROLL_FOUR
#endif
