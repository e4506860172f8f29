// A matrix that takes several passes keeps one scale for each column from the first pass to the last.
// Otherwise an intermediate result could overflow, or be rounded to a subnormal, where the final one isn't.
#pragma once

#include "orthobatch/core/chore.hpp"
#include "orthobatch/core/dense.hpp"
#include "orthobatch/householder/pass.hpp"
#include "orthobatch/householder/reflector.hpp"

namespace orthobatch::detail {

/// Writes the `column_factor` of each column of each tile.
template <SupportedScalar Scalar>
struct FindScales {
  using Real = RealOf<Scalar>;
  static constexpr Crew crew = Crew::Warp;

  Operand<const Scalar> matrices;
  BatchReference<Real> scales;
  Real target = column_target<Real>;

  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t items() const {
    return std::int64_t{matrices.tiles()} * matrices.columns;
  }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t item) const {
    const auto tile = static_cast<int>(quotient(item, matrices.columns));
    const auto column = static_cast<int>(item - std::int64_t{tile} * matrices.columns);
    const MatrixReference<const Scalar> entries = matrices.tile(matrix, tile, column);
    const Real largest = extreme_of(team, matrices.rows_in(tile), Real{0}, Largest{}, [&](int row) {
      return larger_power(Real{0}, to_number(entries(row, 0)));
    });
    if (team.lane() == 0) scales[matrix](tile, column) = column_factor(largest, target);
  }
};

enum class Scaling {
  EachColumn,
  ExtremeColumns,  ///< The others get 1, which spares a pass over them.
  WholeMatrix,
};

/// Chooses each column's factor from its tiles' ones. All are NaN for a matrix that isn't finite.
template <std::floating_point Real>
struct JoinScales {
  static constexpr Crew crew = Crew::Team;
  static constexpr Real moderate = static_cast<Real>(sizeof(Real) == 4 ? 0x1p64 : 0x1p512);

  Operand<const Real> scales;
  BatchReference<Real> factors;
  Scaling scaling;

  static ORTHOBATCH_INLINE std::int64_t items() { return 1; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t /*item*/) const {
    constexpr Real none = Limits<Real>::largest;
    const MatrixReference<Real> own = factors[matrix];
    const auto join = [&](const auto& crew, int column) {
      const Real least = extreme_of(crew, scales.rows, none, Smallest{},
                                    [&](int tile) { return scales[matrix](tile, column); });
      if (crew.lane() == 0) own(column, 0) = least;
    };
    if (scales.rows < team.lanes()) {
      over_threads(team, scales.columns, [&](int column) { join(SoloTeam{}, column); });
    } else {
      over_groups(team, 0, scales.columns, [&](int column) { join(team, column); });
    }
    team.barrier();
    const Real least =
        extreme_of(team, scales.columns, none, Smallest{}, [&](int column) { return own(column, 0); });
    team.barrier();
    over_threads(team, scales.columns, [&](int column) {
      const Real factor = scaling == Scaling::WholeMatrix ? least : own(column, 0);
      const bool spared = scaling == Scaling::ExtremeColumns && factor > column_target<Real> / moderate &&
                          factor < column_target<Real> * moderate;
      own(column, 0) = factor_or_nan(least > 0, spared ? Real{1} : factor);
    });
  }
};

/// Whether a matrix has a factor other than 1. It is a barrier.
template <LaneTeam Team, class Real>
ORTHOBATCH_INLINE bool any_scaled(const Team& team, const MatrixReference<const Real>& factors, int columns) {
  bool scaled = false;
  over_threads(team, columns, [&](int column) { scaled |= factors(column, 0) != 1; });
  return team.any(scaled);
}

/// Brings each column to its factor. The target may be the source, and its tiles only divide the work.
template <SupportedScalar Scalar>
struct ApplyScales {
  using Real = RealOf<Scalar>;
  static constexpr Crew crew = Crew::Team;

  Operand<const Scalar> source;
  Operand<Scalar> target;
  BatchReference<const Real> factors;
  BatchReference<const Real> applied;  ///< If given, what each tile of the source is scaled by now.

  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t items() const { return target.tiles(); }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t item) const {
    const bool in_place = source.data.data == target.data.data;
    if (in_place && !applied.wanted() && !any_scaled(team, factors[matrix], target.columns)) return;
    const int first = static_cast<int>(item) * target.tile_rows;
    over_lanes(team, first, first + target.rows_in(static_cast<int>(item)), [&](int row) {
      const int tile = row / source.tile_rows;
      over_groups(team, 0, target.columns, [&](int column) {
        const Real ratio = factors[matrix](column, 0) *
                           (applied.wanted() ? power_reciprocal(applied[matrix](tile, column)) : 1);
        if (ratio != 1 || !in_place) target[matrix](row, column) = source[matrix](row, column) * ratio;
      });
    });
  }
};

/// Undoes the factors, and reports how the matrix ended.
template <SupportedScalar Scalar>
struct RemoveScales {
  using Real = RealOf<Scalar>;
  static constexpr Crew crew = Crew::Team;

  Operand<Scalar> matrices;
  BatchReference<const Real> factors;
  int reflectors;
  bool triangular;  ///< Whether only R is scaled.
  BatchReference<Status> status;
  bool reports_ok = true;
  /// If given, a matrix that isn't finite has yet to get its NaN, here too.
  BatchReference<Scalar> taus = {};

  static ORTHOBATCH_INLINE std::int64_t items() { return 1; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t /*item*/) const {
    const MatrixReference<Scalar> entries = matrices[matrix];
    const bool finite = matrices.columns == 0 || factors[matrix](0, 0) > 0;
    const bool scaled = any_scaled(team, factors[matrix], matrices.columns);
    bool overflows = false;
    over_groups(team, 0, scaled && finite ? matrices.columns : 0, [&](int column) {
      const Real factor = factors[matrix](column, 0);
      if (factor == 1) return;
      const int rows = triangular ? at_most(matrices.rows, column + 1) : matrices.rows;
      const Real size = extreme_of(team, rows, Real{0}, Largest{},
                                   [&](int row) { return magnitude(to_number(entries(row, column))); });
      const Unscaling<Real> undo = unscaling(factor, size, reflectors);
      overflows |= undo.overflows;
      team.sync_lanes();
      over_lanes(team, 0, rows, [&](int row) { entries(row, column) *= undo.multiplier; });
    });
    if (!finite && taus.wanted()) {
      fill_with_nan(team, Dense<Scalar>{entries, matrices.rows, matrices.columns, true},
                    Dense<Scalar>{taus[matrix], reflectors, 1, true});
    }
    const Status result = status_of(finite, team.any(overflows));
    if (status.wanted() && thread_index(team) == 0 && (reports_ok || result != Status::Ok))
      status[matrix](0, 0) = result;
  }
};

}  // namespace orthobatch::detail
