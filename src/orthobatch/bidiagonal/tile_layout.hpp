// What a team of the bidiagonalisation holds in registers.
#pragma once

#include "orthobatch/core/integers.hpp"
#include "orthobatch/core/number.hpp"

namespace orthobatch::detail {

struct TileRung {
  int side;    ///< The lanes of a group, and the groups of the team.
  int slots;   ///< The rows of a thread, and its columns. No more than `side`.
  int phases;  ///< It takes at most this many times `side` steps.
  int registers;

  [[nodiscard]] constexpr int order() const { return side * slots; }
};

template <class Number, int Side, int Slots>
struct TileScratch {
  static constexpr int padded_slots = Slots > 8 ? 16 : Slots > 4 ? 8 : 4;

  /// One lane's rows of a column, or one group's columns of a row. An odd number of 16 bytes avoids bank
  /// conflicts.
  struct alignas(16) Share {
    Number entries[(divide_up(Slots * sizeof(Number), 16) | 1U) * 16 / sizeof(Number)];
  };

  Share tail[Side];     ///< Of the left reflector.
  Share heads[Side];    ///< The pivot's row, and then each column's multiple of that tail.
  Share row[Side];      ///< The right reflector.
  Share changes[Side];  ///< Each row's multiple of it.
  Number sums[Side][Side * Slots + Side];
  Number next[Side * Slots];
  alignas(16) RealOf<Number> squares[Side];
  Number column_head;
  Number row_head;
};

constexpr std::size_t tile_scratch_bytes(ScalarKind scalar, const TileRung& rung) {
  const std::size_t share = (divide_up(rung.slots * scalar.bytes(), 16) | 1U) * 16;
  return rung.side * (4 * share + (rung.order() + rung.side + rung.slots + 1) * scalar.bytes()) + 32;
}

}  // namespace orthobatch::detail
