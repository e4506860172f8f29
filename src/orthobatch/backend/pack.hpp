// A real number of several matrices, or of several rows of one, in one SIMD register of a CPU.
#pragma once

#include <utility>

#include "orthobatch/backend/real.hpp"

namespace orthobatch::detail {

#if defined(__AVX512F__)
inline constexpr int pack_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int pack_bytes = 32;
#else
inline constexpr int pack_bytes = 16;
#endif

#ifdef ORTHOBATCH_DEVICE_PASS

// A GPU compiler also reads the host's kernels, and refuses vector types in them. It emits no code for them.
template <std::floating_point Float>
using Pack = Float;

#else

#define ORTHOBATCH_PACK_INLINE inline __attribute__((always_inline))

template <std::floating_point Float>
struct NativeVectors;

template <>
struct NativeVectors<float> {
  using Values = float __attribute__((vector_size(pack_bytes)));
  using Bits = std::int32_t __attribute__((vector_size(pack_bytes)));
};

template <>
struct NativeVectors<double> {
  using Values = double __attribute__((vector_size(pack_bytes)));
  using Bits = std::int64_t __attribute__((vector_size(pack_bytes)));
};

/// One truth value for each matrix of a pack.
template <std::floating_point Float>
struct PackMask {
  typename NativeVectors<Float>::Bits bits{};

  friend ORTHOBATCH_PACK_INLINE PackMask operator&&(PackMask a, PackMask b) { return {a.bits & b.bits}; }
  friend ORTHOBATCH_PACK_INLINE PackMask operator||(PackMask a, PackMask b) { return {a.bits | b.bits}; }
  friend ORTHOBATCH_PACK_INLINE PackMask operator!(PackMask a) { return {~a.bits}; }
  friend ORTHOBATCH_PACK_INLINE bool element(PackMask a, int matrix) { return a.bits[matrix] != 0; }
  friend ORTHOBATCH_PACK_INLINE bool any(PackMask a) {
    typename Limits<Float>::Bits merged = 0;
    for (std::size_t i = 0; i < pack_bytes / sizeof(Float); ++i) merged |= a.bits[i];
    return merged != 0;
  }
};

template <std::floating_point Float>
class Pack {
  using Values = typename NativeVectors<Float>::Values;
  using Bits = typename NativeVectors<Float>::Bits;
  using Word = std::make_signed_t<typename Limits<Float>::Bits>;
  using Mask = PackMask<Float>;
  static constexpr Word exponent_mask = Limits<Float>::exponent_mask;
  static constexpr Word doubled_bias = Limits<Float>::doubled_bias;
  static constexpr Word size_mask = ~Limits<Float>::sign_mask;

  Values values_;

  ORTHOBATCH_PACK_INLINE explicit Pack(Values values) : values_(values) {}
  ORTHOBATCH_PACK_INLINE explicit Pack(Bits bits) : values_(cast_bits<Values>(bits)) {}
  [[nodiscard]] ORTHOBATCH_PACK_INLINE Bits bits() const { return cast_bits<Bits>(values_); }
  template <int Distance, int... Index>
  [[nodiscard]] ORTHOBATCH_PACK_INLINE Pack exchanged(std::integer_sequence<int, Index...>) const {
    return Pack(Values{values_[Index ^ Distance]...});
  }

 public:
  static constexpr int width = pack_bytes / sizeof(Float);

  Pack() = default;
  /// Implicit, so that a constant reads the same in scalar and in packed code.
  ORTHOBATCH_PACK_INLINE Pack(Float value) : values_(value - Values{}) {}

  friend ORTHOBATCH_PACK_INLINE Pack operator+(Pack a, Pack b) { return Pack(a.values_ + b.values_); }
  friend ORTHOBATCH_PACK_INLINE Pack operator-(Pack a, Pack b) { return Pack(a.values_ - b.values_); }
  friend ORTHOBATCH_PACK_INLINE Pack operator*(Pack a, Pack b) { return Pack(a.values_ * b.values_); }
  friend ORTHOBATCH_PACK_INLINE Pack operator/(Pack a, Pack b) { return Pack(a.values_ / b.values_); }
  friend ORTHOBATCH_PACK_INLINE Pack operator-(Pack a) { return Pack(-a.values_); }
  friend ORTHOBATCH_PACK_INLINE Mask operator<(Pack a, Pack b) { return {a.values_ < b.values_}; }
  friend ORTHOBATCH_PACK_INLINE Mask operator>(Pack a, Pack b) { return b < a; }
  friend ORTHOBATCH_PACK_INLINE Mask operator<=(Pack a, Pack b) { return {a.values_ <= b.values_}; }
  friend ORTHOBATCH_PACK_INLINE Mask operator>=(Pack a, Pack b) { return b <= a; }

  friend ORTHOBATCH_PACK_INLINE Pack select(Mask mask, Pack if_set, Pack otherwise) {
    return Pack(mask.bits ? if_set.values_ : otherwise.values_);
  }
  friend ORTHOBATCH_PACK_INLINE Pack smaller(Pack a, Pack b) { return select(a < b, a, b); }
  friend ORTHOBATCH_PACK_INLINE Pack larger(Pack a, Pack b) { return select(a > b, a, b); }
  friend ORTHOBATCH_PACK_INLINE Pack absolute(Pack x) { return Pack(x.bits() & size_mask); }
  friend ORTHOBATCH_PACK_INLINE Pack copy_sign(Pack size, Pack sign) {
    return Pack((size.bits() & size_mask) | (sign.bits() & ~size_mask));
  }
  friend ORTHOBATCH_PACK_INLINE Pack power_floor(Pack x) { return Pack(x.bits() & exponent_mask); }
  friend ORTHOBATCH_PACK_INLINE Pack power_reciprocal(Pack x) {
    return Pack(doubled_bias - (x.bits() & exponent_mask));
  }
  /// One instruction under -fno-math-errno.
  friend ORTHOBATCH_PACK_INLINE Pack square_root(Pack x) {
    Values roots{};
    for (int i = 0; i < width; ++i) roots[i] = std::sqrt(x.values_[i]);
    return Pack(roots);
  }
  friend ORTHOBATCH_PACK_INLINE Pack quick_square_root(Pack x) { return square_root(x); }
  friend ORTHOBATCH_PACK_INLINE Pack quick_reciprocal(Pack x) { return Pack(Float{1}) / x; }

  /// Combines the elements that are a multiple of `spacing` apart, and puts the result in each.
  template <int Distance = width / 2, class Combine>
  [[nodiscard]] ORTHOBATCH_PACK_INLINE Pack folded(const Combine& combine, int spacing = 1) const {
    if (Distance < spacing) return *this;
    const Pack pairs = combine(*this, exchanged<Distance>(std::make_integer_sequence<int, width>{}));
    if constexpr (Distance > 1) {
      return pairs.template folded<Distance / 2>(combine, spacing);
    } else {
      return pairs;
    }
  }
  /// With each element and its neighbour exchanged.
  [[nodiscard]] ORTHOBATCH_PACK_INLINE Pack swapped() const {
    return exchanged<1>(std::make_integer_sequence<int, width>{});
  }
  /// -1, 1, -1 and so on.
  static ORTHOBATCH_PACK_INLINE Pack alternating() {
    Values values{};
    for (int i = 0; i < width; ++i) values[i] = i % 2 == 0 ? -1 : 1;
    return Pack(values);
  }
  /// 0, 1, 2 and so on.
  static ORTHOBATCH_PACK_INLINE Pack indices() {
    Values values{};
    for (int i = 0; i < width; ++i) values[i] = static_cast<Float>(i);
    return Pack(values);
  }

  friend ORTHOBATCH_PACK_INLINE Float element(const Pack& x, int matrix) { return x.values_[matrix]; }
  friend ORTHOBATCH_PACK_INLINE void set_element(Pack& x, int matrix, Float value) {
    // Assigning to a subscript would load and store the whole vector.
    __builtin_memcpy(reinterpret_cast<Float*>(&x.values_) + matrix, &value, sizeof(Float));
  }
};

template <std::floating_point Element>
struct RealTraits<Pack<Element> > {
  using Float = Element;
  using Mask = PackMask<Element>;
  static constexpr int width = Pack<Element>::width;
};

#endif

}  // namespace orthobatch::detail
