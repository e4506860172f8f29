// The Jacobi rotation of two columns, in scaled form: a stored column stands for sqrt(weight) times itself.
// The cosine goes into the weights, so a row costs two multiply-adds and not four operations.
#pragma once

#include "orthobatch/core/number.hpp"

namespace orthobatch::detail {

template <class Real>
struct ColumnState {
  Real squared_norm;  ///< Of the true column: measured before a sweep, and estimated within it. Zero freezes it.
  Real weight;

  /// `squares` is the stored column's sum of squares. The margin keeps the estimate above the truth even after
  /// cancellation; one far below it would let a large column be mixed into a small one, and drown it.
  /// Squares too close to the subnormal range to be summed accurately freeze the column.
  [[nodiscard]] ORTHOBATCH_INLINE Real measured(const Real& squares, FloatOf<Real> margin) const {
    const Real estimate = squares * weight * Real(margin);
    return select(estimate < Real(64 * Limits<FloatOf<Real>>::smallest_normal), Real(0), estimate);
  }
};

template <class Number>
struct Rotation {
  Number into_first;
  Number into_second;

  ORTHOBATCH_INLINE void apply(Number& first, Number& second) const {
    const Number rotated = add_product(first, into_first, second);
    second = add_product(second, into_second, first);
    first = rotated;
  }
};

/// Decides the rotations of one sweep, and whether another sweep is needed.
template <class Real>
class SweepControl {
  using Float = FloatOf<Real>;
  using Mask = MaskOf<Real>;

 public:
  /// A matrix that is not `active` gets identity rotations, which keep its bits.
  template <class Settings>
  ORTHOBATCH_INLINE SweepControl(const Settings& settings, const Mask& active)
      : sensitivity_(select(active, Real(settings.inverse_squared_tolerance), Real(0))),
        squared_tolerance_in_epsilons_(settings.squared_tolerance_in_epsilons) {}

  /// Returns the rotation that makes two columns orthogonal and advances their states. `product` is
  /// first^H second over the stored columns.
  template <class Number>
  ORTHOBATCH_INLINE Rotation<Number> rotate(const Number& product, ColumnState<Real>& first,
                                            ColumnState<Real>& second) {
    const Real low = smaller(first.squared_norm, second.squared_norm);
    const Real high = larger(first.squared_norm, second.squared_norm);
    const Real weights = first.weight * second.weight;

    // Squared norms span the whole exponent range, so no two of them may be multiplied. The product joins
    // the scale because a stored one can exceed both norms.
    const Real scale = power_reciprocal(high + magnitude(product));
    const Number scaled = product * scale;
    const Real excess = real_product(scaled * (weights * sensitivity_), product);  // low cosine^2 / tol^2
    const Mask needed = excess > low && low > Real(0);

    // tangent = g / (d + sign(d) hypot(d, g)), for the true product g and half the norms' difference d.
    const Real half_gap = (second.squared_norm - first.squared_norm) * scale * Real(0.5);
    const Real coupling = real_product(scaled, scaled) * weights;
    const Real root = quick_square_root(half_gap * half_gap + Real(tiny) + coupling);
    const Real denominator = half_gap + copy_sign(root, half_gap);
    const Real inverse = select(needed, quick_reciprocal(denominator * root), Real(0));
    const Number quotient = scaled * (root * inverse);
    const Number toward_first = quotient * second.weight;

    // A rotation that changes each column by less than sqrt(eps) of its norm disturbs the other pairs by
    // less than eps. A sweep of such rotations is the last, and none is spent on checking.
    unsettled_ = unsettled_ ||
                 (needed && excess * Real(squared_tolerance_in_epsilons_) > low * denominator * denominator);

    const Rotation<Number> rotation{-conjugate(toward_first), quotient * first.weight};
    const Real transfer = real_product(toward_first, product) * first.weight;
    const Real squared_sine = coupling * absolute(inverse) * Real(0.5);
    advance(first, -transfer, squared_sine);
    advance(second, transfer, squared_sine);
    return rotation;
  }

  [[nodiscard]] ORTHOBATCH_INLINE Mask unsettled() const { return unsettled_; }

 private:
  /// Keeps the root of a pair with nothing to do away from zero.
  static constexpr Float tiny = 64 * Limits<Float>::smallest_normal;

  static ORTHOBATCH_INLINE void advance(ColumnState<Real>& state, const Real& gain, const Real& squared_sine) {
    state.squared_norm = absolute(state.squared_norm + gain);  // Only rounding error can make it negative.
    state.weight = state.weight - state.weight * squared_sine;
  }

  Real sensitivity_;
  Float squared_tolerance_in_epsilons_;
  Mask unsettled_{};
};

/// Each rotation may halve a weight, and the stored column grows to match. The scaling target leaves room for
/// weights down to this, and a few rotations more.
inline constexpr float least_weight = 0x1p-20F;

/// Lifts a weight that is too low. Returns the power of two by which its stored column must be multiplied.
template <class Real>
ORTHOBATCH_INLINE Real lift_weight(ColumnState<Real>& state) {
  const Real factor = select(state.weight < Real(least_weight), Real(0x1p-10F), Real(1));
  state.weight = state.weight * power_reciprocal(factor * factor);
  return factor;
}

}  // namespace orthobatch::detail
