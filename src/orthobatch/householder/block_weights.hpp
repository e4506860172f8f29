// Reflectors that are too long for one team are applied as a block, C + V Z, between a pass that finds V^H C
// and one that adds V Z.
#pragma once

#include "orthobatch/core/chore.hpp"
#include "orthobatch/householder/reflector.hpp"

namespace orthobatch::detail {

/// Sums the tiles' shares of V^H C. Given V^H V and tau, it goes on to turn the sums into Z.
template <SupportedScalar Scalar>
struct SumWeights {
  using Number = NumberOf<Scalar>;
  static constexpr Crew crew = Crew::Team;

  Operand<const Scalar> shares;  ///< A tile for each reflector, with a row for each tile of V.
  BatchReference<Scalar> weights;
  BatchReference<const Scalar> overlaps;
  BatchReference<const Scalar> taus;
  bool adjoint = false;

  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t items() const { return shares.columns; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t item) const {
    const auto column = static_cast<int>(item);
    const int count = shares.tiles();
    const MatrixReference<Scalar> own = weights.from(matrix, 0, column)[0];
    over_groups(team, 0, count, [&](int reflector) {
      const MatrixReference<const Scalar> terms = shares.tile(matrix, reflector, column);
      Number total[1];
      sum_rows<summed_rows<Number>>(team, shares.tile_rows, total, [&](int tile, Number(&sum)[1]) {
        sum[0] = sum[0] + to_number(terms(tile, 0));
      });
      if (team.lane() == 0) own(reflector, 0) = to_scalar<Scalar>(total[0]);
    });
    if (!overlaps.wanted()) return;
    team.barrier();
    if (team.group() != 0) return;
    const auto weight = [&](int reflector) {
      return to_number(own(reflector, 0)) *
             coefficient_of(to_number(taus[matrix](reflector, 0)), false, adjoint);
    };
    for (int step = 0; step < count; ++step) {
      const int reflector = adjoint ? step : count - 1 - step;
      const Number applied = weight(reflector);
      over_lanes(team, adjoint ? reflector + 1 : 0, adjoint ? count : reflector, [&](int later) {
        own(later, 0) = to_scalar<Scalar>(
            add_product(to_number(own(later, 0)), to_number(overlaps[matrix](later, reflector)), applied));
      });
      team.sync_lanes();
    }
    over_lanes(team, 0, count,
               [&](int reflector) { own(reflector, 0) = to_scalar<Scalar>(weight(reflector)); });
  }
};

}  // namespace orthobatch::detail
