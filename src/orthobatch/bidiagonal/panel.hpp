// One panel of the Householder bidiagonalisation. A step only reads the rest of the matrix, and does so once:
// a column's product with the left reflector gives its entry of the next row, which is its weight in the
// product with the right reflector. Reflectors stay unnormalised until the panel ends, so no product waits
// for a norm.
#pragma once

#include "orthobatch/backend/prefetch.hpp"
#include "orthobatch/bidiagonal/panel_layout.hpp"
#include "orthobatch/bidiagonal/step.hpp"
#include "orthobatch/core/line.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar>
struct PanelTask {
  BatchReference<Scalar> matrices;
  Bordered shape;
  int first;
  int steps;
  PanelLayout layout;
  Bidiagonalisation<Scalar> results;
};

/// A lane group multiplies `Width` columns at once, and a thread has up to `Loads` lines in flight. Without
/// `Long`, columns are short enough for scratch, and so for running sums.
template <SupportedScalar Scalar, int Width, int Loads, bool Long, class Wide, class Narrow, LaneTeam Team>
class PanelReduction {
  using Number = NumberOf<Scalar>;
  using Partial = typename Wide::Partial;

 public:
  ORTHOBATCH_INLINE PanelReduction(const PanelTask<Scalar>& task, const Team& team, std::int64_t matrix,
                                   Number* vectors)
      : task_(task),
        team_(team),
        matrix_(matrix),
        entries_(reinterpret_cast<Number*>(task.matrices[matrix].data) + task.layout.top),
        vectors_(vectors),
        border_(task.shape.padded_rows() - task.layout.top) {}

  ORTHOBATCH_INLINE void run() {
    over_threads(team_, task_.shape.border(), [&](int i) { weights()[border_ + i] = row_weights()[i] = {}; });
    over_rows([&](int row) { start_column(0, row, Narrow::load(column(task_.first) + row)); });
    team_.barrier();
    for (step_ = 0; step_ < task_.steps; ++step_) {
      multiply_border();
      team_.barrier();
      const Reflector<Number> left =
          make_reflector(border_column(2 * step_)[pivot()], real_part(vectors_[task_.layout.square]));
      const bool last = index() + 1 == task_.shape.columns;
      // The last thread has the least else to do.
      const bool reports = thread_index(team_) == thread_count(team_) - 1;
      if (reports) {
        inverses()[2 * step_] = left.inverse;
        report_left(task_.results, matrix_, index(), left, last);
      }
      if (last) break;
      multiply_rest(left);
      join_slices();
      const Reflector<Number> right = make_reflector(column(index() + 1)[border_ + 2 * step_ + 1],
                                                     real_part(sums()[border_ + 2 * step_ + 1]));
      if (reports) {
        inverses()[2 * step_ + 1] = right.inverse;
        report_right(task_.results, matrix_, index(), right);
      }
      extend_border(right);
      team_.barrier();
      // Of that row of R, only the product after the panel reads this entry.
      if (reports) column(index() + 1)[border_ + 2 * step_ + 1] = right.pivot;
    }
    team_.barrier();
    store_reflectors();
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE int index() const { return task_.first + step_; }
  /// Rows are counted from the layout's top.
  [[nodiscard]] ORTHOBATCH_INLINE int pivot() const { return index() - task_.layout.top; }
  [[nodiscard]] ORTHOBATCH_INLINE int first_row() const { return pivot() & -task_.shape.unit; }
  [[nodiscard]] ORTHOBATCH_INLINE Number* column(int index) const {
    return entries_ + std::int64_t{index} * static_cast<int>(task_.matrices.column_stride);
  }
  [[nodiscard]] ORTHOBATCH_INLINE Number* border_column(int index) const {
    return column(task_.shape.columns + index);
  }
  /// Their product with a bordered column is that of the left reflector's tail with the true column.
  [[nodiscard]] ORTHOBATCH_INLINE Number* weights() const { return vectors_ + task_.layout.weights; }
  /// Their product with a column of R is what the pivot's row of A lacks.
  [[nodiscard]] ORTHOBATCH_INLINE Number* row_weights() const { return vectors_; }
  [[nodiscard]] ORTHOBATCH_INLINE Number* inverses() const { return vectors_ + task_.layout.inverses; }
  [[nodiscard]] ORTHOBATCH_INLINE Number* sums() const { return vectors_ + task_.layout.sums; }

  template <class Visit>
  ORTHOBATCH_INLINE void over_rows(const Visit& visit) const {
    over_threads(team_, (border_ - first_row()) / Narrow::size,
                 [&](int line) ORTHOBATCH_INLINE_LAMBDA { visit(first_row() + line * Narrow::size); });
  }

  ORTHOBATCH_INLINE void start_column(int step, int row, Narrow line) const {
    const int above = task_.first + step - task_.layout.top - row;
    line.clear_first(above);
    line.store(border_column(2 * step) + row);
    line.clear_first(above + 1);
    line.store(weights() + row);
  }

  static ORTHOBATCH_INLINE Wide line_if(bool present, const Number* place) {
    Wide line = Wide::zero();
    if (present) line = Wide::load(place);
    return line;
  }

  /// vector^H times each of the columns, over some rows. A lane loads `Depth` lines of each before it uses
  /// any. Collective.
  template <int Depth, int Count>
  ORTHOBATCH_INLINE void multiply(const Number* vector, Number* const (&columns)[Count], int first, int rows,
                                  Number (&products)[Count]) const {
    const int spacing = team_.lanes() * Wide::size;
    const int trips = divide_up(rows, Depth * spacing);
    Partial partials[Count];
    const auto add = [&](int turn, Partial(&sums)[Count]) ORTHOBATCH_INLINE_LAMBDA {
      const int row = (turn - team_.lane()) * Depth * Wide::size + team_.lane() * Wide::size;
      Wide lines[Depth][Count];
      ORTHOBATCH_UNROLL
      for (int d = 0; d < Depth; ++d) {
        ORTHOBATCH_UNROLL
        for (int i = 0; i < Count; ++i) {
          lines[d][i] = line_if(row + d * spacing < rows, columns[i] + first + row + d * spacing);
        }
      }
      ORTHOBATCH_UNROLL
      for (int d = 0; d < Depth; ++d) {
        const Wide own = line_if(row + d * spacing < rows, vector + row + d * spacing);
        ORTHOBATCH_UNROLL
        for (int i = 0; i < Count; ++i) own.multiply(lines[d][i], sums[i]);
      }
    };
    if constexpr (Long) {
      sum_rows<4 * summed_rows<Number>>(team_, trips * team_.lanes(), partials, add);
    } else {
      ORTHOBATCH_UNROLL
      for (int i = 0; i < Count; ++i) partials[i] = {};
      ORTHOBATCH_KEEP_LOOP
      for (int trip = 0; trip < trips; ++trip) add(trip * team_.lanes() + team_.lane(), partials);
      reduce_lanes(team_, partials, Sum{});
    }
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) products[i] = Wide::total(partials[i]);
  }

  /// Whether this group's warp has any of `count` tasks, of which each group takes `each`.
  [[nodiscard]] ORTHOBATCH_INLINE bool warp_is_needed(int count, int each) const {
    return (team_.group() & -(team_.warp_width() / team_.lanes())) * each < count;
  }

  ORTHOBATCH_INLINE void multiply_border() const {
    const int last = 2 * step_;
    for (int first = 0; warp_is_needed(last + 1 - first, 1); first += team_.groups()) {
      const int own = first + team_.group();
      Number* const columns[1] = {border_column(at_most(own, last))};
      Number product[1];
      multiply<Loads>(weights() + first_row(), columns, first_row(), border_ - first_row(), product);
      if (team_.lane() != 0 || own > last) continue;
      if (own == last) {
        vectors_[task_.layout.square] = product[0];
      } else {
        weights()[border_ + own] = conjugate(product[0]);
        row_weights()[own] = conjugate(columns[0][pivot()]);
      }
    }
  }

  /// Applies the left reflector through R, and sums the columns times the conjugate of the new row's tail.
  /// Going back and forth starts each step on the columns that are still in cache. Ends with a barrier.
  ORTHOBATCH_INLINE void multiply_rest(const Reflector<Number>& left) const {
    const int block = task_.layout.block;
    const int blocks = divide_up(task_.shape.columns - index() - 1, block);
    for (int turn = 0; turn < blocks; ++turn) {
      const int first = index() + 1 + (step_ % 2 == 0 ? turn : blocks - 1 - turn) * block;
      const int count = at_most(task_.shape.columns - first, block);
      Number* coefficients = vectors_ + task_.layout.coefficients + turn % 2 * block;
      for (int done = 0; warp_is_needed(count - done, Width); done += Width * team_.groups())
        reflect_columns(left, first + done, count - done, coefficients + done);
      if (turn + 1 < blocks) prefetch_block(step_ % 2 == 0 ? first + block : first - block);
      team_.barrier();
      combine_columns(first, count, coefficients, turn == 0);
    }
    team_.barrier();
  }

  ORTHOBATCH_INLINE void prefetch_block(int first) const {
    over_groups(team_, first, at_most(first + task_.layout.block, task_.shape.columns), [&](int index) {
      ORTHOBATCH_KEEP_LOOP
      for (int row = first_row() + team_.lane() * task_.shape.unit; row < border_;
           row += team_.lanes() * task_.shape.unit)
        prefetch(column(index) + row);
    });
  }

  ORTHOBATCH_INLINE void reflect_columns(const Reflector<Number>& left, int first, int count,
                                         Number* coefficients) const {
    const int own = team_.group() * Width;
    Number* columns[Width];
    Number heads[Width];
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Width; ++i) {
      columns[i] = column(first + at_most(own + i, count - 1));
      heads[i] = columns[i][pivot()];
    }
    Number tails[Width];
    Number updates[Width];
    multiply<Loads / Width>(weights() + first_row(), columns, first_row(), border_ + 2 * step_ - first_row(),
                            tails);
    multiply<1>(row_weights(), columns, border_, 2 * step_, updates);
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Width; ++i) {
      if (team_.lane() != 0 || own + i >= count) continue;
      const RowEntry<Number> entry = reflect_head(left, heads[i] + updates[i], tails[i]);
      columns[i][border_ + 2 * step_] = entry.weight;
      columns[i][border_ + 2 * step_ + 1] = entry.value;
      coefficients[own + i] = select(first + own + i == index() + 1, Number{}, conjugate(entry.value));
    }
  }

  ORTHOBATCH_INLINE void combine_columns(int first, int count, const Number* coefficients,
                                         bool starts) const {
    const PanelLayout& layout = task_.layout;
    if (slice_ >= layout.slices) return;
    const std::int64_t stride = column(layout.slices) - column(0);
    for (int row = first_row() + slice_thread_ * Wide::size; row < border_ + 2 * step_ + 2;
         row += layout.slice_threads * Wide::size) {
      Number* place = sums() + slice_ * layout.length + row;
      Wide sum = starts ? Wide::zero() : Wide::load(place);
      const Number* source = column(first + slice_) + row;
      ORTHOBATCH_KEEP_LOOP
      for (int i = slice_; i < count; i += Loads * layout.slices) {
        Wide lines[Loads];
        ORTHOBATCH_UNROLL
        for (int d = 0; d < Loads; ++d, source += stride) {
          lines[d] = line_if(i + d * layout.slices < count, source);
        }
        ORTHOBATCH_UNROLL
        for (int d = 0; d < Loads; ++d) {
          sum.add(lines[d], coefficients[at_most(i + d * layout.slices, count - 1)]);
        }
      }
      sum.store(place);
    }
  }

  ORTHOBATCH_INLINE void join_slices() const {
    if (task_.layout.slices == 1) return;
    over_threads(team_, border_ + 2 * step_ + 2 - first_row(), [&](int row) {
      Number* place = sums() + first_row() + row;
      Number sum = *place;
      for (int slice = 1; slice < task_.layout.slices; ++slice)
        sum = sum + place[slice * task_.layout.length];
      *place = sum;
    });
    team_.barrier();
  }

  /// Applies the right reflector through P, and brings the next column up to date.
  ORTHOBATCH_INLINE void extend_border(const Reflector<Number>& right) const {
    const Number* next = column(index() + 1);
    over_rows([&](int row) ORTHOBATCH_INLINE_LAMBDA {
      Narrow head = Narrow::load(next + row);
      Narrow sum = Narrow::load(sums() + row);
      ORTHOBATCH_UNROLL_FOUR
      for (int i = 0; i <= 2 * step_; ++i) {
        const Narrow own = Narrow::load(border_column(i) + row);
        head.add(own, next[border_ + i]);
        sum.add(own, sums()[border_ + i]);
      }
      sum.add(head, conjugate(right.pivot));
      Narrow change = Narrow::zero();
      change.add(sum, right.coefficient);
      change.clear_first(pivot() + 1 - row);
      change.store(border_column(2 * step_ + 1) + row);
      head.add(change, right.pivot);
      if (step_ + 1 < task_.steps) start_column(step_ + 1, row, head);
    });
  }

  ORTHOBATCH_INLINE void store_reflectors() const {
    const int first_pivot = task_.first - task_.layout.top;
    over_groups(team_, 0, task_.steps, [&](int step) {
      over_lanes(team_, first_pivot + step + 1, border_, [&](int row) {
        column(task_.first + step)[row] = border_column(2 * step)[row] * inverses()[2 * step];
      });
    });
    over_groups(team_, task_.first + 2, task_.shape.columns, [&](int index) {
      over_lanes(team_, 0, at_most(task_.steps, index - task_.first - 1), [&](int step) {
        column(index)[first_pivot + step] = column(index)[border_ + 2 * step + 1] * inverses()[2 * step + 1];
      });
    });
  }

  const PanelTask<Scalar>& task_;
  const Team& team_;
  std::int64_t matrix_;
  Number* entries_;
  Number* vectors_;
  int border_;  ///< The first row of R.
  int slice_ = thread_index(team_) / task_.layout.slice_threads;
  int slice_thread_ = thread_index(team_) - slice_ * task_.layout.slice_threads;
  int step_ = 0;
};

}  // namespace orthobatch::detail
