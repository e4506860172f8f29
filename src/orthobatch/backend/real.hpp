// Operations on float and double. pack.hpp has the same set for SIMD packs.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

/// std::numeric_limits as constants, which device code may read.
template <std::floating_point Float>
struct Limits {
  using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
  static constexpr Float epsilon = std::numeric_limits<Float>::epsilon();
  static constexpr Float smallest_normal = std::numeric_limits<Float>::min();
  static constexpr Float largest = std::numeric_limits<Float>::max();
  static constexpr Float infinity = std::numeric_limits<Float>::infinity();
  static constexpr Float nan = std::numeric_limits<Float>::quiet_NaN();
  static constexpr int mantissa_bits = std::numeric_limits<Float>::digits - 1;
  static constexpr int exponent_bias = std::numeric_limits<Float>::max_exponent - 1;
  static constexpr Bits exponent_mask = Bits{2 * exponent_bias + 1} << mantissa_bits;
  static constexpr Bits doubled_bias = Bits{2 * exponent_bias} << mantissa_bits;
  static constexpr Bits sign_mask = Bits{1} << (8 * sizeof(Float) - 1);
};

template <class To, class From>
ORTHOBATCH_INLINE To cast_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

ORTHOBATCH_INLINE bool any(bool mask) { return mask; }

template <std::floating_point Float>
ORTHOBATCH_INLINE Float select(bool mask, Float if_set, Float otherwise) {
  return mask ? if_set : otherwise;
}

/// The result is unspecified for a NaN, as is that of `larger`.
template <std::floating_point Float>
ORTHOBATCH_INLINE Float smaller(Float a, Float b) {
#ifdef ORTHOBATCH_DEVICE_PASS
  if constexpr (std::same_as<Float, float>) return fminf(a, b);
#endif
  return a < b ? a : b;
}

template <std::floating_point Float>
ORTHOBATCH_INLINE Float larger(Float a, Float b) {
#ifdef ORTHOBATCH_DEVICE_PASS
  if constexpr (std::same_as<Float, float>) return fmaxf(a, b);
#endif
  return a > b ? a : b;
}

template <std::floating_point Float>
ORTHOBATCH_INLINE Float absolute(Float x) {
  return std::fabs(x);
}

template <std::floating_point Float>
ORTHOBATCH_INLINE Float copy_sign(Float size, Float sign) {
  return std::copysign(size, sign);
}

template <std::floating_point Float>
ORTHOBATCH_INLINE Float square_root(Float x) {
  return std::sqrt(x);
}

/// The largest power of two not above |x|; zero for a subnormal; infinity for Inf and NaN alike.
template <std::floating_point Float>
ORTHOBATCH_INLINE Float power_floor(Float x) {
  return cast_bits<Float>(cast_bits<typename Limits<Float>::Bits>(x) & Limits<Float>::exponent_mask);
}

/// 1 / power_floor(x) for x below the top binade; the largest power of two for zero and subnormals.
template <std::floating_point Float>
ORTHOBATCH_INLINE Float power_reciprocal(Float x) {
  const auto exponent = cast_bits<typename Limits<Float>::Bits>(x) & Limits<Float>::exponent_mask;
  return cast_bits<Float>(Limits<Float>::doubled_bias - exponent);
}

/// Within 2 ulp, for x and 1 / x normal. Saves the special cases of a GPU's IEEE division.
template <std::floating_point Float>
ORTHOBATCH_INLINE Float quick_reciprocal(Float x) {
#ifdef __CUDA_ARCH__
  Float estimate;
  if constexpr (std::same_as<Float, float>) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return estimate;
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
    const Float error = fma(-x, estimate, 1.0);  // About 2^-20, so one cubic step is enough.
    return fma(estimate, fma(error, error, error), estimate);
  }
#else
  return 1 / x;
#endif
}

/// Within 2 ulp, for x positive and normal.
template <std::floating_point Float>
ORTHOBATCH_INLINE Float quick_square_root(Float x) {
#ifdef __CUDA_ARCH__
  Float estimate;
  if constexpr (std::same_as<Float, float>) {
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return estimate;
  } else {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
    const Float root = x * estimate;
    const Float error = fma(-root, estimate, 1.0);
    return fma(root * error, fma(error, 0.375, 0.5), root);
  }
#else
  return std::sqrt(x);
#endif
}

/// The upper half of the 64-bit product.
ORTHOBATCH_INLINE std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
#ifdef ORTHOBATCH_DEVICE_PASS
  return __umulhi(a, b);
#else
  return static_cast<std::uint32_t>((std::uint64_t{a} * b) >> 32U);
#endif
}

/// What a kernel's real type is made of: a plain real holds one matrix's value, a pack several.
template <class Real>
struct RealTraits {
  using Float = Real;
  using Mask = bool;
  static constexpr int width = 1;
};

template <class Value>
requires std::is_arithmetic_v<Value> ORTHOBATCH_INLINE Value element(Value x, int /*matrix*/) { return x; }

template <std::floating_point Float>
ORTHOBATCH_INLINE void set_element(Float& x, int /*matrix*/, Float value) {
  x = value;
}

}  // namespace orthobatch::detail
