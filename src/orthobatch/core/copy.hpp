#pragma once

#include <algorithm>
#include <array>

#include "orthobatch/core/chore.hpp"

namespace orthobatch::detail {

/// Copies a batch between any two layouts, with zeros where the target is larger. A warp takes a patch that
/// lies along the smallest stride of both, so it uses whole memory transactions. Its `layers()` stand
/// for the matrices, which they are if both layouts keep matrices apart.
template <SupportedScalar Target, SupportedScalar Source>
class CopyBatch {
  static constexpr int run = 8;

  struct Axis {
    std::int64_t extent;
    std::int64_t given;
    std::int64_t target_stride;
    std::int64_t source_stride;
  };

 public:
  static constexpr Crew crew = Crew::Warp;

  CopyBatch(const Operand<const Source>& source, const Operand<Target>& target, std::int64_t batch, int lanes)
      : source_(source.data.data), target_(target.data.data) {
    std::array axes{
        Axis{target.rows, source.rows, target.data.row_stride, source.data.row_stride},
        Axis{target.columns, source.columns, target.data.column_stride, source.data.column_stride},
        Axis{batch, batch, target.data.matrix_stride, source.data.matrix_stride}};
    const auto by_target = [](const Axis& axis) { return std::pair(axis.extent == 1, axis.target_stride); };
    const auto by_source = [](const Axis& axis) { return std::pair(axis.extent == 1, axis.source_stride); };
    std::ranges::sort(axes, {}, by_target);
    const auto fastest = std::ranges::min_element(axes, {}, by_source);
    const bool crossed = fastest != axes.begin();
    if (crossed) std::swap(*fastest, axes[1]);
    std::ranges::copy(axes, axes_);
    lanes_along_ = crossed ? at_most(lanes, run) : lanes;
    length_ = lanes == 1 ? 8 * run : lanes_along_;
    width_ = lanes / lanes_along_ * run;
    along_ = divide_up(axes[0].extent, length_);
    across_ = divide_up(axes[1].extent, width_);
  }

  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t items() const { return along_ * across_; }
  [[nodiscard]] std::int64_t layers() const { return axes_[2].extent; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t outer, std::int64_t item) const {
    const std::int64_t band = quotient(item, along_);
    const int spacing = width_ / run;
    const std::int64_t middle = band * width_ + team.lane() / lanes_along_;
    const std::int64_t first = (item - band * along_) * length_;
    const auto room = static_cast<int>(axes_[1].extent - middle);
    for (std::int64_t inner = first + team.lane() % lanes_along_;
         inner < at_most(first + length_, axes_[0].extent); inner += lanes_along_) {
      const bool given = inner < axes_[0].given && outer < axes_[2].given;
      const int readable = given ? static_cast<int>(axes_[1].given - middle) : 0;
      std::int64_t from =
          inner * axes_[0].source_stride + middle * axes_[1].source_stride + outer * axes_[2].source_stride;
      std::int64_t to =
          inner * axes_[0].target_stride + middle * axes_[1].target_stride + outer * axes_[2].target_stride;
      Source values[run];
      ORTHOBATCH_UNROLL
      for (int i = 0; i < run; ++i, from += spacing * axes_[1].source_stride)
        values[i] = i * spacing < readable ? source_[from] : Source{};
      ORTHOBATCH_UNROLL
      for (int i = 0; i < run; ++i, to += spacing * axes_[1].target_stride) {
        if (i * spacing < room) target_[to] = converted(values[i]);
      }
    }
  }

 private:
  /// A NaN becomes one in both parts.
  static ORTHOBATCH_INLINE Target converted(const Source& value) {
    if constexpr (std::same_as<Source, Target>) {
      return value;
    } else {
      return {value, value * 0 + 0};
    }
  }

  const Source* source_;
  Target* target_;
  Axis axes_[3];
  int lanes_along_;
  int length_;  ///< Of a patch, along the target's smallest stride.
  int width_;
  std::int64_t along_;
  std::int64_t across_;
};

}  // namespace orthobatch::detail
