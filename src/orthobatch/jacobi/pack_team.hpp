#pragma once

#include "orthobatch/core/reductions.hpp"

namespace orthobatch::detail {

/// A CPU thread with a SIMD pack. If the pack has more elements than matrices, it holds `span` adjacent rows
/// of each, and the elements of a matrix act as the lanes of a group. Both counts are powers of two.
struct PackTeam : SoloTeam {
  int matrices;
  int span;
};

template <LaneTeam Team>
ORTHOBATCH_INLINE constexpr PackTeam pack_of(const Team& /*team*/) {
  return {{}, 1, 1};
}
ORTHOBATCH_INLINE constexpr PackTeam pack_of(const PackTeam& team) { return team; }

template <class Number, int Count, class Combine>
ORTHOBATCH_INLINE void reduce_lanes([[maybe_unused]] const PackTeam& team,
                                    [[maybe_unused]] Number (&values)[Count],
                                    [[maybe_unused]] const Combine& combine) {
  if constexpr (RealTraits<RealOf<Number>>::width > 1) {
    if (team.span == 1) return;
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) {
      values[i] = map_parts(values[i], [&](const RealOf<Number>& part) ORTHOBATCH_INLINE_LAMBDA {
        return part.folded(combine, team.matrices);
      });
    }
  }
}

}  // namespace orthobatch::detail
