// Householder QR, and what uses its factors. With k = min(m, n), tau is (batch, k).
//
// Each call enqueues on `exec` and returns. It waits on `exec` only for shapes that need a workspace, which
// a uniform max(m, n) <= 64 never does. With rank-2 matrices, every argument drops its first index. If
// extents disagree or an output overlaps another argument, it throws std::invalid_argument before anything is
// written.
#pragma once

#include "orthobatch/qr_plan.hpp"

namespace orthobatch {

namespace detail {

template <QrRoutine routine, class Exec, class Input, class... Others>
void qr_once(std::string_view name, const Exec& exec, Side side, Op op, const Input& input,
             const Others&... others) {
  if constexpr (valid_qr_views<routine, Exec, MatricesOf<Input>, Others...>()) {
    const QrArguments arguments = describe_qr<routine>(matrices_of(input), others...);
    const bool is_varying = describe_shapes<Exec>(input).given;
    const QrOptions options{
        .varying = is_varying,
        .interleaved = !is_varying && (arguments.input.interleaved() || arguments.output.interleaved())};
    run_once(PlannedQr<routine, ScalarOf<MatricesOf<Input>>, Exec>(
                 name, exec, infer_request(routine, arguments, side, op), options, Workspace::Borrowed),
             exec, input, others...);
  }
}

}  // namespace detail

/// A(b) = Q(b) R(b), in place and in the format of LAPACK's geqrf.
///
/// \param a       (batch, m, n). Receives R on and above a real diagonal, and the reflectors below.
/// \param tau     Receives their scales: Q is the product of the I - tau v v^H.
/// \param status  (batch) of `Status`.
template <class Exec, class A, class Tau, class StatusView = None>
void qr(const Exec& exec, const A& a, const Tau& tau, const StatusView& status = {}) {
  detail::qr_once<detail::QrRoutine::Factor>("qr", exec, Side::Left, Op::None, a, none, tau, none, status);
}

/// Writes the first columns of Q.
///
/// \param packed  (batch, m, n), from `qr` or geqrf. R is not read.
/// \param q       (batch, m, c) with k <= c <= m. It may be `packed`, or share its leading columns.
template <class Exec, class Packed, class Tau, class Q>
void form_q(const Exec& exec, const Packed& packed, const Tau& tau, const Q& q) {
  detail::qr_once<detail::QrRoutine::Form>("form_q", exec, Side::Left, Op::None, packed, q, tau, none, none);
}

/// C <- op(Q) C from the left, or C <- C op(Q) from the right.
///
/// \param packed  (batch, m, n), from `qr` or geqrf. Q is m x m.
/// \param c       (batch, m, any) from the left, (batch, any, m) from the right, or one vector (batch, m).
template <class Exec, class Packed, class Tau, class C>
void apply_q(const Exec& exec, Side side, Op op, const Packed& packed, const Tau& tau, const C& c) {
  detail::qr_once<detail::QrRoutine::Apply>("apply_q", exec, side, op, packed, c, tau, none, none);
}

/// The thin factors written out. R's diagonal is non-negative, so those of a matrix of full rank are unique.
///
/// \param a  (batch, m, n). Only read, unless `q` is `a` or its leading columns.
/// \param q  (batch, m, k), or `none`.
/// \param r  (batch, k, n), with zeros below the diagonal.
template <class Exec, class A, class Q, class R = None, class StatusView = None>
void orthonormalize(const Exec& exec, const A& a, const Q& q, const R& r = {},
                    const StatusView& status = {}) {
  detail::qr_once<detail::QrRoutine::Orthonormalize>("orthonormalize", exec, Side::Left, Op::None, a, q, none,
                                                     r, status);
}

}  // namespace orthobatch
