#pragma once

#include <type_traits>
#include <utility>

#include "orthobatch/backend/launch_shape.hpp"
#include "orthobatch/plan/wavefront_tuning.hpp"

namespace orthobatch::detail {

/// Calls `use(std::integral_constant<int, variant>)`, which turns a table's row into a template argument.
template <int Count, class Use>
void with_variant(int variant, const Use& use) {
  [&]<int... Row>(std::integer_sequence<int, Row...>) {
    ((variant == Row ? use(std::integral_constant<int, Row>{}) : void()), ...);
  }
  (std::make_integer_sequence<int, Count>{});
}

/// Launches a kernel within the bounds of its `rung`, from the table for warps of that many lanes.
template <int WarpLanes, class Launcher, class Kernel>
void launch_rung(const Launcher& launcher, const LaunchShape& shape, const Kernel& kernel) {
  constexpr int registers = Kernel::rung.registers;
  constexpr int waves = WarpLanes == wavefront_lanes ? wavefront_registers / registers : 1;
  launcher.template launch<Kernel::rung.threads, registers, waves>(shape, kernel);
}

}  // namespace orthobatch::detail
