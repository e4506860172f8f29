#include "orthobatch/arguments/overlap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace orthobatch::detail {
namespace {

const std::array<char, 8192> memory{};

Array random_array(std::mt19937& engine) {
  Array array{.given = true, .element_bytes = std::size_t{4} << (engine() % 3)};
  array.data = memory.data() + 4 * (engine() % 64);
  for (int axis = 0; axis < 3; ++axis) {
    array.extents[axis] = static_cast<std::int64_t>(1 + engine() % 4);
    array.strides[axis] = static_cast<std::int64_t>(engine() % 30);
  }
  return array;
}

/// How often each byte is covered.
std::vector<int> coverage(const Array& array) {
  std::vector<int> counts(memory.size());
  for (std::int64_t index = 0; index < array.extents[0] * array.extents[1] * array.extents[2]; ++index) {
    std::int64_t offset = 0;
    for (std::int64_t axis = 0, rest = index; axis < 3; rest /= array.extents[axis++]) {
      offset += rest % array.extents[axis] * array.strides[axis];
    }
    const std::size_t first =
        static_cast<const char*>(array.data) - memory.data() + offset * array.element_bytes;
    for (std::size_t byte = 0; byte < array.element_bytes; ++byte) ++counts.at(first + byte);
  }
  return counts;
}

TEST(Overlap, AgreesWithCountingEveryByte) {
  std::mt19937 engine(1);
  int overlapping = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const Array first = random_array(engine);
    const Array second = random_array(engine);
    const std::vector<int> first_counts = coverage(first);
    const bool shared =
        !std::ranges::equal(first_counts, coverage(second), [](int a, int b) { return a * b == 0; });
    overlapping += shared ? 1 : 0;
    ASSERT_EQ(overlap(first, second), shared) << trial;
    ASSERT_EQ(overlaps_itself(first), std::ranges::max(first_counts) > 1) << trial;
  }
  EXPECT_GT(overlapping, 500);
  EXPECT_LT(overlapping, 2500);
}

TEST(Overlap, IsDecidedForHugeInterleavedArrays) {
  const Array even{.given = true,
                   .data = memory.data(),
                   .element_bytes = 4,
                   .extents = {1 << 30, 32, 32},
                   .strides = {2048, 2, 64}};
  Array odd = even;
  odd.data = memory.data() + 4;
  EXPECT_FALSE(overlap(even, odd));
  EXPECT_FALSE(overlaps_itself(even));
  odd.data = memory.data() + 8;
  EXPECT_TRUE(overlap(even, odd));
}

}  // namespace
}  // namespace orthobatch::detail
