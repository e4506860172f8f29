// Where the bidiagonalisation keeps a matrix, and its team's vectors.
#pragma once

#include "orthobatch/core/integers.hpp"

namespace orthobatch::detail {

/// The matrix is column-major with a border. While a panel is reduced, it stands for A + P R:
///
///     A P     A has `padded_rows`, the last of them zero.
///     R .     P has two columns for each step of the panel, and R two rows.
struct Bordered {
  int rows;
  int columns;
  int panel;
  int unit;  ///< The numbers to which every column and every loop over one is aligned.

  [[nodiscard]] ORTHOBATCH_INLINE int padded_rows() const { return (rows + unit - 1) & -unit; }
  [[nodiscard]] ORTHOBATCH_INLINE int border() const { return (2 * panel + unit - 1) & -unit; }
  [[nodiscard]] ORTHOBATCH_INLINE int pitch() const { return padded_rows() + border(); }
  [[nodiscard]] ORTHOBATCH_INLINE int width() const { return columns + 2 * panel; }
};

/// Offsets in numbers. The vectors that are as long as a column leave out the rows above `top`.
struct PanelLayout {
  int top;
  int length;
  int block;   ///< The columns that the team takes at once.
  int slices;  ///< Into which a block is cut to combine its columns. Each has its own sums.
  int slice_threads;

  int coefficients = 0;  ///< The row weights come first.
  int inverses = 0;
  int square = 0;
  int weights = 0;
  int sums = 0;
  std::size_t numbers = 0;
};

inline PanelLayout panel_layout(const Bordered& shape, int first, int threads, int block, int line) {
  const int top = first & -shape.unit;
  const int length = shape.pitch() - top;
  const int slice_threads = at_most(length / line, threads);
  PanelLayout layout{top, length, block, threads / slice_threads, slice_threads};
  ByteCursor cursor(shape.unit);
  const auto take = [&](int numbers) { return static_cast<int>(cursor.take(numbers)); };
  take(shape.border());
  layout.coefficients = take(2 * block);
  layout.inverses = take(2 * shape.panel);
  layout.square = take(1);
  layout.weights = take(length);
  layout.sums = take(layout.slices * length);
  layout.numbers = cursor.end();
  return layout;
}

}  // namespace orthobatch::detail
