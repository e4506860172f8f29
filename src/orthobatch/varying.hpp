#pragma once

#include "orthobatch/arguments/views.hpp"

namespace orthobatch {

template <class Matrices, class Shapes>
struct Varying {
  Matrices matrices;
  Shapes shapes;
};

/// Stands in place of A or QR, in every routine, for a batch whose sizes differ.
///
/// Each matrix is the leading block of its padded slot, and so is each result. Factors are thin. The padding
/// of inputs is neither read nor written, and that of outputs is zeroed. A shape that doesn't fit its slot,
/// or that the routine doesn't take, gets `Status::InvalidShape` and NaN in its outputs.
///
/// \param shapes  (batch, 2) of int: each matrix's m and n. It lies where the matrices do.
template <detail::View Matrices, detail::View Shapes>
Varying<Matrices, Shapes> varying(const Matrices& matrices, const Shapes& shapes) {
  static_assert(
      detail::rank_of<Shapes> + 1 == detail::rank_of<Matrices> && std::same_as<detail::ScalarOf<Shapes>, int>,
      "orthobatch::varying: shapes must be a View of int with one index fewer than A.");
  return {matrices, shapes};
}

namespace detail {

template <class A>
const A& matrices_of(const A& a) {
  return a;
}

template <class Matrices, class Shapes>
const Matrices& matrices_of(const Varying<Matrices, Shapes>& a) {
  return a.matrices;
}

template <class A>
using MatricesOf = std::remove_cvref_t<decltype(matrices_of(std::declval<const A&>()))>;

/// They are not given unless A is varying.
template <class Exec, class A>
Array describe_shapes(const A& /*a*/) {
  return {.name = "shapes"};
}

template <class Exec, class Matrices, class Shapes>
Array describe_shapes(const Varying<Matrices, Shapes>& a) {
  static_assert(valid_arrays<Exec, Shapes>());
  return describe("shapes", a.shapes, rank_of<Matrices> == 3);
}

}  // namespace detail
}  // namespace orthobatch
