// The arithmetic on a lane group's columns in registers.
#pragma once

#include "orthobatch/core/reductions.hpp"
#include "orthobatch/householder/reflector.hpp"
#include "orthobatch/householder/register_line.hpp"

namespace orthobatch::detail {

/// Entry i of a slot is row i x lanes + lane of one column. Rows and columns past the tile's are zero.
template <SupportedScalar Scalar, QrRung rung, LaneTeam Team>
struct RegisterColumns {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  using Line = ReflectorLine<Scalar, rung>;
  static constexpr int slots = rung.columns;
  static constexpr int rows = rung.rows;
  static constexpr int lanes = rung.lanes;
  static constexpr int band = rung.band;
  static constexpr int bands = rows / band;
  static constexpr int band_height = band * lanes;
  static constexpr int width = chunk_numbers<Scalar>;
  static constexpr bool fixed = rung.groups > 0;
  /// By the rule of `summation_block`, for the lowest tile that takes this rung.
  static constexpr bool needs_two_sums = rows > summed_rows<Number>*(rung.height() >= 512 ? 2 : 1);

  const Team& team;
  int height;  ///< Of the tile.
  Number entries[slots][rows];

  /// Calls `visit(slot, i, entry)` for all of them.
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
  template <int Slot, int Band = 0>
  ORTHOBATCH_INLINE Real publish(int pivot, const Line& line, Number& alpha) const {
    if constexpr (Band + 1 < bands) {
      if (pivot >= (Band + 1) * band_height) return publish<Slot, Band + 1>(pivot, line, alpha);
    }
    constexpr int chains = rows < 8 ? 1 : 4;
    const int limit = pivot - team.lane();
    Real squares[chains] = {};
    ORTHOBATCH_UNROLL
    for (int first = Band * band / width * width; first < rows; first += width) {
      Number tail[width];
      ORTHOBATCH_UNROLL
      for (int i = first; i < first + width; ++i) {
        const bool below = i >= (Band + 1) * band || i * lanes > limit;
        tail[i - first] = select(below, entries[Slot][i], from_real<Number>(0));
        alpha = select(below, alpha, entries[Slot][i]);
        squares[i % chains] = add_square(squares[i % chains], tail[i - first]);
      }
      write_chunk(tail, line.entry(team.lane(), first));
    }
    if constexpr (chains == 4) squares[0] = (squares[0] + squares[1]) + (squares[2] + squares[3]);
    return squares[0];
  }

  /// One reflector's work on the slots from `First` on. `weigh(slot, product)` returns how much of v the
  /// column gains, given v^H column times the line's coefficient, or without it for `Project`. Collective.
  template <int First, Action action, class Weigh>
  ORTHOBATCH_INLINE void reflect(const Line& line, int pivot, const Weigh& weigh) {
    Number vector[rows];
    ORTHOBATCH_UNROLL
    for (int i = 0; i < rows; i += width) read_chunk(line.entry(team.lane(), i), vector + i);
    Number weights[slots - First] = {};
    if constexpr (action != Action::Update) {
      // With few slots, a second sum for each keeps the pipeline full.
      constexpr bool paired = needs_two_sums || (rows * sizeof(Number) >= 64 &&
                                                 (slots - First) * sizeof(Number) <= 2 * sizeof(Real));
      Number seconds[slots - First] = {};
      for_live<First>(pivot, [&](int slot, int i) ORTHOBATCH_INLINE_LAMBDA {
        Number& sum = paired && i % 2 == 1 ? seconds[slot - First] : weights[slot - First];
        sum = add_product(sum, conjugate(vector[i]), entries[slot][i]);
      });
      if constexpr (paired) {
        ORTHOBATCH_UNROLL
        for (int i = 0; i < slots - First; ++i) weights[i] = weights[i] + seconds[i];
      }
      [[maybe_unused]] const Number coefficient = line.coefficient();
      reduce_lanes(team, weights, Sum{});
      if constexpr (action != Action::Project) {
        ORTHOBATCH_UNROLL
        for (int i = 0; i < slots - First; ++i) weights[i] = weights[i] * coefficient;
      }
    }
    ORTHOBATCH_UNROLL
    for (int slot = First; slot < slots; ++slot) weights[slot - First] = weigh(slot, weights[slot - First]);
    if constexpr (action != Action::Project) {
      for_live<First>(pivot, [&](int slot, int i) ORTHOBATCH_INLINE_LAMBDA {
        entries[slot][i] = add_product(entries[slot][i], vector[i], weights[slot - First]);
      });
    }
  }

  /// Skips the bands above the pivot's. It also skips those past the tile's end, unless the rung's steps are
  /// known well enough at compile time to need no test at all.
  template <int First, class Visit>
  ORTHOBATCH_INLINE void for_live(int pivot, const Visit& visit) const {
    ORTHOBATCH_UNROLL
    for (int first = 0; first < rows; first += band) {
      const bool above = first + band < rows && pivot >= (first + band) * lanes;
      const bool past = !fixed && 2 * first >= rows && first * lanes >= height;
      if (above || past) continue;
      ORTHOBATCH_UNROLL
      for (int i = first; i < first + band; ++i) {
        ORTHOBATCH_UNROLL
        for (int slot = First; slot < slots; ++slot) visit(slot, i);
      }
    }
  }
};

/// Calls `use(step between a lane's entries)`, with a constant where rows are adjacent. That spares each
/// access its address arithmetic.
template <int Lanes, class Use>
ORTHOBATCH_INLINE void with_entry_step(std::int64_t row_stride, const Use& use) {
  if (row_stride == 1) {
    use(std::int64_t{Lanes});
  } else {
    use(Lanes * row_stride);
  }
}

}  // namespace orthobatch::detail
