// A real matrix of two diagonals, as its solvers hold it: scaled on the way in, and judged on the way out.
#pragma once

#include "orthobatch/core/chore.hpp"
#include "orthobatch/core/scaling.hpp"
#include "orthobatch/core/status.hpp"

namespace orthobatch::detail {

enum class Form {
  Tridiagonal,  ///< Symmetric. Its eigenvalues ascend.
  Bidiagonal,   ///< Upper. Its singular values descend.
};

/// Where divide and conquer and bisection need the largest entry. Their squares, and those of the
/// reciprocals of the least distances between values, then stay in range.
inline constexpr float spectrum_target = 0x1p20F;

/// At that scale, an entry of this size may be dropped.
template <std::floating_point Real>
inline constexpr Real negligible_entry = spectrum_target* Limits<Real>::epsilon;

template <std::floating_point Real>
struct alignas(2 * sizeof(Real)) DiagonalRow {
  Real diagonal;
  Real off_diagonal;  ///< Zero in the last row.
};

template <std::floating_point Real>
struct DiagonalState {
  Real boost;  ///< Comes before the factor, which alone can't lift a tiny matrix all the way.
  Real factor;
  bool finite;
  bool failed;  ///< An iteration reached its cap.
};

/// A batch in the workspace.
template <std::floating_point Real>
struct Diagonals {
  int order;
  BatchReference<DiagonalRow<Real>> rows;
  BatchReference<DiagonalState<Real>> states;
  BatchReference<Real> values;  ///< The results in their order, still scaled.
};

/// The eigenvectors count as right vectors.
template <std::floating_point Real>
struct SingularVectors {
  Operand<Real> right;
  Operand<Real> left;
};

/// The place of `key(own)` among the ascending keys of a range. Ties keep their order.
template <class Key>
ORTHOBATCH_INLINE int rank_among(int first, int end, int own, const Key& key) {
  const auto own_key = key(own);
  int rank = 0;
  ORTHOBATCH_UNROLL_FOUR
  for (int other = first; other < own; ++other) rank += key(other) <= own_key ? 1 : 0;
  ORTHOBATCH_UNROLL_FOUR
  for (int other = end - 1; other > own; --other) rank += key(other) < own_key ? 1 : 0;
  return rank;
}

/// A matrix that isn't finite becomes zero.
template <std::floating_point Real>
struct LoadDiagonals {
  static constexpr Crew crew = Crew::Warp;

  BatchReference<const Real> diagonal;
  BatchReference<const Real> off_diagonal;
  Diagonals<Real> problem;
  Real target;

  static ORTHOBATCH_INLINE std::int64_t items() { return 1; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t /*item*/) const {
    Real boost = 1;
    const auto given = [&](int row) -> DiagonalRow<Real> {
      return {diagonal[matrix](row, 0) * boost,
              row + 1 < problem.order ? off_diagonal[matrix](row, 0) * boost : 0};
    };
    const auto largest = [&] {
      return extreme_of(team, problem.order, Real{0}, Largest{}, [&](int row) {
        return larger_power(power_floor(given(row).diagonal), given(row).off_diagonal);
      });
    };
    if (largest() < 1) boost = 0x1p64F;
    const MatrixScale<Real> scale = choose_scale(largest(), target);
    over_lanes(team, 0, problem.order, [&](int row) {
      problem.rows[matrix](row, 0) = {scale.apply(given(row).diagonal), scale.apply(given(row).off_diagonal)};
    });
    if (team.lane() == 0) problem.states[matrix](0, 0) = {boost, scale.factor, scale.finite, false};
  }
};

/// Writes the values and the status, and NaN over the vectors of a matrix that has no answer.
template <std::floating_point Real>
struct StoreSpectrum {
  static constexpr Crew crew = Crew::Warp;

  Diagonals<Real> problem;
  SingularVectors<Real> vectors;
  BatchReference<Real> values;
  BatchReference<Status> status;

  static ORTHOBATCH_INLINE std::int64_t items() { return 1; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t /*item*/) const {
    constexpr Real nan = Limits<Real>::nan;
    const DiagonalState<Real> state = problem.states[matrix](0, 0);
    const MatrixReference<Real> found = problem.values[matrix];
    const Real size = larger(absolute(found(0, 0)), absolute(found(problem.order - 1, 0)));
    const Unscaling<Real> undo = unscaling(state.factor, size, problem.order);
    // Without a status to say so, an unfinished iterate would look like an answer.
    const bool blank = !state.finite || (state.failed && !status.wanted());
    over_lanes(team, 0, values.wanted() ? problem.order : 0, [&](int row) {
      values[matrix](row, 0) = blank ? nan : found(row, 0) * undo.multiplier / state.boost;
    });
    const auto spoil = [&](const Operand<Real>& side) {
      for (int row = 0; row < side.rows; ++row)
        over_lanes(team, 0, side.columns, [&](int column) { side[matrix](row, column) = nan; });
    };
    if (blank) {
      spoil(vectors.left);
      spoil(vectors.right);
    }
    if (status.wanted() && team.lane() == 0)
      status[matrix](0, 0) = state.failed ? Status::NotConverged : status_of(state.finite, undo.overflows);
  }
};

}  // namespace orthobatch::detail
