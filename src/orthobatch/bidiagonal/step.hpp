// What both kernels of the bidiagonalisation do with a step's reflectors.
#pragma once

#include "orthobatch/core/bidiagonal_problem.hpp"
#include "orthobatch/householder/reflector.hpp"

namespace orthobatch::detail {

/// Where the largest entry has to be. An unnormalised reflector may be tiny, and its weights huge to match.
inline constexpr float reduction_target = 0x1p8F;

template <class Number>
struct RowEntry {
  Number value;   ///< A column's entry in the pivot's row, after the left reflector.
  Number weight;  ///< The multiple of the reflector's tail that the column gains.
};

/// `product` is that tail^H times the column.
template <class Number>
ORTHOBATCH_INLINE RowEntry<Number> reflect_head(const Reflector<Number>& left, const Number& head,
                                                const Number& product) {
  const Number change = -conjugate(left.tau) * add_product(head, conjugate(left.inverse), product);
  return {head + change, change * left.inverse};
}

template <SupportedScalar Scalar, class Number>
ORTHOBATCH_INLINE void report_left(const Bidiagonalisation<Scalar>& results, std::int64_t matrix, int step,
                                   const Reflector<Number>& left, bool last) {
  results.diagonal[matrix](step, 0) = left.beta;
  results.left_taus[matrix](step, 0) =
      to_scalar<Scalar>(select(results.conjugates_left, conjugate(left.tau), left.tau));
  // The last row has no reflector, so this is zero or NaN.
  if (last) results.right_taus[matrix](step, 0) = to_scalar<Scalar>(left.tau + -left.tau);
}

template <SupportedScalar Scalar, class Number>
ORTHOBATCH_INLINE void report_right(const Bidiagonalisation<Scalar>& results, std::int64_t matrix, int step,
                                    const Reflector<Number>& right) {
  results.off_diagonal[matrix](step, 0) = right.beta;
  results.right_taus[matrix](step, 0) =
      to_scalar<Scalar>(select(results.conjugates_right, conjugate(right.tau), right.tau));
}

}  // namespace orthobatch::detail
