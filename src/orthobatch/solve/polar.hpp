// The polar decomposition of one matrix, under the terms of householder/dense_qr.hpp.
#pragma once

#include "orthobatch/core/dense_product.hpp"
#include "orthobatch/solve/proper_svd.hpp"

namespace orthobatch::detail {

ORTHOBATCH_INLINE constexpr std::size_t polar_cells(int rows, int columns) {
  const int order = at_most(rows, columns);
  return Work<float>::cells(rows, order) + Work<float>::cells(order, order) + order +
         inner_jacobi_cells(rows, order);
}

/// What `polar`'s work starts with.
template <SupportedScalar Scalar>
struct PolarFactors {
  ORTHOBATCH_INLINE PolarFactors(Work<Scalar>& work, int rows, int order)
      : u(work.take(rows, order)),
        vh(work.take(order, order)),
        s(work.template take_vector<RealOf<Scalar>>(order)) {}

  /// Whether they hold the SVD of a matrix that needs no scaling.
  [[nodiscard]] ORTHOBATCH_INLINE bool is_plain() const { return is_ordinary(s[0]); }

  /// The values are those of A times `factor`. It ends with a barrier.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE Status multiply_out(const Team& team, RealOf<Scalar> factor, const Dense<Scalar>& w,
                                        const Dense<Scalar>& h) const {
    using Number = NumberOf<Scalar>;
    using Real = RealOf<Scalar>;
    const int order = u.columns;
    const auto right = [&](int i, int column) ORTHOBATCH_INLINE_LAMBDA { return to_number(vh(i, column)); };
    if (w.given)
      multiply<Scalar>(
          team, u.rows, order, order, false,
          [&](int row, int i) ORTHOBATCH_INLINE_LAMBDA { return to_number(u(row, i)); }, right,
          [&](int row, int column, const Number& sum)
              ORTHOBATCH_INLINE_LAMBDA { w(row, column) = to_scalar<Scalar>(sum); });
    bool overflows = false;
    const auto left = [&](int row, int i)
                          ORTHOBATCH_INLINE_LAMBDA { return conjugate(right(i, row)) * s[i]; };
    if (h.given)
      multiply<Scalar>(team, order, order, order, true, left, right,
                       [&](int row, int column, const Number& sum) ORTHOBATCH_INLINE_LAMBDA {
                         const Unscaling<Real> undo = unscaling(factor, magnitude(sum), order);
                         const Number entry =
                             select(row == column, from_real<Number>(real_part(sum)), sum) * undo.multiplier;
                         overflows |= undo.overflows;
                         h(column, row) = to_scalar<Scalar>(conjugate(entry));
                         h(row, column) = to_scalar<Scalar>(entry);
                       });
    return status_of(true, team.any(overflows));
  }

  Dense<Scalar> u;
  Dense<Scalar> vh;
  Dense<RealOf<Scalar>> s;
};

/// The SVD is that of a scaled copy, as H may be in range where the singular values aren't. With `factored`,
/// the work holds A's own, which serves unless it lies near an end of the range.
template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status dense_polar(const Team& team, const Input<Scalar>& a, const Dense<Scalar>& w,
                                     const Dense<Scalar>& h, Work<Scalar> work, bool proper, bool factored) {
  using Real = RealOf<Scalar>;
  const int order = a.columns;
  const PolarFactors<Scalar> factors(work, a.rows, order);
  const Dense<Scalar>& u = factors.u;
  const Dense<Scalar>& vh = factors.vh;
  const Dense<Real>& s = factors.s;
  MatrixScale<Real> scale{true, 1};
  Status status = Status::Ok;
  if (!factored || !team.any(factors.is_plain())) {
    scale = moderate_scale(matrix_power(team, a, s));
    assign(team, u, [&](int row, int column) ORTHOBATCH_INLINE_LAMBDA {
      return scale.apply(to_number(a(row, column)));
    });
    team.barrier();
    status = dense_jacobi<Bound>(team, u, u, s, vh, work);
  }
  if constexpr (!ComplexScalar<Scalar>) {
    if (proper) make_proper(team, a, u, s, vh, work);
  }
  if (!scale.finite || status != Status::Ok) {
    fill_with_nan(team, w, h);
    team.barrier();
    return scale.finite ? status : Status::NonFiniteInput;
  }
  return factors.multiply_out(team, scale.factor, w, h);
}

}  // namespace orthobatch::detail
