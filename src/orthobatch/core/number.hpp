// The numbers that kernels compute with: a real, or a pair of reals, where a real may be a SIMD pack.
// Kokkos::complex can't hold packs, so it appears only in memory that users see.
#pragma once

#include "orthobatch/backend/real.hpp"
#include "orthobatch/core/scalars.hpp"

namespace orthobatch::detail {

template <class Real>
struct Complex {
  Real real;
  Real imaginary;
};

template <class Real>
struct RealPart<Complex<Real>> {
  using Type = Real;
};

template <class Number>
concept RealNumber = std::same_as<Number, RealOf<Number>>;

template <SupportedScalar Scalar, class Real = RealOf<Scalar>>
using NumberOf = std::conditional_t<ComplexScalar<Scalar>, Complex<Real>, Real>;

template <class Real>
using FloatOf = typename RealTraits<Real>::Float;

template <class Real>
using MaskOf = typename RealTraits<Real>::Mask;

template <class Number>
ORTHOBATCH_INLINE Number from_real(const RealOf<Number>& value) {
  if constexpr (RealNumber<Number>) {
    return value;
  } else {
    return {value, FloatOf<RealOf<Number>>{0}};
  }
}

/// Applies a function of reals to each part of a number.
template <class Number, class Function>
ORTHOBATCH_INLINE Number map_parts(const Number& x, const Function& function) {
  if constexpr (RealNumber<Number>) {
    return function(x);
  } else {
    return {function(x.real), function(x.imaginary)};
  }
}

template <class Real>
ORTHOBATCH_INLINE Complex<Real> operator+(const Complex<Real>& a, const Complex<Real>& b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}

template <class Real>
ORTHOBATCH_INLINE Complex<Real> operator-(const Complex<Real>& x) {
  return {-x.real, -x.imaginary};
}

template <class Real>
ORTHOBATCH_INLINE Complex<Real> operator*(const Complex<Real>& x, const Real& factor) {
  return {x.real * factor, x.imaginary * factor};
}

template <class Number>
ORTHOBATCH_INLINE Number conjugate(const Number& x) {
  if constexpr (RealNumber<Number>) {
    return x;
  } else {
    return {x.real, -x.imaginary};
  }
}

/// sum + a b, ordered so that every product fuses with an addition.
template <class Number>
ORTHOBATCH_INLINE Number add_product(const Number& sum, const Number& a, const Number& b) {
  if constexpr (RealNumber<Number>) {
    return sum + a * b;
  } else {
    return {sum.real + a.real * b.real - a.imaginary * b.imaginary,
            sum.imaginary + a.real * b.imaginary + a.imaginary * b.real};
  }
}

template <class Real>
ORTHOBATCH_INLINE Complex<Real> operator*(const Complex<Real>& a, const Complex<Real>& b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

template <class Real>
ORTHOBATCH_INLINE Complex<Real> select(const MaskOf<Real>& mask, const Complex<Real>& if_set,
                                       const Complex<Real>& otherwise) {
  return {select(mask, if_set.real, otherwise.real), select(mask, if_set.imaginary, otherwise.imaginary)};
}

template <class Number>
ORTHOBATCH_INLINE RealOf<Number> real_part(const Number& x) {
  if constexpr (RealNumber<Number>) {
    return x;
  } else {
    return x.real;
  }
}

template <class Number>
ORTHOBATCH_INLINE Number with_real_part(const Number& x, const RealOf<Number>& real) {
  if constexpr (RealNumber<Number>) {
    return real;
  } else {
    return {real, x.imaginary};
  }
}

/// 1 / x, for an x whose square is normal.
template <class Number>
ORTHOBATCH_INLINE Number reciprocal(const Number& x) {
  if constexpr (RealNumber<Number>) {
    return quick_reciprocal(x);
  } else {
    return conjugate(x) * quick_reciprocal(x.real * x.real + x.imaginary * x.imaginary);
  }
}

/// The real part of conjugate(a) b.
template <class Number>
ORTHOBATCH_INLINE RealOf<Number> real_product(const Number& a, const Number& b) {
  if constexpr (RealNumber<Number>) {
    return a * b;
  } else {
    return a.real * b.real + a.imaginary * b.imaginary;
  }
}

/// sum + |x|^2.
template <class Number>
ORTHOBATCH_INLINE RealOf<Number> add_square(const RealOf<Number>& sum, const Number& x) {
  if constexpr (RealNumber<Number>) {
    return sum + x * x;
  } else {
    return sum + x.real * x.real + x.imaginary * x.imaginary;
  }
}

/// The larger part in size: within sqrt(2) of |x|, with no square to overflow.
template <class Number>
ORTHOBATCH_INLINE RealOf<Number> magnitude(const Number& x) {
  if constexpr (RealNumber<Number>) {
    return absolute(x);
  } else {
    return larger(absolute(x.real), absolute(x.imaginary));
  }
}

/// One matrix's value in a number, as users' memory holds it.
template <SupportedScalar Scalar, class Number>
ORTHOBATCH_INLINE Scalar to_scalar(const Number& x, int matrix = 0) {
  if constexpr (RealNumber<Number>) {
    return element(x, matrix);
  } else {
    return {element(x.real, matrix), element(x.imaginary, matrix)};
  }
}

template <SupportedScalar Scalar>
ORTHOBATCH_INLINE NumberOf<Scalar> to_number(const Scalar& x) {
  if constexpr (ComplexScalar<Scalar>) {
    return {x.real(), x.imag()};
  } else {
    return x;
  }
}

template <class Number, SupportedScalar Scalar>
ORTHOBATCH_INLINE void set_scalar(Number& x, int matrix, const Scalar& value) {
  if constexpr (ComplexScalar<Scalar>) {
    set_element(x.real, matrix, value.real());
    set_element(x.imaginary, matrix, value.imag());
  } else {
    set_element(x, matrix, value);
  }
}

}  // namespace orthobatch::detail
