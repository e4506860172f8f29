// When a column is frozen. Surplus columns of an exactly rank-deficient matrix shrink by eps in every sweep
// and never pass the relative test, so they have to be recognised as rounding error.
//
// With c_j the starting column norms, c the smallest non-zero one, and r_i = max_j |a_ij| / c_j, a column has
// collapsed once every |a_ij| <= 4 eps r_i c. Leaving out r_i ruins row-graded input, and using the column's
// own c_j ruins a graded bidiagonal.
#pragma once

#include "orthobatch/core/number.hpp"

namespace orthobatch::detail {

/// 1 / c_j, or zero for a frozen column.
template <class Real>
ORTHOBATCH_INLINE Real inverse_norm(const Real& squared_norm) {
  const auto live = squared_norm > Real(0);
  return select(live, quick_reciprocal(quick_square_root(select(live, squared_norm, Real(1)))), Real(0));
}

/// c, or 1 for a zero matrix, from the largest `inverse_norm`.
template <class Real>
ORTHOBATCH_INLINE Real smallest_norm(const Real& largest_inverse) {
  return quick_reciprocal(select(largest_inverse > Real(0), largest_inverse, Real(1)));
}

template <class Real>
class CollapseRule {
 public:
  CollapseRule() = default;
  ORTHOBATCH_INLINE CollapseRule(const Real& smallest_norm, int columns) {
    using Float = FloatOf<Real>;
    noise_ = Real(4 * Limits<Float>::epsilon) * smallest_norm;
    // The r_i^2 sum to at most `columns`, and a complex entry's square is at most twice its magnitude's.
    suspect_norm_ = noise_ * noise_ * Real(static_cast<Float>(2 * columns));
  }

  /// False if the norm alone shows that a column has not collapsed, or is frozen already.
  [[nodiscard]] ORTHOBATCH_INLINE MaskOf<Real> suspects(const Real& squared_norm) const {
    return squared_norm <= suspect_norm_ && squared_norm > Real(0);
  }

  /// What r_i is multiplied by to give the bound on a stored column of this weight.
  [[nodiscard]] ORTHOBATCH_INLINE Real stored_noise(const Real& weight) const {
    return noise_ * quick_reciprocal(quick_square_root(weight));
  }

 private:
  Real noise_;
  Real suspect_norm_;
};

/// Positive if an entry stands above the noise of its row. A column has collapsed if none does.
template <class Number, class Real>
ORTHOBATCH_INLINE Real above_noise(const Number& entry, const Real& row_size, const Real& stored_noise) {
  return magnitude(entry) - row_size * stored_noise;
}

}  // namespace orthobatch::detail
