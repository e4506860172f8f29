// The SVD of one matrix with all its options, under the terms of householder/dense_qr.hpp.
#pragma once

#include "orthobatch/solve/tall_svd.hpp"

namespace orthobatch::detail {

/// Whether a real square's determinant is negative. Up to order 3 it must be orthogonal, or else `work` is
/// used. It is a barrier.
template <LaneTeam Team, std::floating_point Real>
ORTHOBATCH_INLINE bool reverses(const Team& team, const Input<Real>& square, bool orthogonal,
                                Work<Real> work) {
  const int order = square.rows;
  bool negative = false;
  if (orthogonal && order <= 3) {
    const auto at = [&](int row, int column) ORTHOBATCH_INLINE_LAMBDA -> Real {
      return row < order && column < order ? square(row, column) : row == column ? 1 : 0;
    };
    const auto term = [&](int i, int j, int k) ORTHOBATCH_INLINE_LAMBDA {
      return at(0, i) * (at(1, j) * at(2, k) - at(1, k) * at(2, j));
    };
    negative = term(0, 1, 2) + term(1, 2, 0) + term(2, 0, 1) < 0;
  } else {
    const Dense<Real> packed = work.take(order, order);
    const Dense<Real> taus = work.take_vector(order);
    assign(team, packed, [&](int row, int column) { return square(row, column); });
    team.barrier();
    qr_in_memory(team, packed, taus, work.take_vector(order));
    for (int step = 0; step < order; ++step) negative ^= (taus[step] > 0) != (packed(step, step) < 0);
  }
  team.barrier();
  return negative;
}

/// Negates the last vectors so that det U = det V = +1, and gives the last value the sign of det A.
template <LaneTeam Team, std::floating_point Real>
ORTHOBATCH_INLINE void make_proper(const Team& team, const Input<Real>& a, const Dense<Real>& u,
                                   const Dense<Real>& s, const Dense<Real>& vh, const Work<Real>& work) {
  const int last = a.rows - 1;
  if (last < 0) return;
  const auto mend = [&](const Dense<Real>& basis) ORTHOBATCH_INLINE_LAMBDA {
    if (!basis.given || !reverses(team, basis, true, work)) return false;
    over_threads(team, a.rows,
                 [&](int row) ORTHOBATCH_INLINE_LAMBDA { basis(row, last) = -basis(row, last); });
    return true;
  };
  bool negative = mend(u);
  negative ^= mend(vh.transposed());
  // With both, the sign has to agree with them, even where rounding decides it.
  if (s.given && !(u.given && vh.given)) negative = reverses(team, a, false, work);
  if (s.given && negative && thread_index(team) == 0) s[last] = -s[last];
  team.barrier();
}

template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status dense_svd(const Team& team, const Input<Scalar>& a, const Dense<Scalar>& u,
                                   const Dense<RealOf<Scalar>>& s, const Dense<Scalar>& vh,
                                   const Work<Scalar>& work, const SvdOptions& options,
                                   bool reported = true) {
  const Status status = reducing_jacobi<Bound>(team, a, u, s, vh, work, options, reported);
  if constexpr (!ComplexScalar<Scalar>) {
    if (options.proper) make_proper(team, a, u, s, vh, work);
  }
  return status;
}

}  // namespace orthobatch::detail
