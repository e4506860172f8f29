// The SVD kernel for GPUs: loads a team's matrices into registers, iterates, and writes the sorted results.
#pragma once

#include "orthobatch/jacobi/completion.hpp"
#include "orthobatch/jacobi/register_sweeps.hpp"
#include "orthobatch/jacobi/results.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar>
struct RegisterTask {
  JacobiProblem<Scalar> problem;
  RegisterLayout layout;
  TileCopy<const Scalar> input{problem.arrays.input, problem.shape.rows, layout.tile};
  TileCopy<Scalar> left{problem.arrays.left, problem.shape.rows, layout.tile};
  TileCopy<Scalar> right{problem.arrays.right, problem.shape.columns, layout.tile};
};

/// One thread's part in factoring its team's matrices.
template <SupportedScalar Scalar, Rung rung, LaneTeam Team>
class RegisterJacobi {
  using Sweeps = RegisterSweeps<Scalar, rung, Team>;
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  using Column = typename Sweeps::Column;
  static constexpr int rows = rung.rows;
  static constexpr int right_rows = rung.right_rows;
  static constexpr int slots = rung.columns;

 public:
  ORTHOBATCH_INLINE RegisterJacobi(const RegisterTask<Scalar>& task, const RegisterSeat<Team>& seat,
                                   int team_index)
      : task_(task),
        shape_(task.problem.shape),
        seat_(seat),
        first_matrix_(std::int64_t{team_index} * task.layout.tile.matrices),
        matrices_(static_cast<int>(
            at_most(shape_.used.of(shape_.batch) - first_matrix_, task.layout.tile.matrices))) {}

  ORTHOBATCH_INLINE void run() const {
    Column columns[slots];
    load(columns);
    const MatrixScale<Real> scale = scale_and_start(columns);
    const bool unsettled = Sweeps(seat_, columns).run(task_.problem);

    ColumnResult<Real> results[slots];
    int ranks[slots];
    finish_columns(columns, results);
    const MatrixResult<Real> outcome(task_.problem, scale, unsettled, sort(results, ranks));
    store_values(results, ranks, outcome);
    if constexpr (right_rows > 0) store_right(columns, results, ranks, outcome);
    if (shape_.left_columns > 0) store_left(columns, results, ranks, outcome);
  }

 private:
  /// False for the slots of a last, partly filled team. They work on zeros and write nothing.
  [[nodiscard]] ORTHOBATCH_INLINE bool present() const { return seat_.matrix < matrices_; }
  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t matrix() const { return first_matrix_ + seat_.matrix; }
  [[nodiscard]] ORTHOBATCH_INLINE int starting_column(int slot) const {
    return slot * seat_.groups + seat_.group;
  }
  [[nodiscard]] ORTHOBATCH_INLINE Scalar* tile() const { return seat_.template at<Scalar>(); }

  [[nodiscard]] ORTHOBATCH_INLINE Scalar* tile_column(int column) const {
    return tile() + seat_.matrix * task_.layout.tile.matrix_stride + column * task_.layout.tile.column_stride;
  }

  /// Calls `pass(window)` for each range of columns that fits the tile, with a barrier after each.
  template <class Pass>
  ORTHOBATCH_INLINE void for_each_window(const Pass& pass) const {
    const int width = task_.layout.tile.columns;
    ORTHOBATCH_KEEP_LOOP
    for (int first = 0; first < shape_.columns; first += width) {
      pass(TileWindow{first_matrix_, matrices_, first, at_most(shape_.columns - first, width)});
      seat_.team.barrier();
    }
  }

  ORTHOBATCH_INLINE void load(Column (&columns)[slots]) const {
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) columns[slot] = Column{};
    const int first_row = seat_.team.lane() * rows;
    for_each_window([&](const TileWindow& window) ORTHOBATCH_INLINE_LAMBDA {
      task_.input.load(seat_.team, window, tile());
      seat_.team.barrier();
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        const int column = starting_column(slot) - window.first_column;
        if (!present() || column < 0 || column >= window.columns) continue;
        const Scalar* source = tile_column(column) + first_row;
        ORTHOBATCH_UNROLL
        for (int row = 0; row < rows; ++row) {
          if (row < shape_.rows - first_row) columns[slot].entries[row] = to_number(source[row]);
        }
      }
    });
  }

  /// Scales A, and starts V as the identity. Padding columns of V are zero.
  ORTHOBATCH_INLINE MatrixScale<Real> scale_and_start(Column (&columns)[slots]) const {
    Real largest[1] = {0};
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      ORTHOBATCH_UNROLL
      for (int row = 0; row < rows; ++row) largest[0] = larger_power(largest[0], columns[slot].entries[row]);
    }
    reduce_lanes(seat_.team, largest, Largest{});
    const MatrixScale<Real> scale =
        choose_scale(seat_.reduce_groups(largest[0], Largest{}), task_.problem.settings.scaling_target);
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      Column& column = columns[slot];
      const int index = starting_column(slot);
      const int diagonal = index < shape_.columns ? rows + index - seat_.team.lane() * right_rows : -1;
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows + right_rows; ++i) {
        column.entries[i] =
            i < rows ? scale.apply(column.entries[i]) : from_real<Number>(i == diagonal ? 1 : 0);
      }
      column.state.weight = 1;
    }
    return scale;
  }

  ORTHOBATCH_INLINE void finish_columns(const Column (&columns)[slots],
                                        ColumnResult<Real> (&results)[slots]) const {
    Real boosts[slots] = {};
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      ORTHOBATCH_UNROLL
      for (int row = 0; row < rows; ++row)
        boosts[slot] = larger(boosts[slot], magnitude(columns[slot].entries[row]));
    }
    reduce_lanes(seat_.team, boosts, Largest{});
    Real squares[slots] = {};
    Real right_squares[slots] = {};
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      boosts[slot] = column_boost(boosts[slot]);
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows + right_rows; ++i) {
        const Number& entry = columns[slot].entries[i];
        if (i < rows) squares[slot] = add_square(squares[slot], entry * boosts[slot]);
        if (i >= rows) right_squares[slot] = add_square(right_squares[slot], entry);
      }
    }
    reduce_lanes(seat_.team, squares, Sum{});
    if constexpr (right_rows > 0) reduce_lanes(seat_.team, right_squares, Sum{});
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      results[slot] = finish_column(columns[slot].state, boosts[slot], squares[slot], right_rows > 0,
                                    right_squares[slot]);
    }
  }

  /// Finds each column's place in descending order. Returns the largest value.
  ORTHOBATCH_INLINE Real sort(const ColumnResult<Real> (&results)[slots], int (&ranks)[slots]) const {
    const int count = slots * seat_.groups;
    Real* values = seat_.template at<Real>() + seat_.matrix * (count | 1);
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      ranks[slot] = 0;
      if (seat_.team.lane() == 0) values[starting_column(slot)] = results[slot].value;
    }
    seat_.team.barrier();
    Real largest = 0;
    for (int other = 0; other < count; ++other) {
      const Real value = values[other];
      largest = larger(largest, value);
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        ranks[slot] += sorts_before(value, other, results[slot].value, starting_column(slot)) ? 1 : 0;
      }
    }
    seat_.team.barrier();
    return largest;
  }

  ORTHOBATCH_INLINE void store_values(const ColumnResult<Real> (&results)[slots], const int (&ranks)[slots],
                                      const MatrixResult<Real>& outcome) const {
    if (!present() || seat_.team.lane() != 0) return;
    const SvdArrays<Scalar>& arrays = task_.problem.arrays;
    if (arrays.status.wanted() && seat_.group == 0) arrays.status[matrix()](0, 0) = outcome.status();
    if (!arrays.values.wanted()) return;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      if (ranks[slot] < shape_.columns)
        arrays.values[matrix()](ranks[slot], 0) = outcome.value(results[slot].value);
    }
  }

  /// Puts `entry(slot, row)`, for this lane's `Rows` rows of the columns in the window, into the tile.
  template <int Rows, class Entry>
  ORTHOBATCH_INLINE void fill_tile(const TileWindow& window, int height, const int (&ranks)[slots],
                                   const Entry& entry) const {
    const int first_row = seat_.team.lane() * Rows;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const int column = ranks[slot] - window.first_column;
      if (column < 0 || column >= window.columns) continue;
      Scalar* target = tile_column(column) + first_row;
      ORTHOBATCH_UNROLL
      for (int row = 0; row < Rows; ++row) {
        if (row < height - first_row) target[row] = to_scalar<Scalar>(entry(slot, row));
      }
    }
    seat_.team.barrier();
  }

  ORTHOBATCH_INLINE void store_right(const Column (&columns)[slots],
                                     const ColumnResult<Real> (&results)[slots], const int (&ranks)[slots],
                                     const MatrixResult<Real>& outcome) const {
    for_each_window([&](const TileWindow& window) ORTHOBATCH_INLINE_LAMBDA {
      fill_tile<right_rows>(window, shape_.columns, ranks, [&](int slot, int row) ORTHOBATCH_INLINE_LAMBDA {
        return outcome.entry(conjugate(columns[slot].entries[rows + row]), results[slot].right_factor);
      });
      task_.right.store(seat_.team, window, tile());
    });
  }

  ORTHOBATCH_INLINE void store_left(const Column (&columns)[slots],
                                    const ColumnResult<Real> (&results)[slots], const int (&ranks)[slots],
                                    const MatrixResult<Real>& outcome) const {
    bool* missing = seat_.template at<bool>(task_.layout.missing) + seat_.matrix * shape_.columns;
    bool incomplete = shape_.left_columns > shape_.columns;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      if (ranks[slot] >= shape_.columns || seat_.team.lane() != 0) continue;
      const bool rebuilds = present() && outcome.rebuilds(results[slot]);
      missing[ranks[slot]] = rebuilds;
      incomplete |= rebuilds;
    }
    incomplete = seat_.team.any(incomplete);

    // The completion works in the tile where all of U fits there, and else in the user's memory.
    const bool in_tile = shape_.left_columns <= task_.layout.tile.columns;
    for_each_window([&](const TileWindow& window) ORTHOBATCH_INLINE_LAMBDA {
      fill_tile<rows>(window, shape_.rows, ranks, [&](int slot, int row) ORTHOBATCH_INLINE_LAMBDA {
        return outcome.entry(columns[slot].entries[row], results[slot].left_factor);
      });
      if (!incomplete || !in_tile) task_.left.store(seat_.team, window, tile());
    });
    if (!incomplete) return;
    const MatrixReference<Scalar> tile_matrix{tile_column(0), 1, task_.layout.tile.column_stride};
    // Two calls, so that the compiler knows that the first reads scratch, with adjacent rows.
    if (in_tile) {
      complete(tile_matrix, missing, outcome.blank());
      task_.left.store(seat_.team, {first_matrix_, matrices_, 0, shape_.columns}, tile());
    } else {
      complete(present() ? task_.problem.arrays.left[matrix()] : tile_matrix, missing, outcome.blank());
    }
  }

  ORTHOBATCH_INLINE void complete(const MatrixReference<Scalar>& basis, const bool* missing,
                                  bool blank) const {
    const Team& team = seat_.team;
    const Completion<Scalar> completion{
        .basis = basis,
        .rows = shape_.rows,
        .given = shape_.columns,
        .columns = shape_.left_columns,
        .thread = seat_.group * team.lanes() + team.lane(),
        .threads = seat_.groups * team.lanes(),
        .missing = missing,
        .products = seat_.template at<Number>(task_.layout.products) + seat_.matrix * shape_.left_columns,
        .row_weights = seat_.template at<Real>(task_.layout.row_values) + seat_.matrix * (shape_.rows | 1)};
    completion.run(team, present(), blank);
  }

  const RegisterTask<Scalar>& task_;
  const SvdShape& shape_;
  const RegisterSeat<Team>& seat_;
  std::int64_t first_matrix_;
  int matrices_;
};

}  // namespace orthobatch::detail
