// What the public calls need to know of their arguments' types.
#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>

#include "orthobatch/arguments/array.hpp"
#include "orthobatch/core/scalars.hpp"
#include "orthobatch/core/status.hpp"

namespace orthobatch {

struct None {};

/// Stands for an output that is not wanted.
inline constexpr None none{};

namespace detail {

template <class T>
concept View = Kokkos::is_view<T>::value;

template <class T>
concept Omitted = std::same_as<T, None>;

template <View T>
using ScalarOf = typename T::non_const_value_type;

template <class Exec>
concept CompiledSpace = std::same_as<Exec, Kokkos::DefaultExecutionSpace> ||
    std::same_as<Exec, Kokkos::DefaultHostExecutionSpace>;

/// -1 for what is not a View. `rank` itself changed its kind between Kokkos versions.
template <class T>
inline constexpr int rank_of = -1;

template <View T>
inline constexpr int rank_of<T> = static_cast<int>(T::traits::rank);

template <class T, int Rank>
concept OmittedOrOfRank = Omitted<T> || rank_of<T>
== Rank;

template <class T, class Value>
concept OmittedOrWritable = Omitted<T> || std::same_as<typename T::value_type, Value>;

template <class T, class Exec>
concept OmittedOrReachable = Omitted<T> ||
    static_cast<bool>(Kokkos::SpaceAccessibility<Exec, typename T::memory_space>::accessible);

template <class T>
concept OmittedOrStrided = Omitted<T> || std::same_as<typename T::array_layout, Kokkos::LayoutLeft> ||
    std::same_as<typename T::array_layout, Kokkos::LayoutRight> ||
    std::same_as<typename T::array_layout, Kokkos::LayoutStride>;

template <class Exec, class... T>
concept AllReachable = (OmittedOrReachable<T, Exec> && ...);

template <class... T>
concept AllStrided = (OmittedOrStrided<T> && ...);

template <int Rank, class... T>
concept AllOfRank = ((rank_of<T> == Rank) && ...);

template <class Value, class... T>
concept AllWritable = (OmittedOrWritable<T, Value> && ...);

/// The rules of every routine for its arguments. Reports the first that is broken.
template <class Exec, class... Arrays>
constexpr bool valid_arrays() {
  constexpr bool never = sizeof...(Arrays) > 99;
  if constexpr (!CompiledSpace<Exec>) {
    static_assert(never, "orthobatch: exec must be the default or the default host execution space.");
  } else if constexpr (!((Omitted<Arrays> || View<Arrays>)&&...)) {
    static_assert(never, "orthobatch: each array must be a View, or none where it is not wanted.");
  } else if constexpr (!AllReachable<Exec, Arrays...>) {
    static_assert(never,
                  "orthobatch: exec cannot reach a View's memory space; copy it or pass another exec.");
  } else if constexpr (!AllStrided<Arrays...>) {
    static_assert(never, "orthobatch: every View must have LayoutLeft, LayoutRight or LayoutStride.");
  } else {
    return true;
  }
  return false;
}

/// The same for a routine whose first array holds the matrices.
template <class Exec, class A, class... Others>
constexpr bool valid_call() {
  constexpr int rank = rank_of<A>;
  constexpr bool never = rank > 99;
  if constexpr (rank != 2 && rank != 3) {
    static_assert(never, "orthobatch: A must be a View of rank 3 (a batch) or 2 (one matrix).");
  } else if constexpr (!SupportedScalar<ScalarOf<A>>) {
    static_assert(never, "orthobatch: A must hold float, double or a Kokkos::complex of either.");
  } else {
    return valid_arrays<Exec, A, Others...>();
  }
  return false;
}

template <class StatusView, int MatrixRank>
constexpr bool valid_status() {
  constexpr bool valid = OmittedOrOfRank<StatusView, MatrixRank - 2> && OmittedOrWritable<StatusView, Status>;
  static_assert(valid,
                "orthobatch: status must be a View of orthobatch::Status with two indices fewer than A.");
  return valid;
}

inline Array describe(std::string_view name, None /*omitted*/, bool /*batched*/) { return {.name = name}; }

template <View T>
Array describe(std::string_view name, const T& view, bool batched) {
  Array array{.name = name,
              .given = true,
              .data = view.data(),
              .element_bytes = sizeof(typename T::value_type),
              .first_axis = batched ? 0 : 1,
              .rank = rank_of<T>};
  if constexpr (rank_of < T >> 0) {
    for (int axis = 0; axis < rank_of<T>; ++axis) {
      array.extents[array.first_axis + axis] = static_cast<std::int64_t>(view.extent(axis));
      array.strides[array.first_axis + axis] = static_cast<std::int64_t>(view.stride(axis));
    }
  }
  return array;
}

}  // namespace detail
}  // namespace orthobatch
