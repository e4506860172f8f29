// The order in which a sweep visits pairs of columns. Columns are dealt into blocks, and a lane group works
// on two blocks at a time, whose columns it numbers as slots.
#pragma once

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

struct Pair {
  int first;
  int second;
};

/// The rounds of disjoint pairs on two blocks of 1 to 4 columns. The first `inner` rounds stay within each
/// block. Each later one has `Block` pairs, and together they pair all of one block with all of the other.
template <int Block>
struct Rounds {
  static constexpr int inner = Block > 2 ? 3 : Block - 1;
  static constexpr int all = inner + Block;

  static ORTHOBATCH_INLINE constexpr int pairs(int round) { return round < inner ? Block / 2 * 2 : Block; }

  static ORTHOBATCH_INLINE constexpr Pair slots(int round, int pair) {
    if (round >= inner) return {pair, Block + partner(round - inner, pair)};
    const int base = pair % 2 * Block;
    if (Block == 3) return {base + round / 2, base + (round == 0 ? 1 : 2)};
    const int first = pair / 2 * (round == 0 ? 2 : 1);
    return {base + first, base + (first ^ (round + 1))};
  }

 private:
  /// In an even block, the first half of the rounds pairs equal parities, and the second half opposite ones.
  static ORTHOBATCH_INLINE constexpr int partner(int round, int slot) {
    return Block % 2 == 1 ? (slot + round) % Block : slot ^ (2 * round % Block + 2 * round / Block);
  }
};

/// The ring ordering, for blocks in registers. After each step, every group hands one of its two blocks to
/// the group before it: the second, unless this returns true. From any start, all blocks meet once in 2
/// groups - 1 steps.
ORTHOBATCH_INLINE constexpr bool ring_moves_first(int step, int group, int groups) {
  return step == (group == 0 ? 1 : 2 * (groups - group) + 1);
}

/// The round-robin tournament, for an even number of blocks in memory: blocks - 1 steps of blocks / 2 tables.
ORTHOBATCH_INLINE constexpr Pair tournament_pair(int step, int table, int blocks) {
  const int circle = blocks - 1;
  if (table == 0) return {step, circle};
  const int ahead = step + table;
  const int behind = step - table;
  return {ahead < circle ? ahead : ahead - circle, behind >= 0 ? behind : behind + circle};
}

}  // namespace orthobatch::detail
