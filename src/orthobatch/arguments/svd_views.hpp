// The compile-time checks of an SVD call.
#pragma once

#include "orthobatch/arguments/svd_checks.hpp"
#include "orthobatch/arguments/views.hpp"

namespace orthobatch::detail {

/// Reports the first broken rule in one sentence. Callers compile nothing more if it returns false.
template <class Exec, class A, class U, class S, class Vh, class StatusView>
constexpr bool valid_svd_views() {
  constexpr int rank = rank_of<A>;
  constexpr bool never = rank > 99;
  if constexpr (!valid_call<Exec, A, U, S, Vh, StatusView>()) {
    return false;
  } else if constexpr (!OmittedOrOfRank<U, rank> || !OmittedOrOfRank<Vh, rank>) {
    static_assert(never, "orthobatch::svd: U and Vh must each be none or a View of A's rank.");
  } else if constexpr (!OmittedOrOfRank<S, rank - 1>) {
    static_assert(never, "orthobatch::svd: S must be a View with one index fewer than A.");
  } else if constexpr (!OmittedOrWritable<U, ScalarOf<A>> || !OmittedOrWritable<Vh, ScalarOf<A>>) {
    static_assert(never, "orthobatch::svd: U and Vh must hold A's scalar type, not const.");
  } else if constexpr (!OmittedOrWritable<S, RealOf<ScalarOf<A>>>) {
    static_assert(never, "orthobatch::svd: S must hold the real type of A's scalar, not const.");
  } else {
    return valid_status<StatusView, rank>();
  }
  return false;
}

template <class A, class U, class S, class Vh, class StatusView>
SvdArguments describe_svd(const A& a, const U& u, const S& s, const Vh& vh, const StatusView& status) {
  constexpr bool batched = rank_of<A> == 3;
  return {describe("A", a, batched), describe("U", u, batched), describe("S", s, batched),
          describe("Vh", vh, batched), describe("status", status, batched)};
}

/// Orients the arrays to match `canonical_shape`.
template <SupportedScalar Scalar>
SvdArrays<Scalar> canonical_arrays(const SvdArguments& arguments) {
  const bool wide = arguments.a.extents[1] < arguments.a.extents[2];
  const BatchReference<const Scalar> a = arguments.a.reference<const Scalar>();
  const BatchReference<Scalar> u = arguments.u.reference<Scalar>();
  const BatchReference<Scalar> v = arguments.vh.reference<Scalar>().transposed();
  return {wide ? a.transposed() : a, wide ? v : u, arguments.s.reference<RealOf<Scalar>>(), wide ? u : v,
          arguments.status.reference<Status>()};
}

}  // namespace orthobatch::detail
