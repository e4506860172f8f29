#pragma once

#include "orthobatch/svd_plan.hpp"

namespace orthobatch {

namespace detail {

template <class Exec, class A, class U, class S, class Vh, class StatusView>
void svd_once(std::string_view routine, const Exec& exec, const A& a, const U& u, const S& s, const Vh& vh,
              const StatusView& status, SvdOptions options) {
  if constexpr (valid_svd_views<Exec, MatricesOf<A>, U, S, Vh, StatusView>()) {
    const SvdArguments arguments = describe_svd(matrices_of(a), u, s, vh, status);
    const Array shapes = describe_shapes<Exec>(a);
    options.varying = shapes.given;
    options.interleaved = !shapes.given && (arguments.a.interleaved() || arguments.u.interleaved() ||
                                            arguments.vh.interleaved());
    run_once(PlannedSvd<ScalarOf<MatricesOf<A>>, Exec>(
                 routine, exec, infer_request(routine, arguments, options), Workspace::Borrowed),
             exec, arguments, shapes);
  }
}

}  // namespace detail

/// The singular value decomposition of every matrix in a batch: A(b) = U(b) diag(S(b)) Vh(b).
///
/// Enqueues on `exec` and returns. It waits on `exec` only for shapes that need a workspace, which
/// max(m, n) <= 64 does only for a bidiagonal method. With a rank-2 `a`, every argument drops its first
/// index. Any output may be `none`.
///
/// \param a       (batch, m, n), only read. k is min(m, n).
/// \param u       (batch, m, k) for the thin factor, or (batch, m, m) for a full basis.
/// \param s       (batch, k), real. Receives the singular values in descending order.
/// \param vh      (batch, k, n) or (batch, n, n).
/// \param status  (batch) of `Status`.
/// \throws std::invalid_argument if extents disagree, an output overlaps another argument or an option is
///         out of range; nothing has been written then.
template <class Exec, class A, class U, class S, class Vh, class StatusView>
void svd(const Exec& exec, const A& a, const U& u, const S& s, const Vh& vh, const StatusView& status,
         const SvdOptions& options = {}) {
  detail::svd_once("svd", exec, a, u, s, vh, status, options);
}

template <class Exec, class A, class U, class S, class Vh>
void svd(const Exec& exec, const A& a, const U& u, const S& s, const Vh& vh, const SvdOptions& options = {}) {
  svd(exec, a, u, s, vh, none, options);
}

/// `svd` without vectors.
template <class Exec, class A, class S, class StatusView>
void svd_values(const Exec& exec, const A& a, const S& s, const StatusView& status,
                const SvdOptions& options = {}) {
  detail::svd_once("svd_values", exec, a, none, s, none, status, options);
}

template <class Exec, class A, class S>
void svd_values(const Exec& exec, const A& a, const S& s, const SvdOptions& options = {}) {
  svd_values(exec, a, s, none, options);
}

}  // namespace orthobatch
