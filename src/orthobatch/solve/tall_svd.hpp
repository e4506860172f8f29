// The SVD of one matrix, through QR where one side is much the longer. The terms are those of
// householder/dense_qr.hpp.
#pragma once

#include "orthobatch/householder/dense_qr.hpp"
#include "orthobatch/jacobi/dense_jacobi.hpp"

namespace orthobatch::detail {

/// With rows >= columns. It counts the most columns that go through QR, so that it never shrinks.
ORTHOBATCH_INLINE constexpr std::size_t reducing_cells(int rows, int columns, bool with_right) {
  const int order = at_most(columns, rows / dense_qr_first_aspect);
  const std::size_t reduced = Work<float>::cells(rows, order) + order + Work<float>::cells(order, order) +
                              jacobi_cells(order, order, with_right);
  return at_least(jacobi_cells(rows, columns, with_right), order < least_dense_qr_first ? 0 : reduced);
}

/// `dense_jacobi`, on R where that pays and R is of ordinary size. No output may be the input.
template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status reducing_jacobi(const Team& team, const Input<Scalar>& a, const Dense<Scalar>& u,
                                         const Dense<RealOf<Scalar>>& s, const Dense<Scalar>& vh,
                                         const Work<Scalar>& work, const SvdOptions& options, bool reported) {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  if constexpr (Bound != unbounded && Bound < dense_qr_first_aspect * least_dense_qr_first) {
    return dense_jacobi<Bound>(team, a, u, s, vh, work, options, reported);
  } else {
    const bool wide = a.rows < a.columns;
    const Input<Scalar> tall = wide ? a.transposed() : a;
    const Dense<Scalar> left = wide ? vh.transposed() : u;
    const int order = tall.columns;
    bool reduces = order >= least_dense_qr_first && tall.rows / dense_qr_first_aspect >= order;
    Work<Scalar> rest = work;
    const PackedFactors<Scalar> qr(rest, tall.rows, reduces ? order : 0);
    const Dense<Scalar> triangle = rest.take(qr.taus.rows, qr.taus.rows);
    if (reduces) {
      const Dense<Real> factors = Work<Scalar>(rest).template take_vector<Real>(order);
      assign(team, qr.packed, [&](int row, int column) { return to_number(tall(row, column)); });
      team.barrier();
      dense_qr<Bound>(team, qr.packed, qr.taus, factors);
      assign(team, triangle, [&](int row, int column) {
        return row > column ? Number{} : to_number(qr.packed(row, column));
      });
      team.barrier();
      reduces = is_ordinary(matrix_power(team, triangle, factors));
    }
    const Status status = dense_jacobi<Bound>(
        team, reduces ? Input<Scalar>(triangle) : tall, reduces ? left.leading(order, order) : left, s,
        wide ? u.transposed() : vh, reduces ? rest : work, options, reported);
    if (!reduces || !left.given) return status;
    const Real poison = status == Status::NotConverged && !reported ? Limits<Real>::nan : 0;
    over_entries(team, left.rows, left.columns, [&](int row, int column) {
      if (row >= order || column >= order)
        left(row, column) = to_scalar<Scalar>(from_real<Number>(poison + Real(row == column ? 1 : 0)));
    });
    team.barrier();
    dense_expand(team, DenseReflectors<Scalar>{qr.packed, qr.taus}, left);
    return status;
  }
}

}  // namespace orthobatch::detail
