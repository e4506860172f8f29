// The thin QR and SVD of matrices whose rows are spread over the ranks of a communicator, in the ranks'
// order. Link Orthobatch::mpi. Each rank passes its own rows, which may be none; k is min(all ranks' rows,
// n).
//
// The calls are collective, and return when this rank's results are written. The batch, n, the options for
// the SVD and which outputs are `none` must agree between the ranks. A bad argument on one rank throws
// std::invalid_argument on all, before anything is written. R, S, Vh and status get the same bits on all.
#pragma once

#include "orthobatch/mpi_plan.hpp"

namespace orthobatch {

namespace detail {

template <class Exec, class A, class Left, class S, class Right, class StatusView>
void distributed_once(std::string_view name, bool is_svd, const Exec& exec, MPI_Comm communicator, const A& a,
                      const Left& left, const S& s, const Right& right, const StatusView& status,
                      const mpi::Options& options) {
  const auto [batch, rows, columns] = describe("A", a, rank_of<A> == 3).extents;
  const auto job = [](bool omitted) { return omitted ? SvdVectors::None : SvdVectors::Thin; };
  const PlannedDistributed<ScalarOf<A>, Exec> planned(
      name, exec, communicator,
      {is_svd, kind_of<ScalarOf<A>>, batch, rows, columns, job(Omitted<Left>), job(Omitted<Right>), options});
  planned.factor(exec, is_svd ? "U" : "Q", is_svd ? "Vh" : "R", a, left, s, right, status);
}

}  // namespace detail

namespace mpi {

/// A(b) = Q(b) R(b). R's diagonal is non-negative, so the factors of a matrix of full rank are unique.
///
/// \param a  (batch, local rows, n). Only read, unless `q` is `a` or its leading columns.
/// \param q  (batch, local rows, k), or `none`.
/// \param r  (batch, k, n), with zeros below the diagonal.
template <class Exec, class A, class Q, class R = None, class StatusView = None>
void orthonormalize(const Exec& exec, MPI_Comm communicator, const A& a, const Q& q, const R& r = {},
                    const StatusView& status = {}, const Options& options = {}) {
  if constexpr (detail::valid_qr_views<detail::QrRoutine::Orthonormalize, Exec, A, Q, None, R, StatusView>())
    detail::distributed_once("mpi::orthonormalize", false, exec, communicator, a, q, none, r, status,
                             options);
}

/// A(b) = U(b) diag(S(b)) Vh(b). Any output may be `none`.
///
/// \param a   (batch, local rows, n). Only read, unless `u` is `a` or its leading columns.
/// \param u   (batch, local rows, k).
/// \param s   (batch, k), real and descending.
/// \param vh  (batch, k, n).
template <class Exec, class A, class U, class S, class Vh, class StatusView = None>
void svd(const Exec& exec, MPI_Comm communicator, const A& a, const U& u, const S& s, const Vh& vh,
         const StatusView& status = {}, const Options& options = {}) {
  if constexpr (detail::valid_svd_views<Exec, A, U, S, Vh, StatusView>())
    detail::distributed_once("mpi::svd", true, exec, communicator, a, u, s, vh, status, options);
}

}  // namespace mpi
}  // namespace orthobatch
