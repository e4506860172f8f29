#pragma once

#include <cmath>

#include "orthobatch/core/number.hpp"

namespace orthobatch::detail {

/// A sum of products that carries its own rounding errors along, as if in twice the precision.
template <std::floating_point Real>
struct PreciseSum {
  Real sum = 0;
  Real error = 0;

  ORTHOBATCH_INLINE void add(Real a, Real b) {
    // A compiler may fuse a plain product into the additions below, which would spoil their errors.
    const Real product = std::fma(a, b, Real{0});
    const Real next = sum + product;
    const Real taken = next - sum;
    error += std::fma(a, b, -product) + ((sum - (next - taken)) + (product - taken));
    sum = next;
  }
};

/// `start` plus the sum of `left(i) right(i)`, by one thread.
template <class Number, class Left, class Right>
ORTHOBATCH_INLINE Number precise_sum(const Number& start, int count, const Left& left, const Right& right) {
  PreciseSum<RealOf<Number>> real{real_part(start)};
  if constexpr (RealNumber<Number>) {
    for (int i = 0; i < count; ++i) real.add(left(i), right(i));
    return real.sum + real.error;
  } else {
    PreciseSum<RealOf<Number>> imaginary{start.imaginary};
    for (int i = 0; i < count; ++i) {
      const Number a = left(i);
      const Number b = right(i);
      real.add(a.real, b.real);
      real.add(-a.imaginary, b.imaginary);
      imaginary.add(a.real, b.imaginary);
      imaginary.add(a.imaginary, b.real);
    }
    return {real.sum + real.error, imaginary.sum + imaginary.error};
  }
}

}  // namespace orthobatch::detail
