#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <string>

#include "orthobatch/backend/team.hpp"

namespace orthobatch::detail {

/// Calls `functor(index)` below `count`. A `nested` caller is a CPU thread inside a kernel, where Kokkos
/// allows no launch, so it takes every index itself.
template <class Exec, std::signed_integral Index, class Functor>
void launch_range(const std::string& label, const Exec& exec, Index count, const Functor& functor,
                  [[maybe_unused]] bool nested = false) {
  if constexpr (!is_gpu<Exec>) {
    if (nested) {
      for (Index index = 0; index < count; ++index) functor(index);
      return;
    }
  }
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec, 0, count), functor);
}

}  // namespace orthobatch::detail
