// The Jacobi iteration on columns that stay in registers. A dot product and its rotation involve one lane
// group only. Between steps, half of each group's columns move on to the next group through scratch.
#pragma once

#include "orthobatch/jacobi/collapse.hpp"
#include "orthobatch/jacobi/deferral.hpp"
#include "orthobatch/jacobi/register_rounds.hpp"
#include "orthobatch/jacobi/settings.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, Rung rung, LaneTeam Team>
class RegisterSweeps {
 public:
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  static constexpr int rows = rung.rows;
  static constexpr int entries = rung.rows + rung.right_rows;
  static constexpr int slots = rung.columns;
  using Column = RegisterColumn<Number, entries>;

  ORTHOBATCH_INLINE RegisterSweeps(const RegisterSeat<Team>& seat, Column (&columns)[slots])
      : seat_(seat), columns_(columns) {}

  /// Makes the columns orthogonal. Returns whether the sweep cap came first. Ends with a barrier.
  ORTHOBATCH_INLINE bool run(const JacobiProblem<Scalar>& problem) {
    const bool can_defer =
        is_worth_deferring(rung.groups == Rung::Groups::One ? slots : problem.shape.columns);
    bool active = true;
    for (int sweeps = 0;; ++sweeps) {
      measure_norms(problem.settings.norm_margin);
      if (sweeps == 0) {
        record_start(problem.shape.columns);
      } else {
        freeze_collapsed();
      }
      if (!seat_.any_in_step(active) || sweeps == problem.settings.max_sweeps) break;
      SweepControl<Real> control(problem.settings, active, can_defer ? deferred_level(active) : Real(0));
      sweep(control, active);
      active = seat_.any_in_matrix(control.unsettled());
    }
    seat_.team.barrier();
    return active;
  }

 private:
  using Table = RegisterRounds<Number, rung, Team>;

  ORTHOBATCH_INLINE void measure_norms(Real margin) {
    Real squares[slots] = {};
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      ORTHOBATCH_UNROLL
      for (int row = 0; row < rows; ++row)
        squares[slot] = add_square(squares[slot], columns_[slot].entries[row]);
    }
    reduce_lanes(seat_.team, squares, Sum{});
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      ColumnState<Real>& state = columns_[slot].state;
      state.squared_norm = state.measured(squares[slot], margin);
    }
  }

  /// This lane's r_i of the collapse rule.
  [[nodiscard]] ORTHOBATCH_INLINE Real* row_sizes() const {
    const int matrix_stride = (seat_.team.lanes() * rows) | 1;
    return seat_.template at<Real>(seat_.layout.row_values) + seat_.matrix * matrix_stride +
           seat_.team.lane() * rows;
  }

  ORTHOBATCH_INLINE void record_start(int matrix_columns) {
    Real inverses[slots];
    Real largest_inverse = 0;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      inverses[slot] = inverse_norm(columns_[slot].state.squared_norm);
      largest_inverse = larger(largest_inverse, inverses[slot]);
    }
    const Real smallest = smallest_norm(seat_.reduce_groups(largest_inverse, Largest{}));
    collapse_ = CollapseRule<Real>(smallest, matrix_columns);
    deferral_ = Deferral<Real>(smallest);

    const auto sizes_of = [&](int group) {
      return seat_.template at<Real>() + seat_.thread_in(group) * (rows | 1);
    };
    Real* own_sizes = seat_.groups == 1 ? row_sizes() : sizes_of(seat_.group);
    ORTHOBATCH_UNROLL
    for (int row = 0; row < rows; ++row) {
      Real size = 0;
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        size = larger(size, magnitude(columns_[slot].entries[row]) * inverses[slot]);
      }
      own_sizes[row] = size;
    }
    if (seat_.groups == 1) return;
    seat_.team.barrier();
    ORTHOBATCH_KEEP_LOOP
    for (int row = seat_.group; row < rows; row += seat_.groups) {
      Real size = 0;
      ORTHOBATCH_KEEP_LOOP
      for (int group = 0; group < seat_.groups; ++group) size = larger(size, sizes_of(group)[row]);
      row_sizes()[row] = size;
    }
    seat_.team.barrier();
  }

  ORTHOBATCH_INLINE void freeze_collapsed() {
    bool suspected = false;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot)
      suspected |= collapse_.suspects(columns_[slot].state.squared_norm);
    if (!seat_.any_in_step(suspected)) return;

    const Real* sizes = row_sizes();
    Real signals[slots] = {};
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const Real noise = collapse_.stored_noise(columns_[slot].state.weight);
      ORTHOBATCH_UNROLL
      for (int row = 0; row < rows; ++row) {
        signals[slot] = larger(signals[slot], above_noise(columns_[slot].entries[row], sizes[row], noise));
      }
    }
    reduce_lanes(seat_.team, signals, Largest{});
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      Real& squared_norm = columns_[slot].state.squared_norm;
      if (collapse_.suspects(squared_norm) && signals[slot] <= 0) squared_norm = 0;
    }
  }

  ORTHOBATCH_INLINE Real deferred_level(bool active) {
    bool sinking = false;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot)
      sinking |= deferral_.is_sinking(columns_[slot].state.squared_norm);
    if (!seat_.any_in_step(sinking)) return 0;

    bool gap_filled = false;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot)
      gap_filled |= deferral_.fills_gap(columns_[slot].state.squared_norm);
    sinking = seat_.any_in_matrix(sinking);
    gap_filled = seat_.any_in_matrix(gap_filled);
    return deferral_.take_level(active && sinking && !gap_filled);
  }

  ORTHOBATCH_INLINE void sweep(SweepControl<Real>& control, bool active) {
    Table table(seat_.team, columns_, control);
    table.rotate_within_blocks();
    if constexpr (rung.groups == Rung::Groups::One) {
      table.rotate_across_blocks();
      lift_weights();
    } else {
      turn_ring(table, active);
    }
  }

  /// The inner loop has no branch, so the compiler overlaps the exchange and the rotations of V with the long
  /// chain that finds a rotation. A finished matrix's columns stay put, so that the order of its equal values
  /// doesn't depend on how long its neighbours take.
  ORTHOBATCH_INLINE void turn_ring(Table& table, bool active) {
    constexpr int steps_between_lifts = (rounds_between_lifts<Real> - Table::Order::inner) / Table::block;
    RingExchange<Column, rung, Team> ring(seat_, columns_);
    const int steps = 2 * seat_.groups - 1;
    for (int step = 0; step < steps;) {
      const int end = at_most(steps, step + steps_between_lifts);
      table.deal_states();
      ORTHOBATCH_KEEP_LOOP
      do {
        ring.receive();
        table.rotate_across_blocks();
        ring.send(active, ring_moves_first(step, seat_.group, seat_.groups));
      } while (++step < end);
      ring.receive();
      table.gather_states();
      lift_weights();
    }
    seat_.sync_matrix();
  }

  ORTHOBATCH_INLINE void lift_weights() {
    Real least = columns_[0].state.weight;
    ORTHOBATCH_UNROLL
    for (int slot = 1; slot < slots; ++slot) least = smaller(least, columns_[slot].state.weight);
    if (least >= Real{least_weight}) return;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const Real factor = lift_weight(columns_[slot].state);
      ORTHOBATCH_UNROLL
      for (int i = 0; i < entries; ++i) columns_[slot].entries[i] = columns_[slot].entries[i] * factor;
    }
  }

  const RegisterSeat<Team>& seat_;
  Column (&columns_)[slots];
  CollapseRule<Real> collapse_{};
  Deferral<Real> deferral_{};
};

}  // namespace orthobatch::detail
