// What is built on the SVD and QR, under the terms of qr.hpp. `rank` is (batch) of int, and is 0 for a matrix
// that isn't finite. A negative `rcond` is max(m, n) eps.
#pragma once

#include "orthobatch/solve_plan.hpp"

namespace orthobatch {

namespace detail {

/// `request(batch, m, n, vectors)` makes what a plan would be built for.
template <Solver solver, class Exec, class Request, class A, class... Others>
void solve_once(std::string_view name, const Exec& exec, const Request& request, const A& a,
                const Others&... others) {
  if constexpr (valid_solve_views<solver, Exec, MatricesOf<A>, Others...>()) {
    const EachArguments arguments = describe_solve<solver>(matrices_of(a), {}, others...);
    const auto [batch, rows, columns] = arguments.a.extents;
    run_once(PlannedSolve<solver, ScalarOf<MatricesOf<A>>, Exec>(
                 name, exec, request(batch, rows, columns, arguments.second.extents[2]), Workspace::Borrowed),
             exec, a, others...);
  }
}

}  // namespace detail

/// A(b) P(b) = Q(b) R(b) with R's diagonal falling in size, in place and in the format of `qr`.
///
/// \param perm  (batch, n) of int. Column j of A P is column perm(j) of A, counted from 0.
/// \param rank  Receives the number of R's leading diagonal entries above `rcond` |R(0, 0)|.
template <class Exec, class A, class Tau, class Perm, class Rank = None, class StatusView = None>
requires(!std::is_arithmetic_v<Rank> &&
         !std::is_arithmetic_v<StatusView>) void qr_pivoted(const Exec& exec, const A& a, const Tau& tau,
                                                            const Perm& perm, const Rank& rank = {},
                                                            const StatusView& status = {},
                                                            double rcond = -1) {
  const auto request = [=](auto batch, auto m, auto n, auto) {
    return detail::pivoted_request(batch, m, n, rcond);
  };
  detail::solve_once<detail::Solver::QrPivoted>("qr_pivoted", exec, request, a, none, tau, perm, rank,
                                                status);
}

template <class Exec, class A, class Tau, class Perm>
void qr_pivoted(const Exec& exec, const A& a, const Tau& tau, const Perm& perm, double rcond) {
  qr_pivoted(exec, a, tau, perm, none, none, rcond);
}

/// The X of least norm among those that minimise |A X - B|^2 + damping^2 |X|^2. A and B are only read.
///
/// \param b     (batch, m, r), or (batch, m) for one right-hand side.
/// \param x     (batch, n, r), or (batch, n).
/// \param rank  Receives the number of singular values above `rcond` times the largest.
template <class Exec, class A, class B, class X, class Rank = None, class StatusView = None>
requires(!std::same_as<Rank, LstsqOptions> &&
         !std::same_as<StatusView, LstsqOptions>) void lstsq(const Exec& exec, const A& a, const B& b,
                                                             const X& x, const Rank& rank = {},
                                                             const StatusView& status = {},
                                                             const LstsqOptions& options = {}) {
  const auto request = [&](auto batch, auto m, auto n, auto vectors) {
    return detail::lstsq_request(batch, m, n, vectors, options);
  };
  detail::solve_once<detail::Solver::Lstsq>("lstsq", exec, request, a, x, b, none, rank, status);
}

template <class Exec, class A, class B, class X>
void lstsq(const Exec& exec, const A& a, const B& b, const X& x, const LstsqOptions& options) {
  lstsq(exec, a, b, x, none, none, options);
}

/// The Moore-Penrose pseudo-inverse P, (batch, n, m), with the rank of `lstsq`.
template <class Exec, class A, class P, class Rank = None, class StatusView = None>
requires(!std::is_arithmetic_v<Rank> &&
         !std::is_arithmetic_v<StatusView>) void pinv(const Exec& exec, const A& a, const P& p,
                                                      const Rank& rank = {}, const StatusView& status = {},
                                                      double rcond = -1) {
  const auto request = [=](auto batch, auto m, auto n, auto) {
    return detail::lstsq_request(batch, m, n, {}, {rcond});
  };
  detail::solve_once<detail::Solver::Pinv>("pinv", exec, request, a, p, none, none, rank, status);
}

template <class Exec, class A, class P>
void pinv(const Exec& exec, const A& a, const P& p, double rcond) {
  pinv(exec, a, p, none, none, rcond);
}

/// A(b) = W(b) H(b), for m >= n. A is only read, and either output may be `none`.
///
/// \param w  (batch, m, n). Receives orthonormal columns.
/// \param h  (batch, n, n). Receives a Hermitian, positive semidefinite matrix.
template <class Exec, class A, class W, class H, class StatusView>
void polar(const Exec& exec, const A& a, const W& w, const H& h, const StatusView& status,
           const PolarOptions& options = {}) {
  const auto request = [&](auto batch, auto m, auto n, auto) {
    return detail::polar_request(batch, m, n, options);
  };
  detail::solve_once<detail::Solver::Polar>("polar", exec, request, a, w, h, none, none, status);
}

template <class Exec, class A, class W, class H>
void polar(const Exec& exec, const A& a, const W& w, const H& h, const PolarOptions& options = {}) {
  polar(exec, a, w, h, none, options);
}

}  // namespace orthobatch
