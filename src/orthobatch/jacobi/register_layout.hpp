// How the register kernel spreads matrices over a team, and how it divides the team's scratch.
#pragma once

#include <algorithm>
#include <cstddef>

#include "orthobatch/core/integers.hpp"
#include "orthobatch/core/svd_problem.hpp"
#include "orthobatch/core/tile_copy.hpp"

namespace orthobatch::detail {

/// What a register kernel fixes at compile time. A lane group holds `columns` whole columns, split by rows
/// over its lanes.
struct Rung {
  enum class Groups {
    One,    ///< A group holds the whole matrix.
    Ring,   ///< A matrix takes as many groups as it needs, and half of each group's columns move in a step.
    Split,  ///< A ring that moves a block in two halves, with half the scratch and twice the barriers.
  };

  Groups groups;
  int columns;
  int rows;        ///< Of A, for each lane.
  int right_rows;  ///< Of V; 0 for the kernels without it.
  int lanes;       ///< Of a group; 0 for any number.
  int registers;   ///< The compiler's budget for a thread.
  /// Whether even and odd lanes each find half of a ring's rotations, where otherwise all lanes find all.
  bool shares = false;
  int threads = 128;  ///< The largest team.

  [[nodiscard]] constexpr bool has_ring() const { return groups != Groups::One; }
  /// Without the launch bounds, so that the tables share what they have in common.
  [[nodiscard]] constexpr Rung geometry() const {
    return {groups, columns, rows, right_rows, lanes, 0, shares, 0};
  }
};

/// The 16-byte chunks of a thread's place in the exchange, for columns of `parts` reals: an odd number, which
/// is free of bank conflicts.
constexpr int exchange_chunks(const Rung& rung, int parts, std::size_t real_bytes) {
  const std::size_t chunks = divide_up(rung.columns / 2 * (2 + parts) * real_bytes, 16);
  return static_cast<int>(divide_up(chunks, rung.groups == Rung::Groups::Split ? 2 : 1) | 1U);
}

struct RegisterLayout {
  int lanes = 0;   ///< Of a group.
  int groups = 0;  ///< Of a matrix.
  TileShape tile;  ///< Its `matrices` are those of a team. Wider matrices pass through it in parts.

  // Offsets in bytes. Scratch starts with one buffer that is the tile, the exchange and the reductions in
  // turn.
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
  const int parts = (rung.rows + rung.right_rows) * (scalar.is_complex ? 2 : 1);
  const std::size_t exchange =
      rung.has_ring() ? threads * 16 * exchange_chunks(rung, parts, scalar.real_bytes) : 0;

  ByteCursor cursor(16);
  cursor.take(std::max({tile, reductions, exchange}));
  layout.row_values = static_cast<int>(cursor.take(slots * ((lanes * rung.rows) | 1) * scalar.real_bytes));
  layout.products = static_cast<int>(cursor.take(slots * shape.left_columns * scalar.bytes()));
  layout.missing = static_cast<int>(cursor.take(slots * shape.columns * sizeof(bool)));
  layout.bytes = static_cast<int>(cursor.end());
  return layout;
}

}  // namespace orthobatch::detail
