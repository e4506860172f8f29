#pragma once

#include "orthobatch/core/chore.hpp"
#include "orthobatch/core/dense.hpp"

namespace orthobatch::detail {

/// Ends a QR whose columns went to several teams. It reports their verdict, and if one of them met input that
/// isn't finite, replaces the others' results by NaN.
template <SupportedScalar Scalar>
struct CloseWide {
  static constexpr Crew crew = Crew::Warp;

  Operand<Scalar> matrices;
  BatchReference<Scalar> taus;
  BatchReference<const Status> verdicts;
  BatchReference<Status> status;
  int item_columns;

  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t items() const {
    return divide_up(matrices.columns, item_columns);
  }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t item) const {
    const Status verdict = verdicts[matrix](0, 0);
    if (item == 0 && status.wanted() && team.lane() == 0) status[matrix](0, 0) = verdict;
    if (verdict != Status::NonFiniteInput) return;
    const int first = static_cast<int>(item) * item_columns;
    const int columns = at_most(matrices.columns - first, item_columns);
    fill_with_nan(team, Dense<Scalar>{matrices.tile(matrix, 0, first), matrices.rows, columns, true},
                  Dense<Scalar>{taus[matrix], item == 0 ? matrices.rows : 0, 1, true});
  }
};

}  // namespace orthobatch::detail
