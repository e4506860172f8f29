// One level of divide and conquer, with a thread for each value. It finds the square by which the two halves'
// vectors are multiplied. Deflation is folded into that square, so every product has a size known beforehand.
//
// A tridiagonal matrix is torn by a rank-one change. A bidiagonal one is the tridiagonal of Golub and Kahan
// with only its positive half kept: a block has one column more than rows, and the row between two halves
// joins them. Its null vector lies in its last slot, where U has a one for that row.
#pragma once

#include "orthobatch/bidiagonal/deflation.hpp"

namespace orthobatch::detail {

/// Blocks of 2, 4, ... slots grow to a leaf within one kernel. Above that each level doubles them.
struct MergeTree {
  int leaf;
  int padded;  ///< The leaf times a power of two, and at least the order.
  int sides;   ///< V, or V and U.
};

/// The arrays have an element for each slot of each matrix. Vectors and squares are stacks of row-major
/// blocks, indexed (matrix, side, slot, column of the block).
template <std::floating_point Real>
struct MergeTask {
  Diagonals<Real> problem;
  MergeTree tree;
  int most_iterations;
  Real* values;  ///< Negative for a null vector.
  Candidate<Real>* candidates;
  Pole<Real>* poles;
  int* slots;
  Turn<Real>* turns;
  Deflated<Real>* deflated;
  Root<Real>* roots;
  Real* squares;
  Real* vectors;
  Real* next_vectors;
  int size = 0;  ///< Of the blocks that it leaves.
  int span = 0;  ///< The slots of one team: whole blocks.
};

template <Form form, std::floating_point Real, LaneTeam Team>
class Merge {
  static constexpr bool bidiagonal = form == Form::Bidiagonal;

  /// Slots from `end` to `stored_end` are padding. A block with no second half passes the first one on.
  struct Block {
    int first;
    int middle;
    int end;
    int stored_end;
    int candidates_end;
  };

 public:
  ORTHOBATCH_INLINE Merge(const MergeTask<Real>& task, const Team& team, int team_index)
      : task_(task),
        team_(team),
        matrix_(team_index / (task.tree.padded / task.span)),
        first_(team_index % (task.tree.padded / task.span) * task.span),
        base_(std::int64_t{matrix_} * task.tree.padded),
        vectors_(task.vectors) {}

  /// Leaves the square in `squares`. For a leaf it leaves the vectors, having swapped `vectors` and
  /// `next_vectors` at each level.
  ORTHOBATCH_INLINE void run() {
    const bool leaves = task_.size == task_.tree.leaf;
    Real* next_vectors = task_.next_vectors;
    half_ = leaves ? 1 : task_.size / 2;
    half_pitch_ = leaves ? task_.size : half_;
    if (leaves) over_slots([&](int slot, const Block&) { start(slot); });
    do {
      over_slots([&](int slot, const Block& block) { sort(slot, block); });
      over_slots([&](int slot, const Block& block) { deflate(slot, block); });
      over_slots([&](int slot, const Block& block) { find_value(slot, block); });
      over_slots([&](int slot, const Block& block) { fit_weight(slot, block); });
      over_slots([&](int slot, const Block& block) {
        const int column = place(slot, block);
        write_column(slot, block, column);
        if (leaves) multiply(block, column, next_vectors);
      });
      next_vectors = exchange(vectors_, next_vectors);
      half_ *= 2;
    } while (half_ < task_.size);
  }

 private:
  static ORTHOBATCH_INLINE Real* exchange(Real*& held, Real* other) {
    Real* old = held;
    held = other;
    return old;
  }

  /// Ends with a barrier.
  template <class Visit>
  ORTHOBATCH_INLINE void over_slots(const Visit& visit) const {
    over_threads(team_, task_.span, [&](int index) ORTHOBATCH_INLINE_LAMBDA {
      const int order = task_.problem.order;
      const int within = task_.span == task_.size ? index : index % task_.size;
      const int outer = first_ + index - within;
      const int first = 2 * half_ >= task_.size ? outer : outer + (within & -(2 * half_));
      const int stored_end = at_most(first + 2 * half_, outer + task_.size);
      const int end = at_least(at_most(stored_end, order), first);
      visit(first_ + index, Block{first, at_most(first + half_, end), end, stored_end,
                                  bidiagonal && end < order ? end - 1 : end});
    });
    team_.barrier();
  }

  [[nodiscard]] ORTHOBATCH_INLINE DiagonalRow<Real> row(int index) const {
    return task_.problem.rows[matrix_].data[index];
  }
  [[nodiscard]] ORTHOBATCH_INLINE Real* stacked(Real* stack, int pitch, int side, int slot) const {
    return stack + (base_ * task_.tree.sides + side * task_.tree.padded + slot) * pitch;
  }
  [[nodiscard]] ORTHOBATCH_INLINE Real* vector_row(int side, int slot) const {
    return stacked(vectors_, half_pitch_, side, slot);
  }
  [[nodiscard]] ORTHOBATCH_INLINE Real* square_row(int side, int slot) const {
    return stacked(task_.squares, task_.size, side, slot);
  }
  [[nodiscard]] ORTHOBATCH_INLINE int live(const Block& block) const {
    return block.first < block.end ? task_.deflated[base_ + block.first].live : 0;
  }
  [[nodiscard]] ORTHOBATCH_INLINE SecularEquation<form, Real> equation(const Block& block) const {
    return {task_.poles + base_ + block.first, live(block)};
  }

  /// The blocks of one slot, with every tear made.
  ORTHOBATCH_INLINE void start(int slot) const {
    if (slot >= task_.problem.order) return;
    const DiagonalRow<Real> own = row(slot);
    const bool last = slot + 1 == task_.problem.order;
    if constexpr (bidiagonal) {
      task_.values[base_ + slot] = last ? absolute(own.diagonal) : -1;
    } else {
      const Real before = slot > 0 ? row(slot - 1).off_diagonal : 0;
      task_.values[base_ + slot] = own.diagonal - (absolute(before) + absolute(own.off_diagonal));
    }
    *vector_row(0, slot) = 1;
    if (task_.tree.sides == 2) *vector_row(1, slot) = last && own.diagonal < 0 ? -1 : 1;
  }

  [[nodiscard]] ORTHOBATCH_INLINE Candidate<Real> candidate(int slot, const Block& block) const {
    Real weight = 0;
    if (block.middle < block.end) {
      DiagonalRow<Real> link = row(block.middle - 1);
      if constexpr (!bidiagonal) {
        link.diagonal = square_root(absolute(link.off_diagonal));
        link.off_diagonal = copy_sign(link.diagonal, link.off_diagonal);
      }
      weight = slot < block.middle ? link.diagonal * vector_row(0, block.middle - 1)[slot - block.first]
                                   : link.off_diagonal * vector_row(0, block.middle)[slot - block.middle];
    }
    return {{task_.values[base_ + slot], weight}, slot};
  }

  [[nodiscard]] ORTHOBATCH_INLINE int rank(int slot, const Block& block) const {
    const Real* values = task_.values + base_;
    return rank_among(block.first, block.candidates_end, slot, [&](int other) { return values[other]; });
  }

  ORTHOBATCH_INLINE void sort(int slot, const Block& block) const {
    if (slot < block.candidates_end)
      task_.candidates[base_ + block.first + rank(slot, block)] = candidate(slot, block);
  }

  ORTHOBATCH_INLINE void deflate(int slot, const Block& block) const {
    if (slot != block.first || slot >= block.end) return;
    const std::int64_t first = base_ + block.first;
    const bool joins = block.middle < block.end;
    const Candidate<Real>* candidates = task_.candidates + first;
    Deflation<form, Real> deflation(task_.poles + first, task_.slots + first, task_.turns + first,
                                    block.end - block.first);
    Real reach = 1;
    int used = 0;
    if constexpr (bidiagonal) {
      Candidate<Real> null{{0, 0}, -1};
      if (block.candidates_end < block.end) deflation.drop(null = candidate(block.end - 1, block));
      if (joins) deflation.start_at_zero(candidates[used++], null);
    } else if (joins) {
      reach = square_root(2 * absolute(row(block.middle - 1).off_diagonal));
    }
    task_.deflated[first] =
        deflation.run(candidates + used, block.candidates_end - block.first - used, reach);
  }

  ORTHOBATCH_INLINE void find_value(int slot, const Block& block) const {
    if (slot >= block.end) return;
    Real value = task_.poles[base_ + slot].value;
    if (slot - block.first < live(block)) {
      Root<Real> root{};
      if (!equation(block).solve(slot - block.first, task_.most_iterations, root))
        task_.problem.states[matrix_](0, 0).failed = true;
      task_.roots[base_ + slot] = root;
      value = slot == block.first && task_.deflated[base_ + slot].singular ? 0 : value_of<form>(root);
    }
    task_.values[base_ + slot] = value;
  }

  /// The candidates' memory takes the live poles, with the weights that fit the roots.
  ORTHOBATCH_INLINE void fit_weight(int slot, const Block& block) const {
    if (slot - block.first >= live(block)) return;
    const Real weight = equation(block).fitted_weight(slot - block.first, task_.roots + base_ + block.first);
    task_.candidates[base_ + slot] = {{task_.poles[base_ + slot].value, weight}, task_.slots[base_ + slot]};
  }

  /// The column of the square that a slot's value gets. The last merge sorts them, and reports the value.
  [[nodiscard]] ORTHOBATCH_INLINE int place(int slot, const Block& block) const {
    if (task_.size < task_.tree.padded || 2 * half_ < task_.size || slot >= block.end)
      return slot - block.first;
    const int column = bidiagonal ? block.end - 1 - rank(slot, block) : rank(slot, block);
    task_.problem.values[matrix_](column, 0) = task_.values[base_ + slot];
    return column;
  }

  ORTHOBATCH_INLINE void write_column(int slot, const Block& block, int column) const {
    const int count = live(block);
    const bool has_root = slot - block.first < count;
    const bool both = bidiagonal && task_.tree.sides == 2;
    // A root beyond every pole, for a column that is zero in the live rows.
    const Root<Real> root = has_root ? task_.roots[base_ + slot] : Root<Real>{0, 0x1p60F};
    const auto over_live = [&](const auto& use) ORTHOBATCH_INLINE_LAMBDA {
      const Candidate<Real>* fitted = task_.candidates + base_ + block.first;
      ORTHOBATCH_UNROLL_FOUR
      for (int i = 0; i < count; ++i) {
        const Pole<Real> pole = fitted[i].pole;
        const Real right = pole.weight * quick_reciprocal(distance<form>(pole.value, root));
        use(fitted[i].slot, right, i == 0 ? -1 : pole.value * right);
      }
    };
    Real right_square = 0;
    Real left_square = 0;
    over_live([&](int, Real right, Real left) ORTHOBATCH_INLINE_LAMBDA {
      right_square += right * right;
      left_square += left * left;
    });
    const Real right_factor = has_root ? 1 / square_root(right_square) : 0;
    const Real left_factor = has_root ? 1 / square_root(left_square) : 0;

    Real* const rights = square_row(0, 0) + column;
    Real* const lefts = square_row(both ? 1 : 0, 0) + column;
    const auto offset = [&](int row) { return std::int64_t{row} * task_.size; };
    const auto write = [&](int row, Real right, Real left) ORTHOBATCH_INLINE_LAMBDA {
      rights[offset(row)] = right;
      if (both) lefts[offset(row)] = left;
    };
    over_live([&](int row, Real right, Real left)
                  ORTHOBATCH_INLINE_LAMBDA { write(row, right * right_factor, left * left_factor); });
    for (int i = block.first + count; i < block.end; ++i)
      write(task_.slots[base_ + i], i == slot ? 1 : 0, i == slot ? 1 : 0);
    for (int i = block.end; i < block.stored_end; ++i) write(i, 0, 0);
    if (slot >= block.end) return;

    const Deflated<Real> deflated = task_.deflated[base_ + block.first];
    const auto undo = [&](const Turn<Real>& turn, Real* side) {
      turn.undo(side[offset(turn.kept)], side[offset(turn.freed)]);
    };
    for (int i = deflated.turns - 1; i >= 0; --i) {
      const Turn<Real> turn = task_.turns[base_ + block.first + i];
      undo(turn, rights);
      if (both) undo(turn, lefts);
    }
    if (deflated.null_turn.freed > 0) undo(deflated.null_turn, rights);
  }

  /// The product for blocks that are too small for `gemm`. A thread reads only its own column of the square.
  ORTHOBATCH_INLINE void multiply(const Block& block, int column, Real* next_vectors) const {
    for (int side = 0; side < task_.tree.sides; ++side) {
      for (int slot = block.first; slot < block.stored_end; ++slot) {
        const int first = slot < block.middle ? block.first : block.middle;
        const int count = slot >= block.end ? 0 : (slot < block.middle ? block.middle : block.end) - first;
        const Real* entries = vector_row(side, slot);
        const Real* weights = square_row(side, first) + column;
        Real sum = 0;
        ORTHOBATCH_UNROLL_FOUR
        for (int i = 0; i < count; ++i) sum += entries[i] * weights[i * task_.size];
        stacked(next_vectors, task_.size, side, slot)[column] = sum;
      }
    }
  }

  const MergeTask<Real>& task_;
  const Team& team_;
  int matrix_;
  int first_;
  std::int64_t base_;
  Real* vectors_;
  int half_ = 0;
  int half_pitch_ = 0;
};

}  // namespace orthobatch::detail
