// Where the memory kernel keeps one matrix, or one pack of matrices.
#pragma once

#include <cstddef>

#include "orthobatch/core/integers.hpp"
#include "orthobatch/core/svd_problem.hpp"

namespace orthobatch::detail {

inline constexpr std::size_t checkpoint_bytes = 64;

struct MemoryLayout {
  int blocks = 0;          ///< Of columns, the last one padded with zeros.
  int padded_columns = 0;  ///< An even number of blocks.
  int entries = 0;         ///< Of a column: its rows of A, then those of V.
  int column_stride = 0;

  // Offsets in bytes. The columns come first.
  std::size_t states = 0;
  std::size_t column_values = 0;
  std::size_t results = 0;
  std::size_t row_values = 0;
  std::size_t products = 0;
  std::size_t missing = 0;
  std::size_t checkpoint = 0;  ///< For a matrix that takes several launches.
  std::size_t bytes = 0;
};

/// `width` is the number of matrices in a pack, and `block` the columns of a block.
inline MemoryLayout memory_layout(ScalarKind scalar, const SvdShape& shape, int width, int block) {
  MemoryLayout layout;
  layout.blocks = divide_up(shape.columns, block);
  layout.padded_columns = round_up(layout.blocks, 2) * block;
  layout.entries = shape.rows + (shape.with_right ? shape.columns : 0);
  // An odd number of a CPU's packs or of a GPU's cache lines, so that columns don't compete for cache sets.
  const int unit = width > 1 ? 1 : static_cast<int>(128 / scalar.bytes());
  layout.column_stride = (divide_up(layout.entries, unit) | 1) * unit;

  const std::size_t real = width * scalar.real_bytes;
  const std::size_t columns = layout.padded_columns;
  ByteCursor cursor(width > 1 ? 64 : 128);
  cursor.take(columns * layout.column_stride * width * scalar.bytes());
  layout.states = cursor.take(columns * 2 * real);
  layout.column_values = cursor.take(columns * real);
  layout.results = cursor.take(columns * 3 * real);
  layout.row_values = cursor.take(shape.rows * real);
  layout.products = cursor.take(shape.left_columns * scalar.bytes());
  layout.missing = cursor.take(columns * width * sizeof(bool));
  layout.checkpoint = cursor.take(checkpoint_bytes);
  layout.bytes = cursor.end();
  return layout;
}

}  // namespace orthobatch::detail
