#pragma once

#include <cstddef>

#include "orthobatch/core/memory.hpp"
#include "orthobatch/core/reductions.hpp"
#include "orthobatch/jacobi/memory_layout.hpp"
#include "orthobatch/jacobi/rotation.hpp"

namespace orthobatch::detail {

/// A team's working copy of its matrix, and loops over it. A lane group takes whole columns, and its lanes
/// take the rows in turn. Groups must be whole warps, as they run loops of different lengths.
template <class Number, LaneTeam Team, class Memory = ByteMemory>
struct MemoryStore {
  using Real = RealOf<Number>;
  using Column = PointerIn<Memory, Number>;

  const Team& team;
  const MemoryLayout& layout;
  Memory memory;
  int rows;
  int columns;

  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE PointerIn<Memory, Value> at(std::size_t offset) const {
    return memory.template at<Value>(offset);
  }
  [[nodiscard]] ORTHOBATCH_INLINE Column column(int index) const {
    return at<Number>(0) + static_cast<std::ptrdiff_t>(index) * layout.column_stride;
  }
  [[nodiscard]] ORTHOBATCH_INLINE Real& squared_norm(int index) const {
    return at<Real>(layout.states)[2 * index];
  }
  [[nodiscard]] ORTHOBATCH_INLINE ColumnState<Real> state(int index) const {
    return {squared_norm(index), at<Real>(layout.states)[2 * index + 1]};
  }
  ORTHOBATCH_INLINE void set_state(int index, const ColumnState<Real>& state) const {
    squared_norm(index) = state.squared_norm;
    at<Real>(layout.states)[2 * index + 1] = state.weight;
  }
  /// One real for each column, for what the team's groups have to tell each other.
  [[nodiscard]] ORTHOBATCH_INLINE Real& column_value(int index) const {
    return at<Real>(layout.column_values)[index];
  }

  /// Ends with a barrier.
  template <class Visit>
  ORTHOBATCH_INLINE void for_columns(int count, const Visit& visit) const {
    over_groups(team, 0, count, visit);
    team.barrier();
  }

  template <class Visit>
  ORTHOBATCH_INLINE void for_rows(int count, const Visit& visit) const {
    over_lanes(team, 0, count, visit);
  }

  /// One lane writes what all lanes of the group agree on, once they have all read the old value.
  template <class Write>
  ORTHOBATCH_INLINE void publish(const Write& write) const {
    team.sync_lanes();
    if (team.lane() == 0) write();
    team.sync_lanes();
  }
  ORTHOBATCH_INLINE void publish(Real& target, const Real& value) const {
    publish([&]() ORTHOBATCH_INLINE_LAMBDA { target = value; });
  }
  ORTHOBATCH_INLINE void publish_state(int index, const ColumnState<Real>& state) const {
    publish([&]() ORTHOBATCH_INLINE_LAMBDA { set_state(index, state); });
  }

  /// The largest of zero and `measure(row)`.
  template <class Measure>
  ORTHOBATCH_INLINE Real largest_in_rows(const Measure& measure) const {
    Real largest[1] = {Real(0)};
    for_rows(rows, [&](int row) ORTHOBATCH_INLINE_LAMBDA { largest[0] = larger(largest[0], measure(row)); });
    reduce_lanes(team, largest, Largest{});
    return largest[0];
  }

  template <class Entry>
  ORTHOBATCH_INLINE Real sum_squares(int count, const Entry& entry) const {
    Real total[1];
    sum_rows<summed_rows<Number>>(team, count, total, [&](int row, Real(&sum)[1]) ORTHOBATCH_INLINE_LAMBDA {
      sum[0] = add_square(sum[0], entry(row));
    });
    return total[0];
  }

  /// Called by the whole team after the values were published. Ends with a barrier.
  [[nodiscard]] ORTHOBATCH_INLINE Real largest_column_value() const {
    Real largest(0);
    for (int index = 0; index < columns; ++index) largest = larger(largest, column_value(index));
    team.barrier();
    return largest;
  }
};

}  // namespace orthobatch::detail
