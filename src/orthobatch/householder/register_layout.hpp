// How the register kernel spreads tiles over a team, and how it divides the team's scratch.
#pragma once

#include "orthobatch/core/tile_copy.hpp"
#include "orthobatch/householder/pass.hpp"

namespace orthobatch::detail {

/// What a register kernel fixes at compile time. Rows are dealt in turn to the lanes of a group, and columns
/// to as many groups as a tile needs, so all threads stay busy as the factorisation shrinks.
struct QrRung {
  enum class Access {
    Direct,  ///< Lanes read and write the users' memory.
    Staged,  ///< Through scratch, for tiles whose lanes are too few to make whole memory transactions.
  };

  Access access;
  int lanes;
  int rows;     ///< Of a lane.
  int columns;  ///< Of a group.
  int band;     ///< A lane skips this many rows at once where a reflector is zero.
  int registers;
  int threads;     ///< The largest team.
  int warps;       ///< The team that small matrices aim for.
  int groups = 0;  ///< Of a tile; 0 for any number. A rung that fixes it has fewer tests in each step.

  /// Without what only the launch needs, so that the tables share what they have in common.
  [[nodiscard]] constexpr QrRung geometry() const {
    return {access, lanes, rows, columns, band, 0, 0, 0, groups};
  }
  [[nodiscard]] ORTHOBATCH_INLINE constexpr int height() const { return lanes * rows; }
  [[nodiscard]] ORTHOBATCH_INLINE constexpr bool staged() const { return access == Access::Staged; }
  /// The scalars from one matrix's reflector to the next one's in scratch, which keeps their banks apart.
  [[nodiscard]] ORTHOBATCH_INLINE constexpr int line(int scalar_bytes) const {
    return height() + (lanes < 8 ? lanes : 1) * 16 / scalar_bytes;
  }
};

/// What scratch keeps of each finished column: two scalars and a real.
ORTHOBATCH_INLINE constexpr std::size_t record_bytes(ScalarKind scalar) {
  return (scalar.is_complex ? 5 : 3) * scalar.real_bytes;
}

struct QrLayout {
  PassSplit split;
  int groups = 0;      ///< Of a matrix.
  int chunk_bits = 0;  ///< Each of two buffers holds 2^chunk_bits reflectors of every matrix.
  TileShape stage;

  // Offsets in bytes. The stage comes first.
  int lines = 0;
  int records = 0;
  int votes = 0;
  int bytes = 0;
};

inline QrLayout qr_layout(ScalarKind scalar, const QrRung& rung, const PassShape& shape, int columns,
                          int matrices, int chunk_bits) {
  QrLayout layout{.split = {matrices, columns, divide_up(shape.columns, columns), shape.tiles()},
                  .groups = divide_up(columns, rung.columns),
                  .chunk_bits = chunk_bits};
  ByteCursor cursor(16);
  if (rung.staged()) {
    // With these strides columns are aligned to 16 bytes, and a warp's threads read different banks.
    const int bank_scalars = 128 / static_cast<int>(scalar.bytes());
    const int unit = at_least(rung.lanes, bank_scalars / 8);
    const int column_stride = unit * (divide_up(shape.tile_rows, unit) | 1);
    const int padding = ((layout.groups - columns) * column_stride) & (bank_scalars - 1);
    layout.stage = {matrices, columns, columns * column_stride + padding, column_stride};
    cursor.take(std::size_t{1} * matrices * layout.stage.matrix_stride * scalar.bytes());
  }
  const std::size_t line = rung.line(static_cast<int>(scalar.bytes())) * scalar.bytes();
  const int records = shape.action == Action::Factor ? columns | 1 : 0;
  layout.lines = static_cast<int>(cursor.take((matrices * line) << (chunk_bits + 1)));
  layout.records = static_cast<int>(cursor.take(record_bytes(scalar) * matrices * records));
  layout.votes = static_cast<int>(cursor.take(sizeof(float) * matrices * layout.groups));
  layout.bytes = static_cast<int>(cursor.end());
  return layout;
}

}  // namespace orthobatch::detail
