// Exact scaling by powers of two, which keeps squares of entries in range.
#pragma once

#include <cstdint>

#include "orthobatch/core/number.hpp"
#include "orthobatch/core/status.hpp"

namespace orthobatch::detail {

/// Folds an entry into the largest power of two seen so far. A NaN or Inf makes that infinite.
template <class Number>
ORTHOBATCH_INLINE RealOf<Number> larger_power(const RealOf<Number>& largest, const Number& entry) {
  const auto power = [](const RealOf<Number>& part) ORTHOBATCH_INLINE_LAMBDA { return power_floor(part); };
  return larger(largest, magnitude(map_parts(entry, power)));
}

/// How many powers of two a scaled matrix's squared Frobenius norm stays below overflow.
template <std::floating_point Float>
inline constexpr int headroom_bits = sizeof(Float) == 4 ? 30 : 100;

/// Where a matrix's largest entry is put: as high as the headroom allows. That leaves the most room for small
/// columns, whatever the largest one is.
template <std::floating_point Float>
ORTHOBATCH_INLINE Float scaling_target(int rows, int columns) {
  using Bits = typename Limits<Float>::Bits;
  constexpr int bias = Limits<Float>::exponent_bias;
  const float parts = 2 * static_cast<float>(rows) * static_cast<float>(columns);
  const int headroom = headroom_bits<Float> + static_cast<int>(cast_bits<std::uint32_t>(parts) >> 23U) - 126;
  return cast_bits<Float>(static_cast<Bits>((bias + 1 - headroom) / 2 - 1 + bias)
                          << Limits<Float>::mantissa_bits);
}

template <class Real>
struct MatrixScale {
  MaskOf<Real> finite;
  Real factor;

  /// A non-finite matrix becomes zero, so that it costs no sweeps and spoils no neighbour.
  template <class Number>
  [[nodiscard]] ORTHOBATCH_INLINE Number apply(const Number& entry) const {
    return map_parts(entry, [this](const Real& part)
                                ORTHOBATCH_INLINE_LAMBDA { return select(finite, part * factor, Real(0)); });
  }
};

/// `largest` is the `larger_power` of all entries.
template <class Real>
ORTHOBATCH_INLINE MatrixScale<Real> choose_scale(const Real& largest, FloatOf<Real> target) {
  using Float = FloatOf<Real>;
  const auto finite = largest < Real(Limits<Float>::infinity);
  // The factor must be representable. A matrix that small has no entry whose scaled square underflows.
  const Real bounded = larger(largest, Real(target * Limits<Float>::smallest_normal));
  return {finite, select(finite, power_reciprocal(bounded * Real(1 / target)), Real(1))};
}

/// The power of two that brings a column's largest entry to [1, 2), for a sum of squares that can't
/// underflow.
template <class Real>
ORTHOBATCH_INLINE Real column_boost(const Real& largest_magnitude) {
  return power_reciprocal(larger(largest_magnitude, Real(Limits<FloatOf<Real>>::smallest_normal)));
}

/// A result of this many steps is no overflow if it fits once multiplied by this.
template <std::floating_point Float>
ORTHOBATCH_INLINE Float rounding_allowance(int steps) {
  return 1 - static_cast<Float>(steps + 8) * Limits<Float>::epsilon;
}

template <class Real>
struct Unscaling {
  Real multiplier;
  MaskOf<Real> overflows;
};

/// Undoes `factor` on a column whose largest `magnitude` is `size`. A column that overflows only by the
/// rounding errors of `steps` is shrunk to fit.
template <class Real>
ORTHOBATCH_INLINE Unscaling<Real> unscaling(const Real& factor, const Real& size, int steps) {
  using Float = FloatOf<Real>;
  constexpr Float epsilon = Limits<Float>::epsilon;
  const Real room = Real(Limits<Float>::largest) * factor;
  const auto overflows = size * Real(rounding_allowance<Float>(steps)) > room;
  const Real shrink = room * quick_reciprocal(size) * Real(1 - 3 * epsilon);
  return {power_reciprocal(factor) * select(size > room && !overflows, shrink, Real(1)), overflows};
}

ORTHOBATCH_INLINE Status status_of(bool finite, bool overflows) {
  if (!finite) return Status::NonFiniteInput;
  return overflows ? Status::Overflow : Status::Ok;
}

}  // namespace orthobatch::detail
