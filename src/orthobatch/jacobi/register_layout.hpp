// How the register kernel spreads matrices over a team, and how it divides the team's scratch.
#pragma once

#include <algorithm>
#include <cstddef>

#include "orthobatch/core/integers.hpp"
#include "orthobatch/core/svd_problem.hpp"
#include "orthobatch/core/tile_copy.hpp"

namespace orthobatch::detail {

/// What one thread holds, which is all that a register kernel fixes at compile time. A lane group holds
/// `columns` whole columns, split by rows over its lanes, and a matrix takes as many groups as it needs.
struct Rung {
  int rows;        ///< Of A.
  int right_rows;  ///< Of V; 0 for the kernels without it.
  int columns;     ///< 4 for a matrix over several groups; any other count must hold the whole matrix.
  int registers;   ///< The compiler's budget for a thread.
  int threads;     ///< The largest team.
  /// Whether a block moves one column at a time, which halves the scratch and triples the barriers.
  bool split_exchange = false;
};

inline constexpr int ring_columns = 4;

/// Bytes between two threads' places in the exchange: an odd number of 16, which is free of bank conflicts.
constexpr std::size_t exchange_stride(ScalarKind scalar, int entries, bool split) {
  const std::size_t column = entries * scalar.bytes() + 2 * scalar.real_bytes;
  return 16 * (divide_up((split ? 1 : 2) * column, 16) | 1U);
}

struct RegisterLayout {
  int lanes = 0;   ///< Of a group.
  int groups = 0;  ///< Of a matrix.
  TileShape tile;  ///< Its `matrices` are those of a team. Wider matrices pass through it in parts.

  // Offsets in bytes. Scratch starts with one buffer that is the tile, the exchange and the reductions in turn.
  int row_values = 0;
  int products = 0;
  int missing = 0;
  int bytes = 0;

  [[nodiscard]] int threads() const { return lanes * groups * tile.matrices; }
};

inline RegisterLayout register_layout(ScalarKind scalar, const SvdShape& shape, const Rung& rung, int lanes,
                                      int matrices, int tile_columns) {
  RegisterLayout layout;
  layout.lanes = lanes;
  layout.groups = divide_up(shape.columns, rung.columns);
  const int column_stride = shape.rows | 1;
  layout.tile = {matrices, tile_columns, (tile_columns * column_stride) | 1, column_stride};

  const std::size_t slots = matrices;
  const std::size_t threads = layout.threads();
  const std::size_t tile = slots * layout.tile.matrix_stride * scalar.bytes();
  const std::size_t reductions = threads * (std::max(rung.rows, rung.columns) | 1) * scalar.real_bytes;
  const std::size_t exchange =
      layout.groups > 1 ? threads * exchange_stride(scalar, rung.rows + rung.right_rows, rung.split_exchange) : 0;

  ByteCursor cursor(16);
  cursor.take(std::max({tile, reductions, exchange}));
  layout.row_values = static_cast<int>(cursor.take(slots * ((lanes * rung.rows) | 1) * scalar.real_bytes));
  layout.products = static_cast<int>(cursor.take(slots * shape.left_columns * scalar.bytes()));
  layout.missing = static_cast<int>(cursor.take(slots * shape.columns * sizeof(bool)));
  layout.bytes = static_cast<int>(cursor.end());
  return layout;
}

}  // namespace orthobatch::detail
