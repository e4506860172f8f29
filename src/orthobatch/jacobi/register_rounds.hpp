// The rounds of rotations among the columns that one lane group holds in registers.
#pragma once

#include "orthobatch/jacobi/ordering.hpp"
#include "orthobatch/jacobi/ring_exchange.hpp"

namespace orthobatch::detail {

/// Every lane of the warp makes each call.
template <class Number, Rung rung, LaneTeam Team>
class RegisterRounds {
  using Real = RealOf<Number>;
  using State = ColumnState<Real>;
  using Column = RegisterColumn<Number, rung.rows + rung.right_rows>;
  static_assert(!rung.shares || (rung.columns % 4 == 0 && rung.lanes != 1));

 public:
  static constexpr int block = (rung.columns + 1) / 2;
  using Order = Rounds<block>;

  ORTHOBATCH_INLINE RegisterRounds(const Team& team, Column (&columns)[rung.columns],
                                   SweepControl<Real>& control)
      : team_(team), columns_(columns), control_(control) {}

  ORTHOBATCH_INLINE void rotate_within_blocks() { rotate_rounds<0, Order::inner>(); }

  /// On a rung that shares, this needs the states dealt.
  ORTHOBATCH_INLINE void rotate_across_blocks() {
    if constexpr (rung.shares) {
      ORTHOBATCH_UNROLL
      for (int round = 0; round < block; ++round) {
        share_round(Order::inner + round);
        if (2 * (round + 1) % block == 0) trade_second_states();
      }
    } else {
      rotate_rounds<Order::inner, Order::all>();
    }
  }

  /// Leaves a lane with the states of the slots of its own parity, in the even slots.
  ORTHOBATCH_INLINE void deal_states() {
    ORTHOBATCH_UNROLL
    for (int slot = 0; rung.shares && slot < rung.columns; slot += 2) {
      columns_[slot].state = by_parity(columns_[slot].state, columns_[slot + 1].state);
    }
  }

  ORTHOBATCH_INLINE void gather_states() {
    ORTHOBATCH_UNROLL
    for (int slot = 0; rung.shares && slot < rung.columns; slot += 2) {
      const State own = columns_[slot].state;
      const State other = from_neighbour(own);
      columns_[slot].state = by_parity(own, other);
      columns_[slot + 1].state = by_parity(other, own);
    }
  }

 private:
  /// Two running sums shorten the chain of dependent additions, and its rounding error.
  static constexpr int chains = rung.rows >= 12 && RealNumber<Number> ? 2 : 1;

  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE Value by_parity(Value for_even, Value for_odd) const {
    return team_.lane() % 2 == 0 ? for_even : for_odd;
  }

  [[nodiscard]] ORTHOBATCH_INLINE State from_neighbour(const State& state) const {
    return {from_lane(team_, 1, state.squared_norm), from_lane(team_, 1, state.weight)};
  }

  ORTHOBATCH_INLINE void trade_second_states() {
    ORTHOBATCH_UNROLL
    for (int slot = block; slot < rung.columns; slot += 2)
      columns_[slot].state = from_neighbour(columns_[slot].state);
  }

  template <int Round, int End>
  ORTHOBATCH_INLINE void rotate_rounds() {
    if constexpr (Round < End) {
      constexpr int pairs = Order::pairs(Round);
      Number products[pairs] = {};
      ORTHOBATCH_UNROLL
      for (int pair = 0; pair < pairs; ++pair) {
        if (const Pair slots = Order::slots(Round, pair); slots.second < rung.columns)
          products[pair] = lane_product(slots);
      }
      reduce_lanes(team_, products, Sum{});
      ORTHOBATCH_UNROLL
      for (int pair = 0; pair < pairs; ++pair) {
        const Pair slots = Order::slots(Round, pair);
        if (slots.second >= rung.columns) continue;  // An odd number of columns leaves a slot empty.
        apply(slots,
              control_.rotate(products[pair], columns_[slots.first].state, columns_[slots.second].state));
      }
      rotate_rounds<Round + 1, End>();
    }
  }

  /// The reduction's first step scatters the products: even lanes get those of the even pairs, and odd lanes
  /// the others. Each finds its pairs' rotations, and neighbours trade them.
  ORTHOBATCH_INLINE void share_round(int round) {
    Number products[block / 2];
    ORTHOBATCH_UNROLL
    for (int i = 0; i < block / 2; ++i) {
      const Number first = lane_product(Order::slots(round, 2 * i));
      const Number second = lane_product(Order::slots(round, 2 * i + 1));
      products[i] = by_parity(first, second) + from_lane(team_, 1, by_parity(second, first));
    }
    reduce_lanes(team_, products, Sum{}, 2);
    ORTHOBATCH_UNROLL
    for (int i = 0; i < block / 2; ++i) {
      const Pair even = Order::slots(round, 2 * i);
      const Rotation<Number> own =
          control_.rotate(products[i], columns_[even.first].state, columns_[even.second / 2 * 2].state);
      const Rotation<Number> other{from_lane(team_, 1, own.into_first), from_lane(team_, 1, own.into_second)};
      apply(even, by_parity(own, other));
      apply(Order::slots(round, 2 * i + 1), by_parity(other, own));
    }
  }

  [[nodiscard]] ORTHOBATCH_INLINE Number lane_product(const Pair& slots) const {
    Number sums[chains] = {};
    ORTHOBATCH_UNROLL
    for (int row = 0; row < rung.rows; ++row) {
      sums[row % chains] = add_product(sums[row % chains], conjugate(columns_[slots.first].entries[row]),
                                       columns_[slots.second].entries[row]);
    }
    return chains == 1 ? sums[0] : sums[0] + sums[chains - 1];
  }

  ORTHOBATCH_INLINE void apply(const Pair& slots, const Rotation<Number>& rotation) {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < rung.rows + rung.right_rows; ++i) {
      rotation.apply(columns_[slots.first].entries[i], columns_[slots.second].entries[i]);
    }
  }

  const Team& team_;
  Column (&columns_)[rung.columns];
  SweepControl<Real>& control_;
};

}  // namespace orthobatch::detail
