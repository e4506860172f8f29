#pragma once

#include "orthobatch/backend/real.hpp"

namespace orthobatch::detail {

/// A non-negative real to about six digits, for tests and scales that need no more. A GPU then compares the
/// upper words of doubles as integers, which leaves its scarce double-precision units to the arithmetic.
/// A negative one only compares below zero.
template <class Real>
class Rough {
 public:
  ORTHOBATCH_INLINE explicit Rough(const Real& value) : value_(value) {}
  [[nodiscard]] ORTHOBATCH_INLINE Real value() const { return value_; }
  [[nodiscard]] ORTHOBATCH_INLINE Rough smaller_of(const Rough& other) const {
    return Rough(smaller(value_, other.value_));
  }
  [[nodiscard]] ORTHOBATCH_INLINE Rough larger_of(const Rough& other) const {
    return Rough(larger(value_, other.value_));
  }
  ORTHOBATCH_INLINE auto operator>(const Rough& other) const { return value_ > other.value_; }

 private:
  Real value_;
};

#ifdef ORTHOBATCH_DEVICE_PASS
template <>
class Rough<double> {
 public:
  ORTHOBATCH_INLINE explicit Rough(double value)
      : word_(static_cast<std::int32_t>(cast_bits<std::int64_t>(value) >> 32)) {}
  [[nodiscard]] ORTHOBATCH_INLINE double value() const {
    return cast_bits<double>(std::int64_t{word_} << 32);
  }
  [[nodiscard]] ORTHOBATCH_INLINE Rough smaller_of(const Rough& other) const {
    return *this > other ? other : *this;
  }
  [[nodiscard]] ORTHOBATCH_INLINE Rough larger_of(const Rough& other) const {
    return *this > other ? *this : other;
  }
  ORTHOBATCH_INLINE bool operator>(const Rough& other) const { return word_ > other.word_; }

 private:
  std::int32_t word_;
};
#endif

}  // namespace orthobatch::detail
