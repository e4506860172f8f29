#pragma once

#include "orthobatch/core/dense.hpp"
#include "orthobatch/core/panel_tuning.hpp"

namespace orthobatch::detail {

/// Calls `write(row, column, sum of left(row, i) right(i, column))` for each entry of a product, or with
/// `upper` for those on and above its diagonal. A thread takes a square of them, so that one load serves
/// several sums. It has no barrier.
template <SupportedScalar Scalar, LaneTeam Team, class Left, class Right, class Write>
ORTHOBATCH_INLINE void multiply(const Team& team, int rows, int columns, int depth, bool upper,
                                const Left& left, const Right& right, const Write& write) {
  using Number = NumberOf<Scalar>;
  constexpr int side = product_side_of<Scalar>;
  const auto over_square = [](const auto& visit) ORTHOBATCH_INLINE_LAMBDA {
    ORTHOBATCH_UNROLL
    for (int j = 0; j < side; ++j) {
      ORTHOBATCH_UNROLL
      for (int i = 0; i < side; ++i) visit(i, j);
    }
  };
  const int downs = divide_up(rows, side);
  over_entries(team, downs, divide_up(columns, side), [&](int down, int across) ORTHOBATCH_INLINE_LAMBDA {
    if (upper && down > across) return;
    // Spread rows make the lanes' accesses adjacent, but a triangle can only skip whole squares.
    const auto row = [&](int i) { return upper ? side * down + i : down + i * downs; };
    const int column = side * across;
    Number sums[side][side] = {};
    for (int inner = 0; inner < depth; ++inner) {
      over_square([&](int i, int j) ORTHOBATCH_INLINE_LAMBDA {
        sums[j][i] = add_product(sums[j][i], left(at_most(row(i), rows - 1), inner),
                                 right(inner, at_most(column + j, columns - 1)));
      });
    }
    over_square([&](int i, int j) ORTHOBATCH_INLINE_LAMBDA {
      if (row(i) < rows && column + j < columns && (!upper || row(i) <= column + j))
        write(row(i), column + j, sums[j][i]);
    });
  });
}

}  // namespace orthobatch::detail
