// The arithmetic on a lane group's columns in registers.
#pragma once

#include "orthobatch/core/reductions.hpp"
#include "orthobatch/householder/reflector.hpp"
#include "orthobatch/householder/register_layout.hpp"

namespace orthobatch::detail {

/// Entry i of a slot is row i x lanes + lane of one column. Rows and columns past the tile's are zero.
template <SupportedScalar Scalar, QrRung rung, LaneTeam Team>
struct RegisterColumns {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  static constexpr int slots = rung.columns;
  static constexpr int rows = rung.rows;
  static constexpr int lanes = rung.lanes;
  static constexpr int band = rung.band;
  static constexpr int band_height = band * lanes;

  const Team& team;
  int height;  ///< Of the tile.
  Number entries[slots][rows];

  [[nodiscard]] ORTHOBATCH_INLINE int row(int entry) const { return entry * lanes + team.lane(); }

  /// Calls `visit(slot, entry)` for all of them.
  template <class Visit>
  ORTHOBATCH_INLINE void for_each(const Visit& visit) {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < rows; ++i) {
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) visit(slot, i, entries[slot][i]);
    }
  }

  /// Folds each whole column into `results` with `fold(largest so far, entry)`. Collective.
  template <class Fold>
  ORTHOBATCH_INLINE void find_largest(Real (&results)[slots], const Fold& fold) {
    for_each([&](int slot, int, const Number& entry)
                 ORTHOBATCH_INLINE_LAMBDA { results[slot] = fold(results[slot], entry); });
    reduce_lanes(team, results, Largest{});
  }

  /// Writes a column's rows below the pivot to `line`, and zeros above in the pivot's band. Returns this
  /// lane's share of their squares. The pivot's lane also gets the pivot.
  template <int Slot>
  ORTHOBATCH_INLINE Real publish(int pivot, Scalar* line, Number& alpha) const {
    Real squares[2] = {};
    ORTHOBATCH_UNROLL
    for (int first = 0; first < rows; first += band) {
      if (!is_live(first, pivot)) continue;
      const auto write_band = [&](bool masked) ORTHOBATCH_INLINE_LAMBDA {
        ORTHOBATCH_UNROLL
        for (int i = first; i < first + band; ++i) {
          const bool below = !masked || row(i) > pivot;
          const Number entry = select(below, entries[Slot][i], from_real<Number>(0));
          alpha = select(below, alpha, entries[Slot][i]);
          squares[i % 2] = add_square(squares[i % 2], entry);
          line[row(i)] = to_scalar<Scalar>(entry);
        }
      };
      (first == 0 || pivot >= first * lanes) ? write_band(true) : write_band(false);
    }
    return squares[0] + squares[1];
  }

  /// One reflector's work on the slots from `First` on. `weigh(slot, v^H column)` returns how much of v the
  /// column gains. Collective.
  template <int First, class Weigh>
  ORTHOBATCH_INLINE void reflect(const Scalar* line, int pivot, Action action, const Weigh& weigh) {
    Number vector[rows];
    ORTHOBATCH_UNROLL
    for (int i = 0; i < rows; ++i) vector[i] = to_number(line[row(i)]);
    Number weights[slots - First] = {};
    if (action != Action::Update) {
      for_live<First>(pivot, [&](int slot, int i) ORTHOBATCH_INLINE_LAMBDA {
        weights[slot - First] = add_product(weights[slot - First], conjugate(vector[i]), entries[slot][i]);
      });
      reduce_lanes(team, weights, Sum{});
    }
    ORTHOBATCH_UNROLL
    for (int slot = First; slot < slots; ++slot) weights[slot - First] = weigh(slot, weights[slot - First]);
    if (action == Action::Project) return;
    for_live<First>(pivot, [&](int slot, int i) ORTHOBATCH_INLINE_LAMBDA {
      entries[slot][i] = add_product(entries[slot][i], vector[i], weights[slot - First]);
    });
  }

  /// Whether the band that starts at this entry has rows between the pivot and the tile's end.
  [[nodiscard]] ORTHOBATCH_INLINE bool is_live(int first, int pivot) const {
    return pivot < first * lanes + band_height && first * lanes < height;
  }

  template <int First, class Visit>
  ORTHOBATCH_INLINE void for_live(int pivot, const Visit& visit) const {
    ORTHOBATCH_UNROLL
    for (int first = 0; first < rows; first += band) {
      if (!is_live(first, pivot)) continue;
      ORTHOBATCH_UNROLL
      for (int i = first; i < first + band; ++i) {
        ORTHOBATCH_UNROLL
        for (int slot = First; slot < slots; ++slot) visit(slot, i);
      }
    }
  }
};

}  // namespace orthobatch::detail
