// The arguments of a call inside a kernel: Views, plain arrays and `none`, all as `Dense`.
#pragma once

#include "orthobatch/arguments/views.hpp"
#include "orthobatch/backend/ieee.hpp"
#include "orthobatch/core/product.hpp"
#include "orthobatch/jacobi/dense_jacobi.hpp"

namespace orthobatch::detail {

/// A matrix of `Rank` 2 or a vector of `Rank` 1. `Rank` 0 is either.
template <class Value, int Rank>
struct Argument : Dense<Value> {
  bool is_vector = false;

  ORTHOBATCH_INLINE Argument(None /*omitted*/) : Dense<Value>{} {}

  template <View Given>
  ORTHOBATCH_INLINE Argument(const Given& view) : Dense<Value>{}, is_vector(rank_of<Given> == 1) {
    constexpr int rank = rank_of<Given>;
    static_assert(Rank == 0 ? rank == 1 || rank == 2 : rank == Rank,
                  "orthobatch: inside a kernel, a matrix is a View of rank 2 and a vector one of rank 1.");
    static_assert(
        std::same_as<typename Given::value_type, Value> || std::same_as<const ScalarOf<Given>, Value>,
        "orthobatch: each View must hold A's scalar (its real type for S, int for perm), and an output "
        "must not be const.");
    static_assert(OmittedOrStrided<Given>,
                  "orthobatch: every View must have LayoutLeft, LayoutRight or LayoutStride.");
    require_subnormals();
    this->data = view.data();
    this->row_stride = static_cast<std::int64_t>(view.stride(0));
    this->rows = static_cast<int>(view.extent(0));
    this->columns = 1;
    this->given = true;
    if constexpr (rank == 2) {
      this->column_stride = static_cast<std::int64_t>(view.stride(1));
      this->columns = static_cast<int>(view.extent(1));
    }
  }

  template <std::size_t M, std::size_t N>
  requires(Rank != 1) ORTHOBATCH_INLINE Argument(Value (&array)[M][N])
      : Dense<Value>{{reinterpret_cast<Value*>(&array), N, 1}, M, N, true} {
    require_subnormals();
  }

  template <std::size_t N>
  requires(Rank != 2) ORTHOBATCH_INLINE Argument(Value (&array)[N])
      : Dense<Value>{{array, 1, 0}, N, 1, true}, is_vector(true) {}
};

template <class A>
struct KernelMatrix {
  static_assert(rank_of<A> == 2,
                "orthobatch: inside a kernel, A must be a View of rank 2 or an array T[M][N].");
  using Scalar = ScalarOf<A>;
  static constexpr int bound = unbounded;
};

template <class Value, std::size_t M, std::size_t N>
struct KernelMatrix<Value[M][N]> {
  using Scalar = std::remove_const_t<Value>;
  static constexpr int bound = at_least(M, N);
};

template <class A>
struct Traits : KernelMatrix<std::remove_cvref_t<A>> {
  static_assert(!has_fast_math<A>,
                "orthobatch: calls inside a kernel need IEEE arithmetic to scale and to detect NaN, so "
                "compile this file with -fno-fast-math.");
};

template <class Cells>
concept WorkArray = View<std::remove_cvref_t<Cells>> || std::is_array_v<std::remove_reference_t<Cells>>;

// The types of the arguments after A.
template <class A>
using InMatrix = Argument<const typename Traits<A>::Scalar, 2>;
template <class A>
using InVector = Argument<const typename Traits<A>::Scalar, 1>;
template <class A>
using InVectors = Argument<const typename Traits<A>::Scalar, 0>;
template <class A>
using OutMatrix = Argument<typename Traits<A>::Scalar, 2>;
template <class A>
using OutVector = Argument<typename Traits<A>::Scalar, 1>;
template <class A>
using OutVectors = Argument<typename Traits<A>::Scalar, 0>;
template <class A>
using OutValues = Argument<RealOf<typename Traits<A>::Scalar>, 1>;
using Permutation = Argument<int, 1>;

template <class A, class Cells>
ORTHOBATCH_INLINE Work<typename Traits<A>::Scalar> work_of(Cells&& cells) {
  static_assert(SupportedScalar<typename Traits<A>::Scalar>,
                "orthobatch: A must hold float, double or a Kokkos::complex of either.");
  const OutVector<A> vector(cells);
  if constexpr (View<std::remove_cvref_t<Cells>>) {
    return {vector.data, vector.row_stride, cells.extent(0)};
  } else {
    return {vector.data, 1, sizeof(cells) / sizeof(cells[0])};
  }
}

/// C's vectors as columns. One vector is the same from either side.
template <class Scalar>
ORTHOBATCH_INLINE Dense<Scalar> vectors_of(Side side, const Argument<Scalar, 0>& c) {
  return side == Side::Right && !c.is_vector ? c.transposed() : Dense<Scalar>(c);
}

}  // namespace orthobatch::detail
