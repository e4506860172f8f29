// One matrix of a varying batch, on its way into its bin and out of it.
#pragma once

#include "orthobatch/core/bins.hpp"
#include "orthobatch/core/panel_tuning.hpp"
#include "orthobatch/jacobi/completion.hpp"
#include "orthobatch/solve/each_blocks.hpp"

namespace orthobatch::detail {

/// One of the threads that copy a matrix, which may belong to several teams.
template <LaneTeam Team>
struct Copier {
  int thread;
  int threads;

  /// Writes zeros where the target is larger. It follows the target's smaller stride.
  template <class Value>
  ORTHOBATCH_INLINE void copy(Dense<Value> source, Dense<Value> target) const {
    if (target.rows == 0) return;
    if (target.columns > 1 && target.column_stride < target.row_stride) {
      source = source.transposed();
      target = target.transposed();
    }
    if constexpr (std::same_as<Team, SoloTeam>) {
      copy_alone(source, target);
    } else {
      copy_together(source, target);
    }
  }

  template <class Value>
  static ORTHOBATCH_INLINE void copy_alone(Dense<Value> source, Dense<Value> target) {
    if (target.rows < least_copied_run && target.columns > target.rows) {
      source = source.transposed();
      target = target.transposed();
    }
    for (int column = 0; column < target.columns; ++column) {
      const int given = column < source.columns ? at_most(source.rows, target.rows) : 0;
      for (int row = 0; row < given; ++row) target(row, column) = source(row, column);
      for (int row = given; row < target.rows; ++row) target(row, column) = Value{};
    }
  }

  template <class Value>
  ORTHOBATCH_INLINE void copy_together(const Dense<Value>& source, const Dense<Value>& target) const {
    constexpr int count = columns_in_flight;
    const int columns_ahead = threads / target.rows * count;
    const int rows_ahead = threads % target.rows;
    int row = thread % target.rows;
    ORTHOBATCH_KEEP_LOOP
    for (int first = thread / target.rows * count; first < target.columns;) {
      Value values[count];
      ORTHOBATCH_UNROLL
      for (int i = 0; i < count; ++i)
        values[i] = row < source.rows && first + i < source.columns ? source(row, first + i) : Value{};
      ORTHOBATCH_UNROLL
      for (int i = 0; i < count; ++i) {
        if (first + i < target.columns) target(row, first + i) = values[i];
      }
      const bool wraps = row + rows_ahead >= target.rows;
      row += rows_ahead - (wraps ? target.rows : 0);
      first += columns_ahead + (wraps ? count : 0);
    }
  }
};

template <class Value, SupportedScalar Scalar>
ORTHOBATCH_INLINE Dense<Value> array_in(Scalar* cells, const BinArray& array) {
  return {{reinterpret_cast<Value*>(cells + array.offset), 1, array.rows}, array.rows, array.columns, true};
}

/// The teams that share it are numbered by `piece`.
template <SupportedScalar Scalar, LaneTeam Team>
class BinnedMatrix {
  using enum EachRoutine;
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;

 public:
  ORTHOBATCH_INLINE BinnedMatrix(const EachBlocks<Scalar>& own, const BinLayout& layout, Scalar* cells,
                                 const Team& team, int piece, int pieces)
      : own_(own),
        layout_(layout),
        cells_(cells),
        team_(team),
        leads_(piece == 0),
        copier_{piece * thread_count(team) + thread_index(team), pieces * thread_count(team)} {}

  ORTHOBATCH_INLINE void gather() const {
    const int inputs = own_.routine == ApplyQ ? 3 : own_.routine == FormQ ? 2 : 1;
    ORTHOBATCH_KEEP_LOOP
    for (int input = 0; input < inputs; ++input) {
      const Dense<Scalar> a = is_transposed() ? own_.a.transposed() : own_.a;
      copier_.copy(input == 0   ? a
                   : input == 1 ? own_.second()
                                : own_.first(),
                   array_in<Scalar>(cells_, input == 0   ? layout_.a
                                            : input == 1 ? layout_.second
                                                         : layout_.first));
    }
  }

  ORTHOBATCH_INLINE void scatter() const {
    Status status = Status::InvalidShape;
    if (own_.fits) {
      own_.routine == Svd ? scatter_svd() : scatter_qr();
      status = own_.arrays.status.wanted() ? array_in<Status>(cells_, layout_.status)[0] : Status::Ok;
    }
    if (leads_) own_.report(team_, {status, 0});
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE bool is_transposed() const {
    return own_.routine == Svd && own_.a.rows < own_.a.columns;
  }

  /// What is changed in place keeps its padding.
  ORTHOBATCH_INLINE void scatter_qr() const {
    ORTHOBATCH_KEEP_LOOP
    for (int output = 0; output < (own_.writes_second() ? 2 : 1); ++output) {
      const bool is_a = output == 0 && own_.routine == Qr;
      const Dense<Scalar> block = is_a ? own_.a : output == 0 ? own_.first() : own_.second();
      const Dense<Scalar> padded = array_in<Scalar>(cells_, is_a          ? layout_.a
                                                            : output == 0 ? layout_.first
                                                                          : layout_.second);
      copier_.copy(padded.leading(block.rows, block.columns),
                   is_a || own_.routine == ApplyQ
                       ? block
                       : own_.slot(output == 0 ? own_.arrays.first : own_.arrays.second));
    }
  }

  /// A vector that nothing determines may lie in the padding, and is then built anew. Reflectors and
  /// completions keep it within twice as many rows as the bin has columns, which the leading team takes
  /// alone.
  ORTHOBATCH_INLINE void scatter_svd() const {
    const int order = own_.a.order();
    copier_.copy(array_in<Real>(cells_, layout_.values).leading(order), own_.slot(own_.arrays.values));
    ORTHOBATCH_KEEP_LOOP
    for (int side = 0; side < 2; ++side) {
      const Dense<Scalar> slot =
          side == 0 ? own_.slot(own_.arrays.first) : own_.slot(own_.arrays.second).transposed();
      if (!slot.given) continue;
      const Dense<Scalar> padded =
          array_in<Scalar>(cells_, (side == 0) == is_transposed() ? layout_.second : layout_.first);
      const int rows = side == 0 ? own_.a.rows : own_.a.columns;
      const int top = at_most(2 * padded.columns, padded.rows);
      const bool may_stray = rows < top;
      const int first = may_stray ? rows : 0;
      copier_.copy(padded.leading(rows - first, order),
                   slot.block(first, 0, slot.rows - first, slot.columns));
      if (!may_stray || !leads_) continue;
      Copier<Team>{thread_index(team_), thread_count(team_)}.copy(padded.leading(rows, order),
                                                                  slot.leading(rows, slot.columns));
      mend(padded.block(rows, 0, top - rows, order), slot.leading(rows, order));
    }
  }

  /// Builds the vectors anew that reach into the padding. It has a barrier.
  ORTHOBATCH_INLINE void mend(const Dense<Scalar>& padding, const Dense<Scalar>& basis) const {
    // The NaN of a failure doesn't count.
    const auto strays = [&](int row, int column) { return magnitude(to_number(padding(row, column))) > 0; };
    bool incomplete = false;
    over_entries(team_, padding.rows, padding.columns,
                 [&](int row, int column) { incomplete |= strays(row, column); });
    if (!team_.any(incomplete)) return;
    const CellMemory<Scalar> work{cells_ + layout_.a.offset, 1};
    over_threads(team_, basis.columns, [&](int column) {
      bool missing = false;
      for (int row = 0; row < padding.rows; ++row) missing |= strays(row, column);
      work.template at<bool>(0)[column] = missing;
    });
    team_.barrier();
    Completion<Scalar, CellMemory<Scalar>>{.basis = basis,
                                           .rows = basis.rows,
                                           .given = basis.columns,
                                           .columns = basis.columns,
                                           .thread = thread_index(team_),
                                           .threads = thread_count(team_),
                                           .missing = work.template at<const bool>(0),
                                           .products = work.template at<Number>(basis.columns),
                                           .row_weights = work.template at<Real>(2 * basis.columns)}
        .run(team_, true, false);
  }

  const EachBlocks<Scalar>& own_;
  const BinLayout& layout_;
  Scalar* cells_;
  const Team& team_;
  bool leads_;
  Copier<Team> copier_;
};

}  // namespace orthobatch::detail
