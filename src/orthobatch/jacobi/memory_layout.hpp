// Where the memory kernel keeps one matrix, or one pack of matrices.
#pragma once

#include <cstddef>

#include "orthobatch/core/integers.hpp"
#include "orthobatch/core/svd_problem.hpp"

namespace orthobatch::detail {

inline constexpr std::size_t checkpoint_bytes = 128;

struct MemoryLayout {
  int blocks = 0;          ///< Of columns, the last one padded with zeros.
  int padded_columns = 0;  ///< An even number of blocks.
  int entries = 0;         ///< Of a column: its rows of A, then those of V.
  int column_stride = 0;

  // Offsets in bytes, or in the cells of a work array. The columns come first.
  std::size_t states = 0;
  std::size_t column_values = 0;
  std::size_t results = 0;
  std::size_t row_values = 0;
  std::size_t products = 0;
  std::size_t missing = 0;
  std::size_t checkpoint = 0;  ///< For a matrix that takes several launches.
  std::size_t bytes = 0;
};

/// In bytes, or all 1 for a work array.
struct ElementSizes {
  std::size_t number;
  std::size_t real;
  std::size_t scalar;
  std::size_t checkpoint;
  std::size_t alignment;
  int unit;  ///< A column takes an odd number of these numbers, so that columns don't compete for cache sets.
};

/// A pack holds `span` rows of `matrices` matrices, and a block has `block` columns.
ORTHOBATCH_INLINE constexpr MemoryLayout memory_layout(const ElementSizes& sizes, const SvdShape& shape,
                                                       int matrices, int block, int span = 1) {
  MemoryLayout layout;
  layout.blocks = divide_up(shape.columns, block);
  layout.padded_columns = round_up(layout.blocks, 2) * block;
  layout.entries = divide_up(shape.rows, span) + (shape.with_right ? divide_up(shape.columns, span) : 0);
  layout.column_stride = (divide_up(layout.entries, sizes.unit) | 1) * sizes.unit;

  const std::size_t columns = layout.padded_columns;
  ByteCursor cursor(sizes.alignment);
  cursor.take(columns * layout.column_stride * sizes.number);
  layout.states = cursor.take(columns * 2 * sizes.real);
  layout.column_values = cursor.take(columns * sizes.real);
  layout.results = cursor.take(columns * 3 * sizes.real);
  layout.row_values = cursor.take(divide_up(shape.rows, span) * sizes.real);
  layout.products = cursor.take(shape.left_columns * sizes.scalar);
  layout.missing = cursor.take(columns * matrices * sizeof(bool));
  layout.checkpoint = cursor.take(sizes.checkpoint);
  layout.bytes = cursor.end();
  return layout;
}

/// In bytes. A single matrix's columns are aligned to a GPU's cache lines.
inline MemoryLayout memory_layout(ScalarKind scalar, const SvdShape& shape, int matrices, int block,
                                  int span = 1) {
  const int width = matrices * span;
  const std::size_t line = width > 1 ? 64 : 128;
  return memory_layout({width * scalar.bytes(), width * scalar.real_bytes, scalar.bytes(), checkpoint_bytes,
                        line, width > 1 ? 1 : static_cast<int>(line / scalar.bytes())},
                       shape, matrices, block, span);
}

}  // namespace orthobatch::detail
