// Completes orthonormal columns in memory to a larger orthonormal set, by Gram-Schmidt twice on unit vectors.
#pragma once

#include "orthobatch/core/memory.hpp"
#include "orthobatch/core/reductions.hpp"
#include "orthobatch/core/references.hpp"

namespace orthobatch::detail {

/// One matrix's basis, and the threads that share it. A team may hold several.
template <SupportedScalar Scalar, class Memory = ByteMemory>
struct Completion {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;

  MatrixReference<Scalar> basis;
  int rows;
  int given;    ///< Columns that the caller has written; `missing` marks those among them to replace.
  int columns;  ///< All columns from `given` on are built.
  int thread;
  int threads;
  PointerIn<Memory, const bool> missing;
  PointerIn<Memory, Number> products;   ///< Work: one for each column.
  PointerIn<Memory, Real> row_weights;  ///< Work: one for each row.

  /// Called by the whole team, after a barrier; it ends with one. The threads of a slot without a matrix pass
  /// `present` false. A `blank` matrix only gets NaN in its further columns.
  template <LaneTeam Team>
  KOKKOS_INLINE_FUNCTION void run(const Team& team, bool present, bool blank) const {
    if (present) clear(blank);
    // Columns from here on are zero until they are built.
    int kept = given;
    while (present && kept > 0 && missing[kept - 1]) --kept;
    ORTHOBATCH_KEEP_LOOP
    for (int column = 0; column < columns; ++column) {
      const bool active = present && !blank && builds(column);
      if (!team.any(active)) continue;
      const int pivot = active ? lightest_row() : 0;
      const int filled = at_least(kept, column + 1);
      // A unit vector that nothing covers is orthogonal as it is.
      const bool projects = active && row_weights[pivot] > 0;
      if (projects) project_unit_vector(column, filled, pivot);
      team.barrier();
      if (projects) multiply_all(column, filled);
      team.barrier();
      if (projects) {
        project_again(column, filled);
      } else if (active && thread == 0) {
        basis(pivot, column) = row_weights[pivot] = 1;
      }
    }
    team.barrier();
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE bool builds(int column) const { return column >= given || missing[column]; }
  [[nodiscard]] ORTHOBATCH_INLINE Number at(int row, int column) const {
    return to_number(basis(row, column));
  }

  ORTHOBATCH_INLINE void clear(bool blank) const {
    const Number fill = map_parts(Number{}, [blank](Real) { return blank ? Limits<Real>::nan : Real{0}; });
    ORTHOBATCH_KEEP_LOOP
    for (int row = thread; row < rows; row += threads) {
      Real weight = 0;
      ORTHOBATCH_KEEP_LOOP
      for (int column = 0; column < columns; ++column) {
        if (builds(column)) {
          basis(row, column) = to_scalar<Scalar>(fill);
        } else {
          weight = add_square(weight, at(row, column));
        }
      }
      row_weights[row] = weight;
    }
  }

  /// The unit vector that the basis covers least: it keeps a squared residual of 1 / rows or more. The
  /// weights sum to less than `columns`, so twice that many rows hold one below 1/2.
  [[nodiscard]] ORTHOBATCH_INLINE int lightest_row() const {
    int lightest = 0;
    Real least = row_weights[0];
    ORTHOBATCH_UNROLL_FOUR
    for (int row = 1; row < at_most(rows, 2 * columns); ++row) {
      const Real weight = row_weights[row];
      lightest = weight < least ? row : lightest;
      least = smaller(weight, least);
    }
    return lightest;
  }

  /// Calls `finish(row, sum)` for this thread's rows. The sum is over the `filled` first columns but
  /// `column`, each times `weight(other)`. Two rows at a time share the weights, and overlap their loads.
  template <class Weight, class Finish>
  ORTHOBATCH_INLINE void combine_others(int column, int filled, const Weight& weight,
                                        const Finish& finish) const {
    ORTHOBATCH_KEEP_LOOP
    for (int row = thread; row < rows; row += 2 * threads) {
      const int second = row + threads < rows ? row + threads : row;
      Number sums[2] = {};
      const auto add = [&](int other) ORTHOBATCH_INLINE_LAMBDA {
        const Number factor = weight(other);
        sums[0] = add_product(sums[0], at(row, other), factor);
        sums[1] = add_product(sums[1], at(second, other), factor);
      };
      ORTHOBATCH_UNROLL_FOUR
      for (int other = 0; other < column; ++other) add(other);
      ORTHOBATCH_KEEP_LOOP
      for (int other = column + 1; other < filled; ++other) add(other);
      finish(row, sums[0]);
      if (second != row) finish(second, sums[1]);
    }
  }

  ORTHOBATCH_INLINE void project_unit_vector(int column, int filled, int pivot) const {
    combine_others(
        column, filled, [&](int other) { return conjugate(at(pivot, other)); },
        [&](int row, const Number& covered) {
          basis(row, column) = to_scalar<Scalar>(from_real<Number>(row == pivot ? 1 : 0) + -covered);
        });
  }

  ORTHOBATCH_INLINE void multiply_all(int column, int filled) const {
    ORTHOBATCH_KEEP_LOOP
    for (int other = thread; other < filled; other += 2 * threads) {
      const int second = other + threads < filled ? other + threads : other;
      Number both[2];
      sum_rows<summed_rows<Number>>(SoloTeam{}, rows, both, [&](int row, Number(&sums)[2]) {
        const Number entry = at(row, column);
        sums[0] = add_product(sums[0], conjugate(at(row, other)), entry);
        sums[1] = add_product(sums[1], conjugate(at(row, second)), entry);
      });
      products[other] = both[0];
      products[second] = both[1];
    }
  }

  /// The second projection removes rounding error only, so it changes the norm by less than rounding does.
  ORTHOBATCH_INLINE void project_again(int column, int filled) const {
    const Real factor = 1 / square_root(magnitude(products[column]));
    combine_others(
        column, filled, [&](int other) -> Number { return products[other]; },
        [&](int row, const Number& covered) {
          const Number entry = (at(row, column) + -covered) * factor;
          basis(row, column) = to_scalar<Scalar>(entry);
          row_weights[row] = add_square(row_weights[row], entry);
        });
  }
};

}  // namespace orthobatch::detail
