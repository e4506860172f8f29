#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace orthobatch::testing {

/// Seeded draws that are the same with every standard library.
class Picker {
 public:
  explicit Picker(std::uint64_t seed) : state_(12345 + seed) {}

  /// A number below the count.
  int operator()(std::size_t count) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int>((state_ >> 33U) % count);
  }

  template <class Choices>
  auto one_of(const Choices& choices) {
    return choices[(*this)(std::size(choices))];
  }

  /// A number from `least` to `most`, each order of magnitude being as likely.
  int any_magnitude(int least, int most) {
    constexpr int steps = 1 << 24;
    const double share = static_cast<double>((*this)(steps)) / steps;
    return std::min(static_cast<int>(least * std::pow((most + 1.0) / least, share)), most);
  }

 private:
  std::uint64_t state_;
};

}  // namespace orthobatch::testing
