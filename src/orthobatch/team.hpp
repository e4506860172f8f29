// Every routine on one matrix, by a whole team of your kernel, with the arguments of serial.hpp.
//
// All of the team's threads and vector lanes call it with the same arguments, outside any nested range, for
// any team size and vector length. It begins and ends with a barrier, and every thread gets the result. All
// arrays, `work` too, must be ones that the team shares.
#pragma once

#include "orthobatch/arguments/kernel_arguments.hpp"
#include "orthobatch/work_sizes.hpp"

namespace orthobatch {

namespace detail {

/// Calls `run(team)` between barriers, with the threads arranged for `tasks` columns of `rows`.
template <class Member, class Run>
ORTHOBATCH_INLINE auto in_team(const Member& member, int rows, int tasks, const Run& run) {
  const auto threads = team_of(member, rows, tasks);
  threads.barrier();
  const auto result = run(threads);
  threads.barrier();
  return result;
}

}  // namespace detail

namespace team {

/// The method is always Jacobi.
template <class Member, detail::View A, detail::View Cells>
KOKKOS_INLINE_FUNCTION Status svd(const Member& member, const A& a, detail::OutMatrix<A> u,
                                  detail::OutValues<A> s, detail::OutMatrix<A> vh, const Cells& work,
                                  const SvdOptions& options = {}) {
  const detail::InMatrix<A> matrix(a);
  return detail::in_team(member, detail::long_side(matrix), detail::jacobi_tasks(matrix),
                         [&](const auto& threads) {
                           return detail::checked_svd<detail::unbounded>(threads, matrix, u, s, vh,
                                                                         detail::work_of<A>(work), options);
                         });
}

template <class Member, detail::View A, detail::View Cells>
KOKKOS_INLINE_FUNCTION Status svd_values(const Member& member, const A& a, detail::OutValues<A> s,
                                         const Cells& work, const SvdOptions& options = {}) {
  return team::svd(member, a, None{}, s, None{}, work, options);
}

template <class Member, detail::View A, detail::View Cells>
KOKKOS_INLINE_FUNCTION Status qr(const Member& member, const A& a, detail::OutVector<A> tau,
                                 const Cells& work) {
  const detail::OutMatrix<A> matrix(a);
  return detail::in_team(member, matrix.rows, detail::reflector_tasks(matrix), [&](const auto& threads) {
    return detail::checked_qr<detail::unbounded>(threads, matrix, tau, detail::work_of<A>(work),
                                                 matrix.columns);
  });
}

template <class Member, detail::View Packed>
KOKKOS_INLINE_FUNCTION Status form_q(const Member& member, const Packed& packed, detail::InVector<Packed> tau,
                                     detail::OutMatrix<Packed> q) {
  return detail::in_team(member, q.rows, detail::reflector_tasks(q), [&](const auto& threads) {
    return detail::checked_form_q<detail::unbounded>(threads, detail::InMatrix<Packed>(packed), tau, q);
  });
}

template <class Member, detail::View Packed>
KOKKOS_INLINE_FUNCTION Status apply_q(const Member& member, Side side, Op op, const Packed& packed,
                                      detail::InVector<Packed> tau, detail::OutVectors<Packed> c) {
  const auto vectors = detail::vectors_of(side, c);
  return detail::in_team(member, vectors.rows, vectors.columns, [&](const auto& threads) {
    return detail::checked_apply_q(threads, side, op, detail::InMatrix<Packed>(packed), tau, vectors);
  });
}

template <class Member, detail::View A, detail::View Cells>
KOKKOS_INLINE_FUNCTION Status orthonormalize(const Member& member, const A& a, detail::OutMatrix<A> q,
                                             detail::OutMatrix<A> r, const Cells& work) {
  const detail::InMatrix<A> matrix(a);
  return detail::in_team(member, matrix.rows, detail::reflector_tasks(matrix), [&](const auto& threads) {
    return detail::checked_orthonormalize<detail::unbounded>(threads, matrix, q, r, detail::work_of<A>(work));
  });
}

template <class Member, detail::View A, detail::View Cells>
KOKKOS_INLINE_FUNCTION RankResult qr_pivoted(const Member& member, const A& a, detail::OutVector<A> tau,
                                             detail::Permutation perm, const Cells& work, double rcond = -1) {
  const detail::OutMatrix<A> matrix(a);
  return detail::in_team(member, matrix.rows, detail::reflector_tasks(matrix), [&](const auto& threads) {
    return detail::checked_qr_pivoted(threads, matrix, tau, perm, detail::work_of<A>(work), rcond);
  });
}

template <class Member, detail::View A, detail::View Cells>
KOKKOS_INLINE_FUNCTION RankResult lstsq(const Member& member, const A& a, detail::InVectors<A> b,
                                        detail::OutVectors<A> x, const Cells& work,
                                        const LstsqOptions& options = {}) {
  const detail::InMatrix<A> matrix(a);
  return detail::in_team(member, detail::long_side(matrix), detail::solver_tasks(matrix),
                         [&](const auto& threads) {
                           if (!b.given) return RankResult{Status::InvalidShape, 0};
                           return detail::checked_lstsq<detail::unbounded>(threads, matrix, b, x,
                                                                           detail::work_of<A>(work), options);
                         });
}

template <class Member, detail::View A, detail::View Cells>
KOKKOS_INLINE_FUNCTION RankResult pinv(const Member& member, const A& a, detail::OutMatrix<A> p,
                                       const Cells& work, double rcond = -1) {
  const detail::InMatrix<A> matrix(a);
  return detail::in_team(member, detail::long_side(matrix), detail::solver_tasks(matrix),
                         [&](const auto& threads) {
                           return detail::checked_lstsq<detail::unbounded>(
                               threads, matrix, {}, p, detail::work_of<A>(work), {.rcond = rcond});
                         });
}

template <class Member, detail::View A, detail::View Cells>
KOKKOS_INLINE_FUNCTION Status polar(const Member& member, const A& a, detail::OutMatrix<A> w,
                                    detail::OutMatrix<A> h, const Cells& work,
                                    const PolarOptions& options = {}) {
  const detail::InMatrix<A> matrix(a);
  return detail::in_team(member, matrix.rows, detail::jacobi_tasks(matrix), [&](const auto& threads) {
    return detail::checked_polar<detail::unbounded>(threads, matrix, w, h, detail::work_of<A>(work),
                                                    options.proper);
  });
}

}  // namespace team
}  // namespace orthobatch
