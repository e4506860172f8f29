// When a sweep leaves out the pairs of small columns. The surplus columns of a rank-deficient matrix sink as
// the large ones clean them. Rotating them against each other undoes that work, and they then sink linearly
// instead of quadratically.
//
// A sweep defers the pairs below a level if some column has sunk there, and a gap parts it from the large
// ones. Each such sweep lowers the level, so there are at most four, and none is the last.
#pragma once

#include "orthobatch/core/number.hpp"
#include "orthobatch/jacobi/deferral_tuning.hpp"

namespace orthobatch::detail {

ORTHOBATCH_INLINE constexpr bool is_worth_deferring(int columns) {
  return columns >= deferral_tuning::least_columns;
}

/// All norms and levels are squared, but for the constructor's.
template <class Real>
class Deferral {
  using Float = FloatOf<Real>;
  using Mask = MaskOf<Real>;

 public:
  Deferral() = default;
  ORTHOBATCH_INLINE explicit Deferral(const Real& smallest_norm)
      : unit_(smallest_norm * smallest_norm), level_(times(unit_, deferral_tuning::level_step)) {}

  [[nodiscard]] ORTHOBATCH_INLINE Mask is_sinking(const Real& squared_norm) const {
    return squared_norm > times(unit_, deferral_tuning::bottom * Limits<Float>::epsilon) &&
           squared_norm < level_;
  }

  [[nodiscard]] ORTHOBATCH_INLINE Mask fills_gap(const Real& squared_norm) const {
    return level_ <= squared_norm && squared_norm < times(unit_, deferral_tuning::gap_top);
  }

  /// The level for the next sweep, which is zero unless it `defers`.
  ORTHOBATCH_INLINE Real take_level(const Mask& defers) {
    const Real taken = select(defers, level_, Real(0));
    level_ = select(defers, times(level_, deferral_tuning::level_step), level_);
    return taken;
  }

 private:
  static ORTHOBATCH_INLINE Real times(const Real& squared_norm, Float ratio) {
    return squared_norm * Real(ratio * ratio);
  }

  Real unit_;
  Real level_;
};

}  // namespace orthobatch::detail
