// A varying batch takes the kernels of uniform ones: its matrices are sorted into bins, and padded with zeros
// to their bin's shape.
#pragma once

#include "orthobatch/core/integers.hpp"

namespace orthobatch::detail {

/// With rows >= columns.
struct BinShape {
  int rows = 0;
  int columns = 0;
};

/// Calls `visit(bin)` for the bins up to `largest` until it returns true, and returns that bin's index or
/// else their number. The columns go 4, 8, 12, 16, 24, 32, 48, or in twos in small slots, and for each the
/// rows triple. More bins would pad less, but each costs three launches.
template <class Visit>
ORTHOBATCH_INLINE constexpr int find_bin(const BinShape& largest, const Visit& visit) {
  int index = 0;
  const int unit = largest.columns <= 8 ? 2 : 4;
  for (int side = unit;; side += side < 16 ? unit : side % 3 == 0 ? side / 3 : side / 2) {
    const int columns = at_most(side, largest.columns);
    for (int rows = columns;; rows *= 3, ++index) {
      const bool last = rows + rows / 4 >= largest.rows;
      if (visit(BinShape{last ? largest.rows : rows, columns})) return index;
      if (last) break;
    }
    ++index;
    if (columns == largest.columns) return index;
  }
}

}  // namespace orthobatch::detail
