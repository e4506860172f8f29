// Steps of the bidiagonalisation on a GPU, once the rest of the matrix fits a team's registers. Rows are
// dealt in turn to the lanes and columns to the groups. The mathematics is that of panel.hpp, with no border:
// each reflector is applied at once. A step has two barriers, and between them a thread for each row.
#pragma once

#include "orthobatch/bidiagonal/step.hpp"
#include "orthobatch/bidiagonal/tile_layout.hpp"
#include "orthobatch/core/operand.hpp"
#include "orthobatch/core/reductions.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar>
struct TileTask {
  Operand<Scalar> rest;  ///< Column-major, from row and column `first` on.
  int first;
  int steps;
  Bidiagonalisation<Scalar> results;
};

template <SupportedScalar Scalar, TileRung rung, LaneTeam Team>
class TileReduction {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  static constexpr int side = rung.side;
  static constexpr int slots = rung.slots;
  using Scratch = TileScratch<Number, side, slots>;
  using Share = typename Scratch::Share;
  static_assert(sizeof(Scratch) <= tile_scratch_bytes(kind_of<Scalar>, rung));

 public:
  ORTHOBATCH_INLINE TileReduction(const TileTask<Scalar>& task, const Team& team, std::int64_t matrix,
                                  std::byte* scratch)
      : task_(task), team_(team), matrix_(matrix), shared_(*reinterpret_cast<Scratch*>(scratch)) {}

  ORTHOBATCH_INLINE void run() {
    over_entries([&](Number& held, int row, int column) ORTHOBATCH_INLINE_LAMBDA {
      held = Number{};
      if (row < task_.rest.rows && column < task_.rest.columns) held = stored(row, column);
    });
    if (has_row()) start_column(0, own_row() < task_.rest.rows ? stored(own_row(), 0) : Number{});
    team_.barrier();
    run_phase<0>();
    over_entries([&](const Number& held, int row, int column) ORTHOBATCH_INLINE_LAMBDA {
      if (at_most(row, column) >= task_.steps && row < task_.rest.rows && column < task_.rest.columns)
        stored(row, column) = held;
    });
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE Number& stored(int row, int column) const {
    return reinterpret_cast<Number*>(
        task_.rest[matrix_].data)[row + column * static_cast<int>(task_.rest.data.column_stride)];
  }
  /// Between the barriers, a thread has the row and the column with this index.
  [[nodiscard]] ORTHOBATCH_INLINE int own_row() const { return thread_index(team_); }
  [[nodiscard]] ORTHOBATCH_INLINE bool has_row() const { return team_.group() < slots; }
  [[nodiscard]] ORTHOBATCH_INLINE Number& own(Share (&vector)[side]) const {
    return vector[team_.lane()].entries[team_.group()];
  }

  template <class Visit>
  ORTHOBATCH_INLINE void over_entries(const Visit& visit) {
    ORTHOBATCH_UNROLL
    for (int j = 0; j < slots; ++j) {
      ORTHOBATCH_UNROLL
      for (int i = 0; i < slots; ++i)
        visit(entries_[i][j], i * side + team_.lane(), j * side + team_.group());
    }
  }

  ORTHOBATCH_INLINE void start_column(int step, const Number& entry) const {
    own(shared_.tail) = select(own_row() > step, entry, Number{});
    if (own_row() == step) shared_.column_head = entry;
  }

  /// The steps whose pivot lies in slot `First`. Earlier slots are finished.
  template <int First>
  ORTHOBATCH_INLINE void run_phase() {
    ORTHOBATCH_KEEP_LOOP
    for (int step = First * side; step < at_most(task_.steps, (First + 1) * side); ++step) {
      const Reflector<Number> left = reflect_columns<First>(step);
      multiply_rows<First>(step);
      team_.barrier();
      if (has_row()) finish_row(step, left);
      team_.barrier();
      add_outer<First>(shared_.changes[team_.lane()], shared_.row[team_.group()]);
    }
    if constexpr (First + 1 < rung.phases) run_phase<First + 1>();
  }

  template <int First>
  ORTHOBATCH_INLINE void add_outer(const Share column, const Share row) {
    ORTHOBATCH_UNROLL
    for (int j = First; j < slots; ++j) {
      ORTHOBATCH_UNROLL
      for (int i = First; i < slots; ++i)
        entries_[i][j] = add_product(entries_[i][j], column.entries[i], row.entries[j]);
    }
  }

  /// Applies the left reflector, and leaves the new row's tail in scratch.
  template <int First>
  ORTHOBATCH_INLINE Reflector<Number> reflect_columns(int step) {
    const int group = team_.group();
    if (team_.lane() == step % side) {
      ORTHOBATCH_UNROLL
      for (int j = First; j < slots; ++j) shared_.heads[group].entries[j] = entries_[First][j];
    }
    const Share tail = shared_.tail[team_.lane()];
    Real square[1] = {0};
    Number products[Scratch::padded_slots] = {};
    ORTHOBATCH_UNROLL
    for (int i = First; i < slots; ++i) {
      square[0] = add_square(square[0], tail.entries[i]);
      ORTHOBATCH_UNROLL
      for (int j = First; j < slots; ++j)
        products[j] = add_product(products[j], conjugate(tail.entries[i]), entries_[i][j]);
    }
    reduce_lanes(team_, square, Sum{});
    const Number product = reduce_scatter(team_, products);
    const Reflector<Number> left = make_reflector(shared_.column_head, square[0]);
    team_.sync_lanes();
    if (const int slot = team_.lane(); slot < slots) {
      const int column = slot * side + group;
      const RowEntry<Number> entry = reflect_head(left, shared_.heads[group].entries[slot], product);
      shared_.heads[group].entries[slot] = select(column > step, entry.weight, Number{});
      shared_.row[group].entries[slot] = select(column > step + 1, entry.value, Number{});
      if (column == step + 1) shared_.row_head = entry.value;
    }
    team_.sync_lanes();
    add_outer<First>(tail, shared_.heads[group]);
    return left;
  }

  /// Leaves each group's share of the product with that tail's conjugate, and the next column.
  template <int First>
  ORTHOBATCH_INLINE void multiply_rows(int step) const {
    const Share row = shared_.row[team_.group()];
    Share sums{};
    Real square = 0;
    ORTHOBATCH_UNROLL
    for (int j = First; j < slots; ++j) {
      square = add_square(square, row.entries[j]);
      ORTHOBATCH_UNROLL
      for (int i = First; i < slots; ++i)
        sums.entries[i] = add_product(sums.entries[i], entries_[i][j], conjugate(row.entries[j]));
    }
    ORTHOBATCH_UNROLL
    for (int i = First; i < slots; ++i)
      shared_.sums[team_.group()][i * side + team_.lane()] = sums.entries[i];
    if (team_.lane() == 0) shared_.squares[team_.group()] = square;
    if (team_.group() != (step + 1) % side) return;
    ORTHOBATCH_UNROLL
    for (int i = First; i < slots; ++i) {
      shared_.next[i * side + team_.lane()] =
          select(team_.group() == 0, entries_[i][at_most(First + 1, slots - 1)], entries_[i][First]);
    }
  }

  /// Finds the right reflector and its change to this thread's row, and stores an entry of both reflectors.
  ORTHOBATCH_INLINE void finish_row(int step, const Reflector<Number>& left) const {
    const int index = own_row();
    const bool last = step + 1 == task_.rest.columns;
    if (index == step) report_left(task_.results, matrix_, task_.first + step, left, last);
    if (index > step && index < task_.rest.rows) stored(index, step) = own(shared_.tail) * left.inverse;
    if (last) return;

    Number sums[2] = {};
    Real squares[2] = {};
    ORTHOBATCH_UNROLL
    for (int group = 0; group < side; ++group) {
      sums[group % 2] = sums[group % 2] + shared_.sums[group][index];
      squares[group % 2] += shared_.squares[group];
    }
    const Reflector<Number> right = make_reflector(shared_.row_head, squares[0] + squares[1]);
    const Number next = shared_.next[index];
    const Number change = right.coefficient * add_product(sums[0] + sums[1], next, conjugate(right.pivot));
    own(shared_.changes) = select(index > step, change, Number{});
    start_column(step + 1, add_product(next, change, right.pivot));
    if (index == step + 1) {
      own(shared_.row) = right.pivot;
      report_right(task_.results, matrix_, task_.first + step, right);
    } else if (index > step && index < task_.rest.columns) {
      stored(step, index) = own(shared_.row) * right.inverse;
    }
  }

  const TileTask<Scalar>& task_;
  const Team& team_;
  std::int64_t matrix_;
  Scratch& shared_;
  Number entries_[slots][slots];
};

}  // namespace orthobatch::detail
