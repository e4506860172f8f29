// Every routine on one matrix, by one thread of your kernel. They use no collective, so they are safe in
// divergent code. They allocate nothing, and need only these headers.
//
// Arguments are those of the host calls without the batch's index: Views with any strides, or plain arrays.
// `work` is a rank-1 View of A's scalar, with any stride, and of the size that work_sizes.hpp gives. Where A
// is a plain array there is no `work`. Wrong extents, too little work or an option out of range give
// `Status::InvalidShape`, and nothing is touched.
#pragma once

#include "orthobatch/arguments/kernel_arguments.hpp"
#include "orthobatch/work_sizes.hpp"

namespace orthobatch::serial {

/// The method is always Jacobi. It stays in registers up to 3 x 3, and for plain arrays up to 4 x 4.
template <class A, detail::WorkArray Cells>
ORTHOBATCH_INLINE Status svd(const A& a, detail::OutMatrix<A> u, detail::OutValues<A> s,
                             detail::OutMatrix<A> vh, Cells&& work, const SvdOptions& options = {}) {
  return detail::checked_svd<detail::Traits<A>::bound>(detail::SoloTeam{}, detail::InMatrix<A>(a), u, s, vh,
                                                       detail::work_of<A>(work), options);
}

template <class T, std::size_t M, std::size_t N>
ORTHOBATCH_INLINE Status svd(const T (&a)[M][N], detail::OutMatrix<T[M][N]> u, detail::OutValues<T[M][N]> s,
                             detail::OutMatrix<T[M][N]> vh, const SvdOptions& options = {}) {
  T work[svd_work_size<T>(M, N)];
  return serial::svd(a, u, s, vh, work, options);
}

template <class A, detail::WorkArray Cells>
ORTHOBATCH_INLINE Status svd_values(const A& a, detail::OutValues<A> s, Cells&& work,
                                    const SvdOptions& options = {}) {
  return serial::svd(a, None{}, s, None{}, work, options);
}

template <class T, std::size_t M, std::size_t N>
ORTHOBATCH_INLINE Status svd_values(const T (&a)[M][N], detail::OutValues<T[M][N]> s,
                                    const SvdOptions& options = {}) {
  return serial::svd(a, None{}, s, None{}, options);
}

template <class A>
ORTHOBATCH_INLINE Status qr(A&& a, detail::OutVector<A> tau) {
  constexpr int bound = detail::Traits<A>::bound;
  constexpr int panel = detail::is_tiny<bound> ? bound : detail::serial_qr_scales;
  typename detail::Traits<A>::Scalar scales[panel];
  return detail::checked_qr<bound>(detail::SoloTeam{}, detail::OutMatrix<A>(a), tau,
                                   detail::work_of<A>(scales), panel);
}

template <class Packed>
ORTHOBATCH_INLINE Status form_q(const Packed& packed, detail::InVector<Packed> tau,
                                detail::OutMatrix<Packed> q) {
  return detail::checked_form_q<detail::Traits<Packed>::bound>(detail::SoloTeam{},
                                                               detail::InMatrix<Packed>(packed), tau, q);
}

template <class Packed>
ORTHOBATCH_INLINE Status apply_q(Side side, Op op, const Packed& packed, detail::InVector<Packed> tau,
                                 detail::OutVectors<Packed> c) {
  return detail::checked_apply_q(detail::SoloTeam{}, side, op, detail::InMatrix<Packed>(packed), tau,
                                 detail::vectors_of(side, c));
}

template <class A, detail::WorkArray Cells>
ORTHOBATCH_INLINE Status orthonormalize(const A& a, detail::OutMatrix<A> q, detail::OutMatrix<A> r,
                                        Cells&& work) {
  return detail::checked_orthonormalize<detail::Traits<A>::bound>(detail::SoloTeam{}, detail::InMatrix<A>(a),
                                                                  q, r, detail::work_of<A>(work));
}

template <class T, std::size_t M, std::size_t N>
ORTHOBATCH_INLINE Status orthonormalize(const T (&a)[M][N], detail::OutMatrix<T[M][N]> q,
                                        detail::OutMatrix<T[M][N]> r = None{}) {
  T work[orthonormalize_work_size<T>(M, N)];
  return serial::orthonormalize(a, q, r, work);
}

template <class A, detail::WorkArray Cells>
ORTHOBATCH_INLINE RankResult qr_pivoted(A&& a, detail::OutVector<A> tau, detail::Permutation perm,
                                        Cells&& work, double rcond = -1) {
  return detail::checked_qr_pivoted(detail::SoloTeam{}, detail::OutMatrix<A>(a), tau, perm,
                                    detail::work_of<A>(work), rcond);
}

template <class T, std::size_t M, std::size_t N>
ORTHOBATCH_INLINE RankResult qr_pivoted(T (&a)[M][N], detail::OutVector<T[M][N]> tau,
                                        detail::Permutation perm, double rcond = -1) {
  T work[qr_pivoted_work_size<T>(M, N)];
  return serial::qr_pivoted(a, tau, perm, work, rcond);
}

template <class A, detail::WorkArray Cells>
ORTHOBATCH_INLINE RankResult lstsq(const A& a, detail::InVectors<A> b, detail::OutVectors<A> x, Cells&& work,
                                   const LstsqOptions& options = {}) {
  if (!b.given) return {Status::InvalidShape, 0};
  return detail::checked_lstsq<detail::Traits<A>::bound>(detail::SoloTeam{}, detail::InMatrix<A>(a), b, x,
                                                         detail::work_of<A>(work), options);
}

template <class T, std::size_t M, std::size_t N>
ORTHOBATCH_INLINE RankResult lstsq(const T (&a)[M][N], detail::InVectors<T[M][N]> b,
                                   detail::OutVectors<T[M][N]> x, const LstsqOptions& options = {}) {
  T work[lstsq_work_size<T>(M, N)];
  return serial::lstsq(a, b, x, work, options);
}

template <class A, detail::WorkArray Cells>
ORTHOBATCH_INLINE RankResult pinv(const A& a, detail::OutMatrix<A> p, Cells&& work, double rcond = -1) {
  return detail::checked_lstsq<detail::Traits<A>::bound>(detail::SoloTeam{}, detail::InMatrix<A>(a), {}, p,
                                                         detail::work_of<A>(work), {.rcond = rcond});
}

template <class T, std::size_t M, std::size_t N>
ORTHOBATCH_INLINE RankResult pinv(const T (&a)[M][N], detail::OutMatrix<T[M][N]> p, double rcond = -1) {
  T work[pinv_work_size<T>(M, N)];
  return serial::pinv(a, p, work, rcond);
}

template <class A, detail::WorkArray Cells>
ORTHOBATCH_INLINE Status polar(const A& a, detail::OutMatrix<A> w, detail::OutMatrix<A> h, Cells&& work,
                               const PolarOptions& options = {}) {
  return detail::checked_polar<detail::Traits<A>::bound>(detail::SoloTeam{}, detail::InMatrix<A>(a), w, h,
                                                         detail::work_of<A>(work), options.proper);
}

template <class T, std::size_t M, std::size_t N>
ORTHOBATCH_INLINE Status polar(const T (&a)[M][N], detail::OutMatrix<T[M][N]> w, detail::OutMatrix<T[M][N]> h,
                               const PolarOptions& options = {}) {
  T work[polar_work_size<T>(M, N)];
  return serial::polar(a, w, h, work, options);
}

}  // namespace orthobatch::serial
