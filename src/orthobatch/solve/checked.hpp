// Each routine on one matrix, with the checks that stand in for exceptions inside a kernel. The whole team
// calls it after a barrier, and gets the same result. `InvalidShape` means that nothing was touched.
#pragma once

#include "orthobatch/core/product.hpp"
#include "orthobatch/solve/least_squares.hpp"
#include "orthobatch/solve/polar.hpp"

namespace orthobatch::detail {

// The lane groups that each kind of work keeps busy.
template <class Value>
ORTHOBATCH_INLINE int jacobi_tasks(const Dense<Value>& matrix) {
  return divide_up(matrix.order(), 2 * dense_block);
}
template <class Value>
ORTHOBATCH_INLINE int reflector_tasks(const Dense<Value>& matrix) {
  return divide_up(matrix.columns, 2);
}
template <class Value>
ORTHOBATCH_INLINE int solver_tasks(const Dense<Value>& matrix) {
  return divide_up(matrix.order(), 2);
}

ORTHOBATCH_INLINE constexpr std::size_t svd_cells(int rows, int columns, bool with_left, bool with_right) {
  return reducing_cells(at_least(rows, columns), at_most(rows, columns),
                        rows < columns ? with_left : with_right);
}

template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status checked_svd(const Team& team, const Input<Scalar>& a, const Dense<Scalar>& u,
                                     const Dense<RealOf<Scalar>>& s, const Dense<Scalar>& vh,
                                     const Work<Scalar>& work, const SvdOptions& options,
                                     bool reported = true) {
  const int k = a.order();
  const bool valid = (u.fits(a.rows, k) || u.fits(a.rows, a.rows)) && s.fits(k) &&
                     (vh.fits(k, a.columns) || vh.fits(a.columns, a.columns)) &&
                     work.size >= svd_cells(a.rows, a.columns, u.given, vh.given) &&
                     (!options.proper || (a.rows == a.columns && !ComplexScalar<Scalar>)) &&
                     options.tolerance >= 0 && options.tolerance < 1 && options.max_sweeps >= 0 &&
                     options.zero_multiplier >= 0;
  return valid ? dense_svd<Bound>(team, a, u, s, vh, work, options, reported) : Status::InvalidShape;
}

/// `work` holds the scales of all columns, or of as many as are to be taken at a time.
template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status checked_qr(const Team& team, const Dense<Scalar>& a, const Dense<Scalar>& taus,
                                    Work<Scalar> work, int scales) {
  if (!taus.given || !taus.fits(a.order()) || work.size < static_cast<std::size_t>(scales))
    return Status::InvalidShape;
  return dense_qr<Bound>(team, a, taus, work.template take_vector<RealOf<Scalar>>(scales));
}

template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status checked_form_q(const Team& team, const Input<Scalar>& packed,
                                        const Input<Scalar>& taus, const Dense<Scalar>& q) {
  const int k = packed.order();
  if (!taus.given || !taus.fits(k) || q.rows != packed.rows || q.columns < k || q.columns > q.rows)
    return Status::InvalidShape;
  dense_form_q<Bound>(team, packed, taus, q);
  return Status::Ok;
}

/// `vectors` are C's columns for a product from the left, and its rows for one from the right.
template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status checked_apply_q(const Team& team, Side side, Op op, const Input<Scalar>& packed,
                                         const Input<Scalar>& taus, const Dense<Scalar>& vectors) {
  if (!taus.given || !taus.fits(packed.order()) || vectors.rows != packed.rows) return Status::InvalidShape;
  const bool right = side == Side::Right;
  dense_apply_q(team, DenseReflectors<Scalar>{packed, taus, (op == Op::Adjoint) != right, right}, vectors);
  return Status::Ok;
}

template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status checked_orthonormalize(const Team& team, const Input<Scalar>& a,
                                                const Dense<Scalar>& q, const Dense<Scalar>& r,
                                                const Work<Scalar>& work) {
  const bool valid = q.fits(a.rows, a.order()) && r.fits(a.order(), a.columns) &&
                     work.size >= orthonormalize_cells(a.rows, a.columns);
  return valid ? dense_orthonormalize<Bound>(team, a, q, r, work) : Status::InvalidShape;
}

ORTHOBATCH_INLINE constexpr std::size_t pivoted_cells(std::size_t columns) { return 2 * columns; }

template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE RankResult checked_qr_pivoted(const Team& team, const Dense<Scalar>& a,
                                                const Dense<Scalar>& taus, const Dense<int>& permutation,
                                                const Work<Scalar>& work, double rcond) {
  const bool valid = taus.given && taus.fits(a.order()) && permutation.given && permutation.fits(a.columns) &&
                     work.size >= pivoted_cells(a.columns) && !std::isnan(rcond);
  return valid ? dense_qr_pivoted(team, a, taus, permutation, work, rcond)
               : RankResult{Status::InvalidShape, 0};
}

/// Without B, X is the pseudo-inverse.
template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE RankResult checked_lstsq(const Team& team, const Input<Scalar>& a, const Input<Scalar>& b,
                                           const Dense<Scalar>& x, const Work<Scalar>& work,
                                           const LstsqOptions& options, bool factored = false) {
  const int vectors = b.given ? b.columns : a.rows;
  const bool valid = b.fits(a.rows, vectors) && x.given && x.fits(a.columns, vectors) &&
                     work.size >= least_squares_cells(a.rows, a.columns, vectors) &&
                     !std::isnan(options.rcond) && options.damping >= 0 &&
                     options.damping <= Limits<double>::largest;
  if (!valid) return {Status::InvalidShape, 0};
  if constexpr (has_panels<Team>) {
    if (!factored && is_plain(options) && a.order() > 0 && vectors > 0 &&
        PlainSolve<Scalar>(a, b, x, work, options.rcond).run(team))
      return {Status::Ok, a.order()};
  }
  return LeastSquares<Bound, Scalar, Team>(team, a, work).run(b, x, options, factored);
}

template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status checked_polar(const Team& team, const Input<Scalar>& a, const Dense<Scalar>& w,
                                       const Dense<Scalar>& h, const Work<Scalar>& work, bool proper,
                                       bool factored = false) {
  const bool valid = a.rows >= a.columns && w.fits(a.rows, a.columns) && h.fits(a.columns, a.columns) &&
                     work.size >= polar_cells(a.rows, a.columns) &&
                     (!proper || (a.rows == a.columns && !ComplexScalar<Scalar>));
  return valid ? dense_polar<Bound>(team, a, w, h, work, proper, factored) : Status::InvalidShape;
}

}  // namespace orthobatch::detail
