// From orthogonal columns to singular values, unit vectors and a status.
#pragma once

#include "orthobatch/core/scaling.hpp"
#include "orthobatch/jacobi/rotation.hpp"
#include "orthobatch/jacobi/settings.hpp"

namespace orthobatch::detail {

template <class Real>
struct ColumnResult {
  Real value;         ///< Still scaled. Negative for a padding column that V shows up, which sorts it last.
  Real left_factor;   ///< Makes the stored column of A a unit vector. Zero if it is frozen.
  Real right_factor;  ///< The same for V.
};

/// `boosted_squares` is the stored column's sum of squares after `column_boost`, and `right_squares` that of
/// its column of V. V's norm is the better measure of the weight, as it has seen the same rounding errors.
template <class Real>
ORTHOBATCH_INLINE ColumnResult<Real> finish_column(const ColumnState<Real>& state, const Real& boost,
                                                   const Real& boosted_squares, bool with_right,
                                                   const Real& right_squares) {
  const Real length = square_root(boosted_squares);
  const auto live = state.squared_norm > Real(0);
  const Real left_factor = select(live, boost / select(live, length, Real(1)), Real(0));
  const Real unboost = power_reciprocal(boost);
  if (!with_right) return {length * square_root(state.weight) * unboost, left_factor, Real(0)};
  const auto real_column = right_squares > Real(0);
  const Real right_factor = Real(1) / square_root(select(real_column, right_squares, Real(1)));
  return {select(real_column, length * right_factor * unboost, Real(-1)), left_factor, right_factor};
}

/// Whether column `other` is written before column `own`. Ties keep their order.
template <class Real>
ORTHOBATCH_INLINE MaskOf<Real> sorts_before(const Real& other_value, int other, const Real& own_value,
                                            int own) {
  return other < own ? other_value >= own_value : other_value > own_value;
}

/// How a matrix ended, and what that means for its outputs.
template <class Real>
class MatrixResult {
  using Float = FloatOf<Real>;
  using Mask = MaskOf<Real>;

 public:
  template <class Problem>
  ORTHOBATCH_INLINE MatrixResult(const Problem& problem, const MatrixScale<Real>& scale,
                                 const Mask& unsettled, const Real& largest_value)
      : finite_(scale.finite),
        unsettled_(unsettled),
        // Without a status to say so, an unfinished iterate would look like an answer.
        blank_(problem.reported ? !finite_ : !finite_ || unsettled_),
        poison_(select(blank_, Real(Limits<Float>::nan), Real(0))),
        unscale_(power_reciprocal(scale.factor)),
        shortened_(rounding_allowance<Float>(problem.shape.columns)),
        zero_bound_(largest_value * Real(problem.settings.zero_ratio)),
        overflow_(value(largest_value) > Real(Limits<Float>::largest)) {}

  /// A value that overflows by rounding error alone becomes the largest finite number.
  [[nodiscard]] ORTHOBATCH_INLINE Real value(const Real& scaled) const {
    const Real largest(Limits<Float>::largest);
    const Real plain = scaled * unscale_;
    return select(scaled * Real(shortened_) * unscale_ <= largest, smaller(plain, largest), plain) + poison_;
  }

  /// An entry of a unit vector. The addition also turns -0 into +0: identity rotations, whose number depends
  /// on the neighbours, may change the sign of a zero.
  template <class Number>
  [[nodiscard]] ORTHOBATCH_INLINE Number entry(const Number& stored, const Real& factor) const {
    return map_parts(stored,
                     [&](const Real& part) ORTHOBATCH_INLINE_LAMBDA { return part * factor + poison_; });
  }

  /// Whether a column's left vector has to come from the completion.
  [[nodiscard]] ORTHOBATCH_INLINE Mask rebuilds(const ColumnResult<Real>& column) const {
    return !blank_ && (column.left_factor <= Real(0) || column.value <= zero_bound_);
  }

  /// Whether all outputs are NaN.
  [[nodiscard]] ORTHOBATCH_INLINE bool blank(int matrix = 0) const { return element(blank_, matrix); }

  [[nodiscard]] ORTHOBATCH_INLINE Status status(int matrix = 0) const {
    if (!element(finite_, matrix)) return Status::NonFiniteInput;
    if (element(unsettled_, matrix)) return Status::NotConverged;
    return element(overflow_, matrix) ? Status::Overflow : Status::Ok;
  }

 private:
  Mask finite_;
  Mask unsettled_;
  Mask blank_;
  Real poison_;
  Real unscale_;
  Float shortened_;
  Real zero_bound_;
  Mask overflow_;
};

}  // namespace orthobatch::detail
