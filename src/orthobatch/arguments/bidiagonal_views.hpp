// The compile-time checks of `gebrd`, `stedc`, `bdsdc` and `bdsqr`. Each reports the first broken rule in one
// sentence, and callers compile nothing more if it returns false.
#pragma once

#include "orthobatch/arguments/bidiagonal_checks.hpp"
#include "orthobatch/arguments/views.hpp"

namespace orthobatch::detail {

template <class Exec, class A, class D, class E, class TauQ, class TauP, class StatusView>
constexpr bool valid_gebrd_views() {
  constexpr int rank = rank_of<A>;
  constexpr bool never = rank > 99;
  if constexpr (!valid_call<Exec, A, D, E, TauQ, TauP, StatusView>()) {
    return false;
  } else if constexpr (!AllOfRank<rank - 1, D, E, TauQ, TauP>) {
    static_assert(never, "orthobatch::gebrd: d, e, tauq and taup must be Views with one index fewer than A.");
  } else if constexpr (!AllWritable<ScalarOf<A>, A, TauQ, TauP>) {
    static_assert(never, "orthobatch::gebrd: A, tauq and taup must hold the same scalar type, not const.");
  } else if constexpr (!AllWritable<RealOf<ScalarOf<A>>, D, E>) {
    static_assert(never, "orthobatch::gebrd: d and e must hold the real type of A's scalar, not const.");
  } else {
    return valid_status<StatusView, rank>();
  }
  return false;
}

template <class Exec, class D, class E, class Left, class Values, class Right, class StatusView>
constexpr bool valid_diagonal_views() {
  constexpr int rank = rank_of<D>;
  constexpr bool never = rank > 99;
  if constexpr (!AllOfRank<1, D, E> && !AllOfRank<2, D, E>) {
    static_assert(never, "orthobatch: d and e must both be Views of rank 2 (a batch) or 1 (one matrix).");
  } else if constexpr (!std::floating_point<ScalarOf<D>> || !SupportedScalar<ScalarOf<D>> ||
                       !std::same_as<ScalarOf<D>, ScalarOf<E>>) {
    static_assert(never, "orthobatch: d and e must both hold float or both hold double.");
  } else if constexpr (!valid_arrays<Exec, D, E, Left, Values, Right, StatusView>()) {
    return false;
  } else if constexpr (!OmittedOrOfRank<Values, rank> || !OmittedOrOfRank<Left, rank + 1> ||
                       !OmittedOrOfRank<Right, rank + 1>) {
    static_assert(never, "orthobatch: the values must have d's rank, and the vectors one index more.");
  } else if constexpr (!AllWritable<ScalarOf<D>, Left, Values, Right>) {
    static_assert(never, "orthobatch: the values and vectors must hold d's type, not const.");
  } else {
    return valid_status<StatusView, rank + 1>();
  }
  return false;
}

template <class A, class D, class E, class TauQ, class TauP, class StatusView>
BidiagonalArguments describe_gebrd(const A& a, const D& d, const E& e, const TauQ& tauq, const TauP& taup,
                                   const StatusView& status) {
  constexpr bool batched = rank_of<A> == 3;
  return {describe("d", d, batched), describe("e", e, batched),       describe("status", status, batched),
          describe("A", a, batched), describe("tauq", tauq, batched), describe("taup", taup, batched)};
}

template <class D, class E, class Left, class Values, class Right, class StatusView>
BidiagonalArguments describe_diagonals(BidiagonalRoutine routine, const D& d, const E& e, const Left& left,
                                       const Values& values, const Right& right, const StatusView& status) {
  constexpr bool batched = rank_of<D> == 2;
  const bool symmetric = routine == BidiagonalRoutine::Stedc;
  return {.d = describe("d", d, batched),
          .e = describe("e", e, batched),
          .status = describe("status", status, batched),
          .left = describe("U", left, batched),
          .values = describe(symmetric ? "W" : "S", values, batched),
          .right = describe(symmetric ? "Z" : "Vh", right, batched)};
}

}  // namespace orthobatch::detail
