// What the public calls need to know of their arguments' types.
#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>

#include "orthobatch/arguments/array.hpp"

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
