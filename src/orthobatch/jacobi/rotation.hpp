// The Jacobi rotation of two columns, in scaled form: a stored column stands for sqrt(weight) times itself.
// The cosine goes into the weights, so a row costs two multiply-adds and not four operations.
#pragma once

#include "orthobatch/backend/rough.hpp"
#include "orthobatch/core/scaling.hpp"

namespace orthobatch::detail {

template <class Real>
struct ColumnState {
  Real squared_norm;  ///< Of the true column: measured before a sweep, and estimated within it. Zero freezes
                      ///< it.
  Real weight;

  /// `squares` is the stored column's sum of squares. The margin keeps the estimate above the truth even
  /// after cancellation; one far below it would let a large column be mixed into a small one, and drown it.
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
  /// A matrix that is not `active` gets identity rotations, which keep its bits. So does a pair whose
  /// squared norms are both below `deferred_level`.
  template <class Settings>
  ORTHOBATCH_INLINE SweepControl(const Settings& settings, const Mask& active, const Real& deferred_level)
      : sensitivity_(select(active, Real(settings.inverse_squared_tolerance), Real(0))),
        settling_ratio_(settings.settling_ratio),
        deferred_level_(deferred_level),
        unsettled_(deferred_level > Real(0)) {}

  /// Returns the rotation that makes two columns orthogonal and advances their states. `product` is
  /// first^H second over the stored columns.
  template <class Number>
  ORTHOBATCH_INLINE Rotation<Number> rotate(const Number& product, ColumnState<Real>& first,
                                            ColumnState<Real>& second) {
    // Squared norms span the whole exponent range, so no two of them may be multiplied: everything is taken
    // relative to the larger. Only what follows `product` is on the critical path.
    using Size = Rough<Real>;
    const Size low = Size(first.squared_norm).smaller_of(Size(second.squared_norm));
    const Size high = Size(first.squared_norm).larger_of(Size(second.squared_norm));
    const Real scale =
        select(low > Size(0) && high > deferred_level_, power_reciprocal(high.value()), Real(0));
    const Real half_gap = (second.squared_norm - first.squared_norm) * scale * Real(0.5);
    const Number scaled = product * scale;
    const Number for_first = scaled * second.weight;
    const Number for_second = scaled * first.weight;

    // The relative test: this is low cosine^2 / tolerance^2, in an order that can't underflow.
    const Real excess = real_product(for_first * (first.weight * sensitivity_), product);
    const Mask needed = Size(excess) > low;

    // tangent = sign(d) g / (|d| + hypot(d, g)), for the true product g and half the norms' difference d.
    // One reciprocal serves it and the sine.
    const Real coupling = real_product(for_first, for_second);
    const Real squared_root = half_gap * half_gap + Real(tiny) + coupling;
    const Real root = quick_square_root(squared_root);
    const Real inverse = quick_reciprocal(absolute(half_gap) * root + squared_root);
    const Real quotient = select(needed, copy_sign(root, half_gap), Real(0)) * inverse;

    // A rotation that changes each column by less than sqrt(eps) of its norm disturbs the other pairs by
    // less than eps. A sweep of such rotations is the last, and none is spent on checking.
    unsettled_ =
        unsettled_ || (needed && Size(excess * Real(settling_ratio_)) > Size(low.value() * squared_root));

    const Real transfer = real_product(for_first, product) * first.weight;
    const Real squared_sine = select(needed, coupling * Real(0.5), Real(0)) * inverse;
    // A norm that rounding makes negative rests until the next sweep, and asks for one.
    first = {first.squared_norm - transfer * quotient, first.weight - first.weight * squared_sine};
    second = {second.squared_norm + transfer * quotient, second.weight - second.weight * squared_sine};
    return {-conjugate(for_first) * quotient, for_second * quotient};
  }

  [[nodiscard]] ORTHOBATCH_INLINE Mask unsettled() const { return unsettled_; }

 private:
  /// Keeps the root of a pair with nothing to do away from zero.
  static constexpr Float tiny = 64 * Limits<Float>::smallest_normal;

  Real sensitivity_;
  Float settling_ratio_;
  Rough<Real> deferred_level_;
  Mask unsettled_;
};

/// Each rotation may halve a weight, and the stored column grows to match. The scaling target leaves room for
/// weights down to this, and `rounds_between_lifts` rotations more.
inline constexpr float least_weight = 0x1p-10F;
template <std::floating_point Float>
inline constexpr int rounds_between_lifts = headroom_bits<Float> - 11;

/// Lifts a weight that is too low to [1/4, 1]. Returns the power of two by which its stored column must be
/// multiplied.
template <class Real>
ORTHOBATCH_INLINE Real lift_weight(ColumnState<Real>& state) {
  const Real factor = select(state.weight < Real(least_weight),
                             Real(2) * power_floor(quick_square_root(state.weight)), Real(1));
  state.weight = state.weight * power_reciprocal(factor * factor);
  return factor;
}

}  // namespace orthobatch::detail
