// The order in which a sweep visits pairs of columns. Columns are dealt into blocks, and a lane group works on
// two blocks at a time, whose columns it numbers as slots.
#pragma once

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

// Round r pairs slot s with slot s xor r. With blocks of a power of two B, rounds 1 to B - 1 stay within each
// block, and rounds B to 2 B - 1 pair every column of one block with every column of the other.

/// The lower slot of a round's pair number `pair`.
ORTHOBATCH_INLINE constexpr int first_slot(int round, int pair) {
  const int bit = round >= 4 ? 4 : round >= 2 ? 2 : 1;
  return pair / bit * 2 * bit + pair % bit;
}

ORTHOBATCH_INLINE constexpr int second_slot(int round, int pair) { return first_slot(round, pair) ^ round; }

/// The ring ordering, for blocks in registers. After each step, every group hands one of its two blocks to the
/// group before it: the second, unless this returns true. From any start, all blocks meet once in
/// 2 groups - 1 steps.
ORTHOBATCH_INLINE constexpr bool ring_moves_first(int step, int group, int groups) {
  return step == (group == 0 ? 1 : 2 * (groups - group) + 1);
}

struct BlockPair {
  int first;
  int second;
};

/// The round-robin tournament, for an even number of blocks in memory: blocks - 1 steps of blocks / 2 tables.
ORTHOBATCH_INLINE constexpr BlockPair tournament_pair(int step, int table, int blocks) {
  const int circle = blocks - 1;
  if (table == 0) return {step, circle};
  const int ahead = step + table;
  const int behind = step - table;
  return {ahead < circle ? ahead : ahead - circle, behind >= 0 ? behind : behind + circle};
}

}  // namespace orthobatch::detail
