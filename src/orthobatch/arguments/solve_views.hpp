// The compile-time checks of `qr_pivoted`, `lstsq`, `pinv` and `polar`.
#pragma once

#include "orthobatch/arguments/solve_checks.hpp"
#include "orthobatch/arguments/views.hpp"

namespace orthobatch::detail {

enum class Solver { QrPivoted, Lstsq, Pinv, Polar };

/// Reports the first broken rule in one sentence. Callers compile nothing more if it returns false. The
/// arguments are in the roles of `EachRoutine`, and one that the routine lacks is `None`.
template <Solver solver, class Exec, class A, class First, class Second, class Permutation, class Rank,
          class StatusView>
constexpr bool valid_solve_views() {
  constexpr int rank = rank_of<A>;
  constexpr bool never = rank > 99;
  constexpr bool pivots = solver == Solver::QrPivoted;
  constexpr bool solves = solver == Solver::Lstsq;
  if constexpr (!valid_call<Exec, A, First, Second, Permutation, Rank, StatusView>()) {
    return false;
  } else if constexpr (pivots && !AllOfRank<rank - 1, Second, Permutation>) {
    static_assert(never, "orthobatch::qr_pivoted: tau and perm must be Views with one index fewer than A.");
  } else if constexpr (pivots && !(AllWritable<ScalarOf<A>, A, Second> && AllWritable<int, Permutation>)) {
    static_assert(
        never, "orthobatch::qr_pivoted: A and tau must hold the same scalar type and perm int, not const.");
  } else if constexpr (solves && !((rank_of<First> == rank || rank_of<First> == rank - 1) &&
                                   (rank_of<Second> == rank || rank_of<Second> == rank - 1))) {
    static_assert(never, "orthobatch::lstsq: B and X must be Views of A's rank, or with one index fewer.");
  } else if constexpr (solver == Solver::Pinv && rank_of<First> != rank) {
    static_assert(never, "orthobatch::pinv: P must be a View of A's rank.");
  } else if constexpr (solver == Solver::Polar &&
                       !(OmittedOrOfRank<First, rank> && OmittedOrOfRank<Second, rank>)) {
    static_assert(never, "orthobatch::polar: W and H must each be none or a View of A's rank.");
  } else if constexpr (!OmittedOrWritable<First, ScalarOf<A>> ||
                       !(OmittedOrWritable<Second, ScalarOf<A>> ||
                         (solves && OmittedOrWritable<Second, const ScalarOf<A>>))) {
    static_assert(never,
                  "orthobatch: B, X, P, W and H must hold A's scalar type, and an output must not be const.");
  } else if constexpr (!OmittedOrOfRank<Rank, rank - 2> || !OmittedOrWritable<Rank, int>) {
    static_assert(never, "orthobatch: rank must be a View of int with two indices fewer than A.");
  } else {
    return valid_status<StatusView, rank>();
  }
  return false;
}

template <Solver solver, class A, class First, class Second, class Permutation, class Rank, class StatusView>
EachArguments describe_solve(const A& a, const Array& shapes, const First& first, const Second& second,
                             const Permutation& permutation, const Rank& rank, const StatusView& status) {
  constexpr bool batched = rank_of<A> == 3;
  return {describe("A", a, batched),
          shapes,
          describe(solver == Solver::Polar  ? "W"
                   : solver == Solver::Pinv ? "P"
                                            : "X",
                   first, batched),
          describe(solver == Solver::Polar   ? "H"
                   : solver == Solver::Lstsq ? "B"
                                             : "tau",
                   second, batched),
          describe("status", status, batched),
          describe("rank", rank, batched),
          describe("perm", permutation, batched)};
}

}  // namespace orthobatch::detail
