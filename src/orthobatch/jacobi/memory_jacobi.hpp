// The SVD kernel for any size. With a plain real, a whole team factors one matrix. With a SIMD pack, one CPU
// thread factors up to as many matrices as the pack is wide.
#pragma once

#include "orthobatch/jacobi/completion.hpp"
#include "orthobatch/jacobi/memory_sweeps.hpp"
#include "orthobatch/jacobi/pack_team.hpp"
#include "orthobatch/jacobi/results.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, class Real, int Block, LaneTeam Team, class Memory = ByteMemory>
class MemoryJacobi {
  using Number = NumberOf<Scalar, Real>;
  using Column = PointerIn<Memory, Number>;
  using Float = RealOf<Scalar>;
  static constexpr int width = RealTraits<Real>::width;

 public:
  /// `memory` holds `layout.bytes`, and is aligned for a `Real`.
  ORTHOBATCH_INLINE MemoryJacobi(const JacobiProblem<Scalar>& problem, const MemoryLayout& layout,
                                 const Team& team, Memory memory, std::int64_t first_matrix)
      : problem_(problem),
        shape_(problem.shape),
        store_{team, layout, memory, divide_up(shape_.rows, pack_of(team).span), shape_.columns},
        first_matrix_(first_matrix),
        matrices_(
            static_cast<int>(at_most(shape_.used.of(shape_.batch) - first_matrix, pack_of(team).matrices))) {}

  /// Called by the whole team. Ends with a barrier, so the memory can take the next matrix. Returns the first
  /// matrix's status.
  ORTHOBATCH_INLINE Status run() const {
    SweepProgress<Real> progress;
    return finish(start(), progress);
  }

  ORTHOBATCH_INLINE MatrixScale<Real> start() const {
    load();
    return scale_and_start();
  }

  ORTHOBATCH_INLINE MemorySweeps<Number, Block, Team, Memory> sweeps(SweepProgress<Real>& progress) const {
    return {store_, problem_.settings, progress};
  }

  /// Makes the sweeps that are still needed, and writes the results.
  ORTHOBATCH_INLINE Status finish(const MatrixScale<Real>& scale, SweepProgress<Real>& progress) const {
    sweeps(progress).run();
    finish_columns();
    const MatrixResult<Real> outcome(problem_, scale, progress.active, store_.largest_column_value());

    bool incomplete = shape_.left_columns > shape_.columns;
    store_.for_columns(shape_.columns, [&](int index) ORTHOBATCH_INLINE_LAMBDA {
      incomplete |= store_column(index, outcome);
    });
    incomplete = store_.team.any(incomplete);
    const bool reports = problem_.arrays.status.wanted() && thread_index(store_.team) == 0;
    for (int matrix = 0; matrix < matrices_; ++matrix) {
      if (reports) problem_.arrays.status[first_matrix_ + matrix](0, 0) = outcome.status(matrix);
      if (incomplete) complete(matrix, outcome.blank(matrix));
    }
    return outcome.status();
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE Real& result_part(int index, int part) const {
    return store_.template at<Real>(store_.layout.results)[3 * index + part];
  }
  [[nodiscard]] ORTHOBATCH_INLINE ColumnResult<Real> result(int index) const {
    return {result_part(index, 0), result_part(index, 1), result_part(index, 2)};
  }
  template <class Flag = bool>
  [[nodiscard]] ORTHOBATCH_INLINE PointerIn<Memory, Flag> missing(int matrix) const {
    return store_.template at<Flag>(store_.layout.missing) + matrix * shape_.columns;
  }

  [[nodiscard]] ORTHOBATCH_INLINE PackTeam pack() const { return pack_of(store_.team); }

  /// Calls `visit(row, its cell of the column, its element of that)`.
  template <class Visit>
  ORTHOBATCH_INLINE void for_entries(int matrix, int rows, const Visit& visit) const {
    const int span = pack().span;
    if (span == 1) return store_.for_rows(rows, [&](int row) { visit(row, row, matrix); });
    for (int slice = 0; slice < span; ++slice) {
      for (int row = slice, cell = 0; row < rows; row += span, ++cell)
        visit(row, cell, slice * pack().matrices + matrix);
    }
  }

  /// The cell of the identity that has the one of this column.
  [[nodiscard]] ORTHOBATCH_INLINE Real diagonal_cell(int index) const {
    if (pack().span == 1) return Real(1);
    Real cell(0);
    for (int matrix = 0; matrix < pack().matrices; ++matrix)
      set_element(cell, index % pack().span * pack().matrices + matrix, Float{1});
    return cell;
  }

  /// The empty places of a pack are zeros.
  ORTHOBATCH_INLINE void load() const {
    const BatchReference<const Scalar> input = problem_.arrays.input;
    store_.for_columns(shape_.columns, [&](int index) ORTHOBATCH_INLINE_LAMBDA {
      const Column column = store_.column(index);
      if (matrices_ < width)
        store_.for_rows(store_.rows, [&](int cell) { column[cell] = from_real<Number>(0); });
      for (int matrix = 0; matrix < matrices_; ++matrix) {
        const MatrixReference<const Scalar> source = input[first_matrix_ + matrix];
        for_entries(matrix, shape_.rows, [&](int row, int cell, int element) {
          set_scalar(column[cell], element, source(row, index));
        });
      }
    });
  }

  /// Scales A, starts V as the identity, and zeroes the padding columns.
  ORTHOBATCH_INLINE MatrixScale<Real> scale_and_start() const {
    store_.for_columns(shape_.columns, [&](int index) ORTHOBATCH_INLINE_LAMBDA {
      const Column column = store_.column(index);
      store_.publish(store_.column_value(index),
                     store_.largest_in_rows([&](int row) { return larger_power(Real(0), column[row]); }));
    });
    const MatrixScale<Real> scale =
        choose_scale(store_.largest_column_value(), problem_.settings.scaling_target);
    store_.for_columns(store_.layout.padded_columns, [&](int index) ORTHOBATCH_INLINE_LAMBDA {
      const Column column = store_.column(index);
      const int loaded = index < shape_.columns ? store_.rows : 0;
      const int diagonal = store_.rows + index / pack().span;
      store_.for_rows(store_.layout.entries, [&](int row) ORTHOBATCH_INLINE_LAMBDA {
        column[row] = row < loaded ? scale.apply(column[row])
                                   : from_real<Number>(row == diagonal ? diagonal_cell(index) : Real(0));
      });
      store_.publish_state(index, {Real(0), Real(1)});
    });
    return scale;
  }

  ORTHOBATCH_INLINE void finish_columns() const {
    store_.for_columns(shape_.columns, [&](int index) ORTHOBATCH_INLINE_LAMBDA {
      const Column column = store_.column(index);
      const Real boost =
          column_boost(store_.largest_in_rows([&](int row) { return magnitude(column[row]); }));
      const Real squares = store_.sum_squares(store_.rows, [&](int row) { return column[row] * boost; });
      const Real right_squares = store_.sum_squares(store_.layout.entries - store_.rows,
                                                    [&](int row) { return column[store_.rows + row]; });
      const ColumnResult<Real> finished =
          finish_column(store_.state(index), boost, squares, shape_.with_right, right_squares);
      store_.publish([&]() ORTHOBATCH_INLINE_LAMBDA {
        store_.column_value(index) = result_part(index, 0) = finished.value;
        result_part(index, 1) = finished.left_factor;
        result_part(index, 2) = finished.right_factor;
      });
    });
  }

  /// Writes a column's value and vectors to their sorted place. Returns whether a left vector is missing.
  ORTHOBATCH_INLINE bool store_column(int index, const MatrixResult<Real>& outcome) const {
    const ColumnResult<Real> own = result(index);
    Real rank(0);
    for (int other = 0; other < shape_.columns; ++other) {
      rank = rank + select(sorts_before(result(other).value, other, own.value, index), Real(1), Real(0));
    }
    const SvdArrays<Scalar>& arrays = problem_.arrays;
    if (arrays.values.wanted() && store_.team.lane() == 0) {
      const Real value = outcome.value(own.value);
      for (int matrix = 0; matrix < matrices_; ++matrix) {
        arrays.values[first_matrix_ + matrix](place(rank, matrix), 0) = element(value, matrix);
      }
    }
    const Column column = store_.column(index);
    if (shape_.with_right) {
      const Column right = column + store_.rows;
      store_.for_rows(divide_up(shape_.columns, pack().span),
                      [&](int row) { right[row] = outcome.entry(conjugate(right[row]), own.right_factor); });
      store_vector(right, shape_.columns, arrays.right, rank);
    }
    if (shape_.left_columns == 0) return false;
    store_.for_rows(store_.rows, [&](int row) { column[row] = outcome.entry(column[row], own.left_factor); });
    store_vector(column, shape_.rows, arrays.left, rank);
    const MaskOf<Real> rebuilds = outcome.rebuilds(own);
    bool incomplete = false;
    for (int matrix = 0; matrix < matrices_; ++matrix) {
      if (store_.team.lane() == 0) missing(matrix)[place(rank, matrix)] = element(rebuilds, matrix);
      incomplete |= element(rebuilds, matrix);
    }
    return incomplete;
  }

  static ORTHOBATCH_INLINE int place(const Real& rank, int matrix) {
    return static_cast<int>(element(rank, matrix));
  }

  ORTHOBATCH_INLINE void store_vector(const Column& vector, int rows, BatchReference<Scalar> output,
                                      const Real& rank) const {
    for (int matrix = 0; matrix < matrices_; ++matrix) {
      const MatrixReference<Scalar> target = output[first_matrix_ + matrix];
      const int index = place(rank, matrix);
      for_entries(matrix, rows, [&](int row, int cell, int element) {
        target(row, index) = to_scalar<Scalar>(vector[cell], element);
      });
    }
  }

  ORTHOBATCH_INLINE void complete(int matrix, bool blank) const {
    const Completion<Scalar, Memory> completion{
        .basis = problem_.arrays.left[first_matrix_ + matrix],
        .rows = shape_.rows,
        .given = shape_.columns,
        .columns = shape_.left_columns,
        .thread = thread_index(store_.team),
        .threads = thread_count(store_.team),
        .missing = missing<const bool>(matrix),
        .products = store_.template at<NumberOf<Scalar>>(store_.layout.products),
        .row_weights = store_.template at<Float>(store_.layout.row_values)};
    completion.run(store_.team, true, blank);
  }

  const JacobiProblem<Scalar>& problem_;
  const SvdShape& shape_;
  const MemoryStore<Number, Team, Memory> store_;
  std::int64_t first_matrix_;
  int matrices_;
};

}  // namespace orthobatch::detail
