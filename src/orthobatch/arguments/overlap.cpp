#include "orthobatch/arguments/overlap.hpp"

#include <algorithm>
#include <numeric>

namespace orthobatch::detail {
namespace {

/// A sum of terms stride x count, each count between 0 and its own bound.
class StrideSum {
 public:
  void add(std::int64_t stride, std::int64_t bound) {
    if (stride == 0 || bound == 0) return;
    reach_ += stride * bound;
    int place = 0;
    while (place < size_ && terms_[place].stride > stride) ++place;
    if (place < size_ && terms_[place].stride == stride) {
      terms_[place].bound += bound;
      return;
    }
    for (int term = size_++; term > place; --term) terms_[term] = terms_[term - 1];
    terms_[place] = {stride, bound};
  }

  /// Whether the sum can lie between `low` and `high`.
  [[nodiscard]] bool reaches(std::int64_t low, std::int64_t high) const {
    int budget = 4096;
    return search(0, reach_, low, high, budget);
  }

 private:
  struct Term {
    std::int64_t stride;
    std::int64_t bound;
  };

  // Largest stride first: where strides nest, as in any subview, each level has at most two counts to try.
  bool search(int first, std::int64_t reach, std::int64_t low, std::int64_t high, int& budget) const {
    if (high < 0 || low > reach) return false;
    if (low <= 0) return true;
    std::int64_t divisor = 0;
    for (int term = first; term < size_; ++term) divisor = std::gcd(divisor, terms_[term].stride);
    if (divisor == 0 || high / divisor * divisor < low) return false;

    const auto [stride, bound] = terms_[first];
    const std::int64_t rest = reach - stride * bound;
    for (std::int64_t count = std::min(bound, high / stride); count >= 0 && --budget > 0; --count) {
      const std::int64_t taken = count * stride;
      if (low - taken > rest) break;
      if (search(first + 1, rest, low - taken, high - taken, budget)) return true;
    }
    return false;
  }

  std::array<Term, 6> terms_{};
  int size_ = 0;
  std::int64_t reach_ = 0;
};

std::int64_t span_bytes(const Array& array) {
  std::int64_t span = 1;
  for (int axis = 0; axis < 3; ++axis) span += array.strides[axis] * (array.extents[axis] - 1);
  return span * static_cast<std::int64_t>(array.element_bytes);
}

}  // namespace

bool overlap(const Array& first, const Array& second) {
  if (first.empty() || second.empty()) return false;
  // Counting the second array's indices down from its last element makes every term positive.
  const auto first_bytes = static_cast<std::int64_t>(first.element_bytes);
  const auto second_bytes = static_cast<std::int64_t>(second.element_bytes);
  std::int64_t distance =
      reinterpret_cast<std::intptr_t>(second.data) - reinterpret_cast<std::intptr_t>(first.data);
  if (distance >= span_bytes(first) || -distance >= span_bytes(second)) return false;
  StrideSum sum;
  for (int axis = 0; axis < 3; ++axis) {
    sum.add(first.strides[axis] * first_bytes, first.extents[axis] - 1);
    sum.add(second.strides[axis] * second_bytes, second.extents[axis] - 1);
    distance += second.strides[axis] * second_bytes * (second.extents[axis] - 1);
  }
  return sum.reaches(distance - first_bytes + 1, distance + second_bytes - 1);
}

bool overlaps_itself(const Array& array) {
  if (array.empty()) return false;
  // Two indices first differ on some axis, by 1 or more; on the later axes they differ in either direction.
  for (int leading = 0; leading < 3; ++leading) {
    if (array.extents[leading] == 1) continue;
    StrideSum sum;
    sum.add(array.strides[leading], array.extents[leading] - 2);
    std::int64_t target = -array.strides[leading];
    for (int axis = leading + 1; axis < 3; ++axis) {
      sum.add(array.strides[axis], 2 * (array.extents[axis] - 1));
      target += array.strides[axis] * (array.extents[axis] - 1);
    }
    if (sum.reaches(target, target)) return true;
  }
  return false;
}

}  // namespace orthobatch::detail
