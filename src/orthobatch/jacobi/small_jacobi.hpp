// The SVD of a tiny matrix by one thread. Every index is a constant, so it stays in registers even if the
// caller's arrays do. A smaller matrix is padded with zeros.
#pragma once

#include "orthobatch/core/dense.hpp"
#include "orthobatch/jacobi/register_sweeps.hpp"
#include "orthobatch/jacobi/results.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, int Order>
class SmallJacobi {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  using Sweeps = RegisterSweeps<Scalar, Rung{Rung::Groups::One, Order, Order, Order, 1, 0}, SoloTeam>;

 public:
  /// Only reads.
  ORTHOBATCH_INLINE explicit SmallJacobi(const JacobiProblem<Scalar>& problem) : problem_(problem) {
    const SvdShape& shape = problem.shape;
    Real largest = 0;
    over_square([&](int row, int slot) ORTHOBATCH_INLINE_LAMBDA {
      Number& entry = columns_[slot].entries[row] = Number{};
      if (row < shape.rows && slot < shape.columns) entry = to_number(problem.arrays.input[0](row, slot));
      largest = larger_power(largest, entry);
    });
    scale_ = choose_scale(largest, problem.settings.scaling_target);
    over_square([&](int row, int slot) ORTHOBATCH_INLINE_LAMBDA {
      columns_[slot].entries[row] = scale_.apply(columns_[slot].entries[row]);
      columns_[slot].entries[Order + row] = from_real<Number>(row == slot && slot < shape.columns ? 1 : 0);
      columns_[slot].state.weight = 1;
    });
  }

  ORTHOBATCH_INLINE Status run(bool writes) {
    Real row_sizes[Order] = {};
    const SoloTeam team;
    const RegisterLayout layout;
    const RegisterSeat<SoloTeam> seat{{team, reinterpret_cast<std::byte*>(row_sizes), 1, false}, layout};
    const bool unsettled = Sweeps(seat, columns_).run(problem_);
    finish_columns();
    const MatrixResult<Real> outcome(problem_, scale_, unsettled, results_[0].value);
    if (writes) store(outcome);
    return outcome.status();
  }

 private:
  template <class Visit>
  static ORTHOBATCH_INLINE void over_slots(const Visit& visit) {
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < Order; ++slot) visit(slot);
  }
  template <class Visit>
  static ORTHOBATCH_INLINE void over_square(const Visit& visit) {
    over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
      over_slots([&](int row) ORTHOBATCH_INLINE_LAMBDA { visit(row, slot); });
    });
  }

  /// Leaves them sorted, by exchanges of neighbours.
  ORTHOBATCH_INLINE void finish_columns() {
    over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
      const Number* entries = columns_[slot].entries;
      Real size = 0;
      over_slots([&](int row) ORTHOBATCH_INLINE_LAMBDA { size = larger(size, magnitude(entries[row])); });
      const Real boost = column_boost(size);
      Real squares = 0;
      Real right_squares = 0;
      over_slots([&](int row) ORTHOBATCH_INLINE_LAMBDA {
        squares = add_square(squares, entries[row] * boost);
        right_squares = add_square(right_squares, entries[Order + row]);
      });
      results_[slot] = finish_column(columns_[slot].state, boost, squares, true, right_squares);
    });
    over_square([&](int slot, int pass) ORTHOBATCH_INLINE_LAMBDA {
      if (slot + pass + 1 >= Order) return;
      const bool swaps = results_[slot].value < results_[slot + 1].value;
      const auto order = [swaps](auto& first, auto& second) ORTHOBATCH_INLINE_LAMBDA {
        const auto old = first;
        first = select(swaps, second, old);
        second = select(swaps, old, second);
      };
      order(results_[slot].value, results_[slot + 1].value);
      order(results_[slot].left_factor, results_[slot + 1].left_factor);
      order(results_[slot].right_factor, results_[slot + 1].right_factor);
      ORTHOBATCH_UNROLL
      for (int i = 0; i < 2 * Order; ++i) order(columns_[slot].entries[i], columns_[slot + 1].entries[i]);
    });
  }

  ORTHOBATCH_INLINE void store(const MatrixResult<Real>& outcome) {
    const SvdShape& shape = problem_.shape;
    const SvdArrays<Scalar>& arrays = problem_.arrays;
    over_square([&](int row, int slot) ORTHOBATCH_INLINE_LAMBDA {
      Number* entries = columns_[slot].entries;
      entries[row] =
          outcome.entry(entries[row], outcome.rebuilds(results_[slot]) ? 0 : results_[slot].left_factor);
      if (row >= shape.columns || slot >= shape.columns) return;
      if (row == 0 && arrays.values.wanted()) arrays.values[0](slot, 0) = outcome.value(results_[slot].value);
      if (shape.with_right) {
        arrays.right[0](row, slot) =
            to_scalar<Scalar>(outcome.entry(conjugate(entries[Order + row]), results_[slot].right_factor));
      }
    });
    over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
      if (slot >= shape.left_columns) return;
      if (outcome.rebuilds(results_[slot])) complete(slot);
      over_slots([&](int row) ORTHOBATCH_INLINE_LAMBDA {
        if (row < shape.rows) arrays.left[0](row, slot) = to_scalar<Scalar>(columns_[slot].entries[row]);
      });
    });
  }

  /// What `Completion` does in memory. The columns still to be built are zero.
  ORTHOBATCH_INLINE void complete(int built) {
    int lightest = 0;
    Real least = 2;
    over_slots([&](int row) ORTHOBATCH_INLINE_LAMBDA {
      Real weight = 0;
      over_slots([&](int slot)
                     ORTHOBATCH_INLINE_LAMBDA { weight = add_square(weight, columns_[slot].entries[row]); });
      if (row >= problem_.shape.rows || weight >= least) return;
      lightest = row;
      least = weight;
    });
    Number vector[Order];
    over_slots([&](int row)
                   ORTHOBATCH_INLINE_LAMBDA { vector[row] = from_real<Number>(row == lightest ? 1 : 0); });
    ORTHOBATCH_KEEP_LOOP
    for (int pass = 0; pass < 2; ++pass) {
      over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
        const Number* other = columns_[slot].entries;
        Number product{};
        over_slots([&](int row) ORTHOBATCH_INLINE_LAMBDA {
          product = add_product(product, conjugate(other[row]), vector[row]);
        });
        over_slots([&](int row) ORTHOBATCH_INLINE_LAMBDA {
          vector[row] = add_product(vector[row], other[row], -product);
        });
      });
    }
    Real squares = 0;
    over_slots([&](int row) ORTHOBATCH_INLINE_LAMBDA { squares = add_square(squares, vector[row]); });
    const Real factor = 1 / square_root(squares);
    over_slots([&](int row)
                   ORTHOBATCH_INLINE_LAMBDA { columns_[built].entries[row] = vector[row] * factor; });
  }

  const JacobiProblem<Scalar>& problem_;
  typename Sweeps::Column columns_[Order];
  ColumnResult<Real> results_[Order];
  MatrixScale<Real> scale_;
};

}  // namespace orthobatch::detail
