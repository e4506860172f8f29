// The scalar mathematics of Householder QR. Reflectors don't depend on a column's scale, so each column gets
// its own power of two, and no square overflows or underflows.
#pragma once

#include "orthobatch/core/scaling.hpp"

namespace orthobatch::detail {

/// Where a column's largest entry is put. The squares of 2^24 rows still have room.
template <std::floating_point Float>
inline constexpr Float column_target = static_cast<Float>(sizeof(Float) == 4 ? 0x1p48 : 0x1p480);

/// What is left of a scaled column counts as zero below this squared norm: 2^-98 of the column in float.
template <std::floating_point Float>
inline constexpr Float negligible_square = static_cast<Float>(sizeof(Float) == 4 ? 0x1p-100 : 0x1p-960);

/// A column's factor, from the `larger_power` of its entries. It is zero if one of them is NaN or Inf, so
/// that the least of several factors serves all their columns or tiles.
template <class Real>
ORTHOBATCH_INLINE Real column_factor(const Real& largest,
                                     FloatOf<Real> target = column_target<FloatOf<Real>>) {
  const MatrixScale<Real> scale = choose_scale(largest, target);
  return select(scale.finite, scale.factor, Real(0));
}

/// Non-finite input is multiplied by NaN, which then reaches every result without further tests.
template <class Real>
ORTHOBATCH_INLINE Real factor_or_nan(const MaskOf<Real>& finite, const Real& factor) {
  return select(finite, factor, Real(Limits<FloatOf<Real>>::nan));
}

/// H = I - tau v v^H with H^H (alpha, tail) = (beta, 0), in the convention of LAPACK's geqrf.
template <class Number>
struct Reflector {
  Number tau;
  Number inverse;  ///< v is 1, and below that the tail times this.
  RealOf<Number> beta;
  Number pivot;        ///< With u = (pivot, tail) ...
  Number coefficient;  ///< ... H^H is I + coefficient u u^H, so the tail need not be multiplied first.
};

template <class Number>
ORTHOBATCH_INLINE Reflector<Number> make_reflector(const Number& alpha, const RealOf<Number>& tail_square) {
  using Real = RealOf<Number>;
  const Real real = real_part(alpha);
  Real excess = tail_square;
  if constexpr (!RealNumber<Number>) excess = excess + alpha.imaginary * alpha.imaginary;
  const Real square = excess + real * real;
  // Both tests fail on a NaN.
  const auto idle =
      square < Real(negligible_square<FloatOf<Real>>) || (excess <= Real(0) && square > Real(0));
  const Real beta = -copy_sign(quick_square_root(select(idle, Real(1), square)), real);
  const Number pivot = with_real_part(alpha, real - beta);
  const Real inverse_beta = select(idle, Real(0), quick_reciprocal(beta));
  const Number inverse = reciprocal(pivot);
  // The sum turns the tau of an idle reflector into a positive zero.
  return {.tau = map_parts(pivot, [&](const Real& part)
                                      ORTHOBATCH_INLINE_LAMBDA { return Real(0) - part * inverse_beta; }),
          .inverse = inverse,
          .beta = select(idle, real, beta),
          .pivot = pivot,
          .coefficient = inverse * inverse_beta};
}

template <class Number>
ORTHOBATCH_INLINE RealOf<Number> sign_of(const Number& x) {
  return copy_sign(RealOf<Number>(1), real_part(x));
}

/// Where R is stored apart, tau takes its place on the diagonal. Its real part, which is never negative,
/// carries beta's sign.
template <class Number>
ORTHOBATCH_INLINE Number signed_tau(const Number& tau, const RealOf<Number>& beta) {
  return with_real_part(tau, copy_sign(real_part(tau), beta));
}

/// The factor on v v^H in H, or in H^H.
template <class Number>
ORTHOBATCH_INLINE Number coefficient_of(const Number& tau, bool is_signed, bool adjoint) {
  const Number plain = is_signed ? with_real_part(tau, absolute(real_part(tau))) : tau;
  return adjoint ? -conjugate(plain) : -plain;
}

}  // namespace orthobatch::detail
