#pragma once

#include <type_traits>
#include <utility>

namespace orthobatch::detail {

/// Calls `use(std::integral_constant<int, variant>)`, which turns a table's row into a template argument.
template <int Count, class Use>
void with_variant(int variant, const Use& use) {
  [&]<int... Row>(std::integer_sequence<int, Row...>) {
    ((variant == Row ? use(std::integral_constant<int, Row>{}) : void()), ...);
  }
  (std::make_integer_sequence<int, Count>{});
}

}  // namespace orthobatch::detail
