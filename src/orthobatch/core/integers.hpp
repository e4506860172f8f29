#pragma once

#include <concepts>
#include <type_traits>

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

template <std::integral Integer>
ORTHOBATCH_INLINE constexpr Integer divide_up(Integer count, std::type_identity_t<Integer> divisor) {
  return (count + divisor - 1) / divisor;
}

template <std::integral Integer>
ORTHOBATCH_INLINE constexpr Integer round_up(Integer count, std::type_identity_t<Integer> multiple) {
  return divide_up(count, multiple) * multiple;
}

/// The size of the fewest equal parts of `count`, of at most `most` each.
constexpr int even_share(int count, int most) { return divide_up(count, divide_up(count, most)); }

template <std::integral Integer>
ORTHOBATCH_INLINE constexpr Integer at_most(Integer count, std::type_identity_t<Integer> limit) {
  return count < limit ? count : limit;
}

template <std::integral Integer>
ORTHOBATCH_INLINE constexpr Integer at_least(Integer count, std::type_identity_t<Integer> limit) {
  return count > limit ? count : limit;
}

/// Hands out aligned offsets into a block of scratch or workspace.
class ByteCursor {
 public:
  ORTHOBATCH_INLINE explicit constexpr ByteCursor(std::size_t alignment) : alignment_(alignment) {}

  ORTHOBATCH_INLINE constexpr std::size_t take(std::size_t bytes) {
    const std::size_t offset = end_;
    end_ += round_up(bytes, alignment_);
    return offset;
  }
  [[nodiscard]] ORTHOBATCH_INLINE constexpr std::size_t end() const { return end_; }

 private:
  std::size_t alignment_;
  std::size_t end_ = 0;
};

}  // namespace orthobatch::detail
