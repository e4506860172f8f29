// The compile-time checks of a call of the QR family.
#pragma once

#include "orthobatch/arguments/qr_checks.hpp"
#include "orthobatch/arguments/views.hpp"

namespace orthobatch::detail {

/// Reports the first broken rule in one sentence. Callers compile nothing more if it returns false.
/// An argument that the routine lacks is `None`.
template <QrRoutine routine, class Exec, class Input, class Output, class Tau, class R, class StatusView>
constexpr bool valid_qr_views() {
  constexpr int rank = rank_of<Input>;
  constexpr bool never = rank > 99;
  constexpr bool factors = routine == QrRoutine::Factor;
  constexpr bool has_tau = routine != QrRoutine::Orthonormalize;
  constexpr bool may_be_vector = routine == QrRoutine::Apply;
  if constexpr (!valid_call<Exec, Input, Output, Tau, R, StatusView>()) {
    return false;
  } else if constexpr (has_tau && (rank_of<Tau> != rank - 1)) {
    static_assert(never, "orthobatch: tau must be a View with one index fewer than the matrices.");
  } else if constexpr (may_be_vector && (rank_of<Output> != rank) && (rank_of<Output> != rank - 1)) {
    static_assert(never, "orthobatch::apply_q: C must be a View of QR's rank, or with one index fewer.");
  } else if constexpr (routine == QrRoutine::Form && (rank_of<Output> != rank)) {
    static_assert(never, "orthobatch::form_q: Q must be a View of QR's rank.");
  } else if constexpr (!has_tau && !(OmittedOrOfRank<Output, rank> && OmittedOrOfRank<R, rank>)) {
    static_assert(never, "orthobatch::orthonormalize: Q and R must each be none or a View of A's rank.");
  } else if constexpr (factors && !(OmittedOrWritable<Input, ScalarOf<Input>> &&
                                    OmittedOrWritable<Tau, ScalarOf<Input>>)) {
    static_assert(never, "orthobatch::qr: A and tau must hold the same scalar type, not const.");
  } else if constexpr (!OmittedOrWritable<Tau, ScalarOf<Input>> &&
                       !OmittedOrWritable<Tau, const ScalarOf<Input>>) {
    static_assert(never, "orthobatch: tau must hold the scalar type of QR.");
  } else if constexpr (!OmittedOrWritable<Output, ScalarOf<Input>> ||
                       !OmittedOrWritable<R, ScalarOf<Input>>) {
    static_assert(never, "orthobatch: Q, R and C must hold the scalar type of the matrices, not const.");
  } else {
    return valid_status<StatusView, rank>();
  }
  return false;
}

template <QrRoutine routine, class Input, class Output, class Tau, class R, class StatusView>
QrArguments describe_qr(const Input& input, const Output& output, const Tau& tau, const R& r,
                        const StatusView& status) {
  constexpr bool batched = rank_of<Input> == 3;
  constexpr bool packed = routine == QrRoutine::Form || routine == QrRoutine::Apply;
  return {describe(packed ? "QR" : "A", input, batched),
          describe(routine == QrRoutine::Apply ? "C" : "Q", output, batched), describe("tau", tau, batched),
          describe("R", r, batched), describe("status", status, batched)};
}

}  // namespace orthobatch::detail
