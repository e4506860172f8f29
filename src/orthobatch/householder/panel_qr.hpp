// Householder steps on a `Panel`. The team has been arranged for it, and holds the rows.
#pragma once

#include "orthobatch/core/panel.hpp"
#include "orthobatch/householder/reflector.hpp"

namespace orthobatch::detail {

/// The QR of A, or of A^T if that is taller, in a work array.
template <SupportedScalar Scalar>
struct PackedFactors {
  ORTHOBATCH_INLINE PackedFactors(Work<Scalar>& work, int rows, int order)
      : packed(work.take(rows, order)), taus(work.take_vector(order)) {}

  Dense<Scalar> packed;
  Dense<Scalar> taus;
};

/// The QR of the columns of `source`, which may be `packed`. Those of `further` only get Q^H, and their first
/// rows go to `projected`.
template <SupportedScalar Scalar>
struct PanelQr {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;

  Dense<const Scalar> source;
  Dense<Scalar> packed;
  Dense<Scalar> taus;
  Dense<const Scalar> further = {};
  Dense<Scalar> projected = {};

  /// Returns the number of columns before the first panel with one that is huge or not finite. With `Stops`
  /// it leaves the rest untouched, and otherwise spoilt. It ends with a barrier.
  template <bool Stops, LaneTeam Team>
  [[nodiscard]] ORTHOBATCH_INLINE int run(const Team& team) const {
    using Columns = Panel<Scalar, Team>;
    const int width = Columns::width(team);
    const int columns = source.columns + further.columns;
    int finished = columns;
    // The first panel is the short one, as it has the fewest steps.
    int first = columns;
    while (first > 0) first -= width;
    ORTHOBATCH_KEEP_LOOP
    for (; first < columns; first += width) {
      Columns panel(team, source.rows, first);
      Real undo[Columns::slots];
      if (team.any(!load(team, panel, undo))) finished = at_most(finished, at_least(first, 0));
      if (Stops && finished < columns) break;
      ORTHOBATCH_KEEP_LOOP
      for (int step = 0; step < at_most(first + width, taus.rows); ++step) {
        const Dense<Scalar> vector = packed.column(step);
        Number tau{};
        if (step >= first) {
          const int slot = step - panel.column(0);
          const bool owns = slot >= 0 && slot < Columns::slots;
          if (team.ballot(owns) != 0) tau = find_reflector(panel, step, owns ? slot : 0, owns, undo);
          team.barrier();
        }
        if (team.ballot(panel.column(Columns::slots - 1) > step) == 0) continue;
        if (!std::same_as<Team, SoloTeam> || step < first) {
          panel.fetch_vector(vector, step, 1);
          tau = to_number(taus[step]);
        }
        reflect(panel, step, tau, undo);
      }
    }
    team.barrier();
    return finished;
  }

 private:
  /// Scales each column up to the range of `make_reflector`. Returns false if one would have to go down.
  template <LaneTeam Team, int Slots>
  ORTHOBATCH_INLINE bool load(const Team& team, Panel<Scalar, Team>& panel, Real (&undo)[Slots]) const {
    MatrixReference<const Scalar> from[Slots];
    panel.over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
      const int column = at_least(panel.column(slot), 0);
      from[slot] = column < source.columns ? source.column(column) : further.column(column - source.columns);
    });
    panel.over_entries([&](int row, int slot, Number& entry)
                           ORTHOBATCH_INLINE_LAMBDA { entry = to_number(from[slot](row, 0)); });
    Real factors[Slots] = {};
    panel.over_entries([&](int, int slot, const Number& entry)
                           ORTHOBATCH_INLINE_LAMBDA { factors[slot] = larger_power(factors[slot], entry); });
    reduce_lanes(team, factors, Largest{});
    bool fits = true;
    panel.over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
      factors[slot] = column_factor(factors[slot]);
      undo[slot] = power_reciprocal(factors[slot]);
      fits &= factors[slot] >= 1;
    });
    panel.over_entries([&](int, int slot, Number& entry)
                           ORTHOBATCH_INLINE_LAMBDA { entry = entry * factors[slot]; });
    return fits;
  }

  /// Returns tau. Only the group that `owns` the column has a use for it.
  template <LaneTeam Team, int Slots>
  ORTHOBATCH_INLINE Number find_reflector(Panel<Scalar, Team>& panel, int step, int slot, bool owns,
                                          const Real (&undo)[Slots]) const {
    const Number alpha = panel.take_vector(slot, step);
    const Reflector<Number> reflector = make_reflector(alpha, panel.vector_squares());
    panel.store_vector(packed.column(step), step, reflector.inverse, owns);
    Real multiplier = undo[0];
    panel.over_slots([&](int other) ORTHOBATCH_INLINE_LAMBDA {
      multiplier = select(other == slot, undo[other], multiplier);
    });
    if (owns && panel.has(step)) {
      packed(step, step) = reflector.beta * multiplier;
      taus[step] = to_scalar<Scalar>(reflector.tau);
    }
    return reflector.tau;
  }

  /// Writes the step's row, which is then finished.
  template <LaneTeam Team, int Slots>
  ORTHOBATCH_INLINE void reflect(Panel<Scalar, Team>& panel, int step, const Number& tau,
                                 const Real (&undo)[Slots]) const {
    Number weights[Slots];
    panel.project(coefficient_of(tau, false, true), weights);
    panel.over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
      const int column = panel.column(slot);
      const auto entry = to_scalar<Scalar>((panel.head(slot) + weights[slot]) * undo[slot]);
      if (panel.has(step) && column > step && column < source.columns) packed(step, column) = entry;
      if (further.given && panel.has(step) && column >= source.columns)
        projected(step, column - source.columns) = entry;
    });
    panel.add_and_advance(step, weights);
  }
};

/// Multiplies columns of moderate size by Q, or by its conjugate. Only their `given` first rows are read,
/// which are at least as many as the reflectors, and the rest count as zero. It has no barrier.
template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE void expand_in_panels(const Team& team, const Input<Scalar>& packed,
                                        const Input<Scalar>& taus, const Dense<Scalar>& target, int given,
                                        bool conjugated) {
  using Columns = Panel<Scalar, Team>;
  using Number = NumberOf<Scalar>;
  ORTHOBATCH_KEEP_LOOP
  for (int first = 0; first < target.columns; first += Columns::width(team)) {
    Columns panel(team, target.rows, first, taus.rows - 1);
    if (team.ballot(panel.column(0) < target.columns) == 0) continue;
    const auto old = [&](int row, int slot) ORTHOBATCH_INLINE_LAMBDA {
      return row < given && panel.column(slot) < target.columns ? to_number(target(row, panel.column(slot)))
                                                                : Number{};
    };
    panel.over_entries([&](int row, int slot, Number& entry)
                           ORTHOBATCH_INLINE_LAMBDA { entry = old(row, slot); });
    ORTHOBATCH_KEEP_LOOP
    for (int step = taus.rows - 1; step >= 0; --step) {
      panel.retreat(step, old);
      panel.fetch_vector(packed.column(step), step, 1, conjugated);
      const Number tau = to_number(taus[step]);
      typename Columns::Weights weights;
      panel.project(-select(conjugated, conjugate(tau), tau), weights);
      panel.add(weights);
    }
    panel.over_entries([&](int row, int slot, const Number& entry) ORTHOBATCH_INLINE_LAMBDA {
      if (panel.column(slot) < target.columns) target(row, panel.column(slot)) = to_scalar<Scalar>(entry);
    });
  }
}

}  // namespace orthobatch::detail
