// The secular equation 1 + sum z_i^2 / (p_i - x) = 0, whose roots are the eigenvalues of diag(p) + z z^T.
// For singular values, p and x are squares that are never formed: only their differences are.
#pragma once

#include "orthobatch/bidiagonal/diagonals.hpp"

namespace orthobatch::detail {

template <std::floating_point Real>
struct alignas(2 * sizeof(Real)) Pole {
  Real value;
  Real weight;
};

/// Held as an offset from the nearest pole, so that its distance from every pole has relative accuracy.
template <std::floating_point Real>
struct alignas(2 * sizeof(Real)) Root {
  Real origin;
  Real offset;
};

/// p - x.
template <Form form, class Real>
ORTHOBATCH_INLINE Real distance(Real pole, const Root<Real>& root) {
  if constexpr (form == Form::Tridiagonal) return (pole - root.origin) - root.offset;
  return (pole - root.origin) * (pole + root.origin) - root.offset;
}

template <Form form, class Real>
ORTHOBATCH_INLINE Real value_of(const Root<Real>& root) {
  if constexpr (form == Form::Tridiagonal) return root.origin + root.offset;
  return square_root(root.origin * root.origin + root.offset);
}

/// Its poles ascend strictly, and no weight is negligible.
template <Form form, std::floating_point Real>
struct SecularEquation {
  const Pole<Real>* poles;
  int count;

  /// Finds the root after pole `index`. Returns false if the cap comes first.
  ORTHOBATCH_INLINE bool solve(int index, int most_iterations, Root<Real>& root) const {
    constexpr Real epsilon = Limits<Real>::epsilon;
    constexpr Real close =
        static_cast<Real>(sizeof(Real) == 4 ? 0x1p-13 : 0x1p-27);  // sqrt(eps) / 2 or less.
    const bool last = index == count - 1;
    Real squares = 0;
    for (int i = 0; last && i < count; ++i) squares += poles[i].weight * poles[i].weight;
    root = {poles[index].value, squares};
    if (count == 1) return true;

    // The unknown is the offset's size. Times the offset's sign, the function rises with it from -Inf.
    const int split = last ? index : index + 1;
    const Real width = distance<form>(poles[split].value, Root<Real>{poles[split - 1].value, 0});
    Real size = last ? squares : width / 2;
    Real low = 0;
    Real high = 2 * size;
    Real sign = 1;
    Real weight = poles[index].weight;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      root.offset = sign * size;
      const Terms below = sum_terms(0, split, 1, root);
      const Terms above = sum_terms(count - 1, count - split, -1, root);
      if (iteration == 0 && !last && 1 + below.value + above.value < 0) {
        sign = -1;
        weight = poles[split].weight;
        root = {poles[split].value, -size};
      }
      const Real value = sign * (1 + below.value + above.value);
      const Real slope = size * (below.slope + above.slope);
      // No pole is nearer than the origin, so Newton's step leaves the square of its own relative size.
      if (absolute(value) <= close * slope) {
        root.offset -= root.offset * value * quick_reciprocal(slope);
        return true;
      }
      (value < 0 ? low : high) = size;
      const Real noise = 3 * epsilon * (1 + absolute(below.value) + absolute(above.value));
      if (absolute(value) <= noise || high - low <= 2 * epsilon * high) return true;

      // The model keeps the origin's own term, and has one more pole where it best stands for all others.
      const Real near = weight * weight * quick_reciprocal(size);
      const Real far = larger(slope - near, epsilon * slope);
      const Real ratio = (size * (below.bend + above.bend) + near) * quick_reciprocal(far);
      const Real next = size * model_root(value, near, far, smaller(larger(ratio, epsilon - 1), Real{1}));
      const bool trusted = next > low && next < high && (iteration < 6 || iteration % 2 == 0);
      size = trusted ? next : low > 0 ? quick_square_root(low) * quick_square_root(high) : high / 16;
    }
    return false;
  }

  /// The weight for which the computed roots are exact, after Gu and Eisenstat. It makes their vectors
  /// orthogonal. Every ratio lies between 0 and 1.
  [[nodiscard]] ORTHOBATCH_INLINE Real fitted_weight(int index, const Root<Real>* roots) const {
    const Pole<Real> own = poles[index];
    Real square = -distance<form>(own.value, roots[count - 1]);
    ORTHOBATCH_UNROLL_FOUR
    for (int i = 0; i < count - 1; ++i) {
      const Root<Real> other{poles[i < index ? i : i + 1].value, 0};
      square *= distance<form>(own.value, roots[i]) * quick_reciprocal(distance<form>(own.value, other));
    }
    return copy_sign(square_root(square), own.weight);
  }

 private:
  struct Terms {
    Real value;
    Real slope;
    Real bend;  ///< Half the second derivative, times the offset.
  };

  /// From the farthest pole inwards, so that the small terms come first.
  [[nodiscard]] ORTHOBATCH_INLINE Terms sum_terms(int first, int terms, int step,
                                                  const Root<Real>& root) const {
    Terms sums{0, 0, 0};
    ORTHOBATCH_UNROLL_FOUR
    for (int i = 0; i < terms; ++i) {
      const Pole<Real> pole = poles[first + i * step];
      const Real inverse = quick_reciprocal(distance<form>(pole.value, root));
      const Real entry = pole.weight * inverse;
      const Real slope = entry * entry;
      sums = {sums.value + pole.weight * entry, sums.slope + slope,
              sums.bend + slope * (root.offset * inverse)};
    }
    return sums;
  }

  /// The root t of value + near (t - 1) / t + far (t - 1) / (1 - ratio (t - 1)), which has the true
  /// function's value and first two derivatives at t = 1.
  static ORTHOBATCH_INLINE Real model_root(Real value, Real near, Real far, Real ratio) {
    const Real reach = 1 + ratio;
    const Real scale = power_reciprocal(absolute(value) + near + far);
    const Real quadratic = (far - ratio * (value + near)) * scale;
    const Real linear = ((value + near) * reach + near * ratio - far) * scale;
    const Real constant = near * reach * scale;
    const Real root = quick_square_root(linear * linear + 4 * quadratic * constant);
    return linear > 0 ? 2 * constant * quick_reciprocal(linear + root)
                      : (root - linear) * quick_reciprocal(2 * quadratic);
  }
};

}  // namespace orthobatch::detail
