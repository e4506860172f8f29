// The stages of a large SVD, on their own. A matrix of two diagonals is real: d is (batch, n), and e is
// (batch, n - 1).
//
// Each call needs a workspace, so it waits on `exec`; a plan doesn't. For one matrix, every argument drops
// its first index. If extents disagree or an output overlaps another argument, it throws
// std::invalid_argument before anything is written.
#pragma once

#include "orthobatch/bidiagonal_plan.hpp"

namespace orthobatch {

namespace detail {

template <class Scalar, class Exec>
void bidiagonal_once(BidiagonalRoutine routine, std::string_view name, const Exec& exec,
                     const BidiagonalArguments& arguments) {
  run_once(
      PlannedBidiagonal<Scalar, Exec>(name, exec, infer_request(routine, arguments), {}, Workspace::Borrowed),
      exec, arguments);
}

template <class Exec, class D, class... Others>
void diagonals_once(BidiagonalRoutine routine, std::string_view name, const Exec& exec, const D& d,
                    const Others&... others) {
  if constexpr (valid_diagonal_views<Exec, D, Others...>())
    bidiagonal_once<ScalarOf<D>>(routine, name, exec, describe_diagonals(routine, d, others...));
}

}  // namespace detail

/// A(b) = Q(b) B(b) P(b)^H with a real bidiagonal B, in place and in the format of LAPACK's gebrd.
/// B is upper for m >= n, and lower otherwise.
///
/// \param a     (batch, m, n). Receives B, with Q's reflectors below it and P's above. k is min(m, n).
/// \param d     (batch, k). Receives B's diagonal, and `e` the other one.
/// \param tauq  (batch, k). Receives the scales of Q's reflectors, and `taup` those of P's.
template <class Exec, class A, class D, class E, class TauQ, class TauP, class StatusView = None>
void gebrd(const Exec& exec, const A& a, const D& d, const E& e, const TauQ& tauq, const TauP& taup,
           const StatusView& status = {}) {
  if constexpr (detail::valid_gebrd_views<Exec, A, D, E, TauQ, TauP, StatusView>()) {
    detail::bidiagonal_once<detail::ScalarOf<A>>(detail::BidiagonalRoutine::Gebrd, "gebrd", exec,
                                                 detail::describe_gebrd(a, d, e, tauq, taup, status));
  }
}

/// T(b) = Z(b) diag(W(b)) Z(b)^T for a symmetric tridiagonal T, by divide and conquer. d and e are only read.
///
/// \param w  (batch, n). Receives the eigenvalues in ascending order.
/// \param z  (batch, n, n), or `none`. Its columns receive the eigenvectors.
template <class Exec, class D, class E, class W, class Z = None, class StatusView = None>
void stedc(const Exec& exec, const D& d, const E& e, const W& w, const Z& z = {},
           const StatusView& status = {}) {
  detail::diagonals_once(detail::BidiagonalRoutine::Stedc, "stedc", exec, d, e, none, w, z, status);
}

/// B(b) = U(b) diag(S(b)) Vh(b) for an upper bidiagonal B, by divide and conquer. d and e are only read.
/// U and Vh are (batch, n, n), S descends, and any of them may be `none`.
template <class Exec, class D, class E, class U, class S, class Vh, class StatusView = None>
void bdsdc(const Exec& exec, const D& d, const E& e, const U& u, const S& s, const Vh& vh,
           const StatusView& status = {}) {
  detail::diagonals_once(detail::BidiagonalRoutine::Bdsdc, "bdsdc", exec, d, e, u, s, vh, status);
}

/// The same by QR iteration. It is slower, and finds even the tiniest values to relative accuracy.
template <class Exec, class D, class E, class U, class S, class Vh, class StatusView = None>
void bdsqr(const Exec& exec, const D& d, const E& e, const U& u, const S& s, const Vh& vh,
           const StatusView& status = {}) {
  detail::diagonals_once(detail::BidiagonalRoutine::Bdsqr, "bdsqr", exec, d, e, u, s, vh, status);
}

}  // namespace orthobatch
