// One matrix of a host call: its blocks of the slots, and its report.
#pragma once

#include "orthobatch/core/dense.hpp"
#include "orthobatch/core/each_problem.hpp"

namespace orthobatch::detail {

template <class Value>
ORTHOBATCH_INLINE Dense<Value> slot_of(const Slots<Value>& slots, std::int64_t matrix) {
  if (!slots.given) return {};
  return {slots.data.from(matrix)[0], slots.rows, slots.columns, true};
}

template <LaneTeam Team, class Value>
ORTHOBATCH_INLINE void clear_padding(const Team& team, const Dense<Value>& whole, const Dense<Value>& used) {
  over_groups(team, 0, whole.columns, [&](int column) {
    over_lanes(team, column < used.columns ? used.rows : 0, whole.rows,
               [&](int row) { whole(row, column) = Value{}; });
  });
}

template <SupportedScalar Scalar>
struct EachBlocks {
  using enum EachRoutine;

  ORTHOBATCH_INLINE EachBlocks(EachRoutine routine, const EachArrays<Scalar>& arrays, std::int64_t matrix)
      : routine(routine), arrays(arrays), matrix(matrix), a(slot(arrays.a)) {
    if (!arrays.shapes.wanted()) return;
    const int rows = arrays.shapes[matrix](0, 0);
    const int columns = arrays.shapes[matrix](1, 0);
    fits = rows >= 0 && rows <= a.rows && columns >= 0 && columns <= a.columns;
    a = a.leading(fits ? rows : 0, fits ? columns : 0);
  }

  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE Dense<Value> slot(const Slots<Value>& slots) const {
    return slot_of(slots, matrix);
  }

  /// In a varying batch, factors are thin.
  [[nodiscard]] ORTHOBATCH_INLINE Dense<Scalar> first() const {
    const Dense<Scalar> whole = slot(arrays.first);
    if (!arrays.shapes.wanted()) return whole;
    if (routine == Lstsq) return whole.leading(a.columns, arrays.second.given ? whole.columns : a.rows);
    return whole.leading(a.rows, routine == ApplyQ ? whole.columns : a.order());
  }

  [[nodiscard]] ORTHOBATCH_INLINE Dense<Scalar> second() const {
    const Dense<Scalar> whole = slot(arrays.second);
    if (!arrays.shapes.wanted()) return whole;
    if (routine == Lstsq) return whole.leading(a.rows, whole.columns);
    return whole.leading(a.order(),
                         routine == Svd || routine == Orthonormalize || routine == Polar ? a.columns : 1);
  }

  [[nodiscard]] ORTHOBATCH_INLINE bool writes_second() const {
    return routine != FormQ && routine != ApplyQ && routine != Lstsq;
  }

  /// An invalid shape also spoils the whole slots. Ends with a barrier.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void report(const Team& team, const RankResult& result) const {
    if (result.status == Status::InvalidShape) {
      fill_with_nan(team, slot(arrays.first), writes_second() ? slot(arrays.second) : Dense<Scalar>{},
                    slot(arrays.values));
      clear_padding(team, slot(arrays.permutation), {});
    }
    if (thread_index(team) == 0 && arrays.rank.wanted()) arrays.rank[matrix](0, 0) = result.rank;
    if (thread_index(team) == 0 && arrays.status.wanted()) arrays.status[matrix](0, 0) = result.status;
    team.barrier();
  }

  EachRoutine routine;
  const EachArrays<Scalar>& arrays;
  std::int64_t matrix;
  Dense<Scalar> a;
  bool fits = true;  ///< Whether its shape fits its slot. If not, A is empty.
};

}  // namespace orthobatch::detail
