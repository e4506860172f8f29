// A varying batch takes the kernels of uniform ones: its matrices are sorted into bins, and padded with zeros
// to their bin's shape. That changes neither the reflectors nor the singular values.
#pragma once

#include "orthobatch/core/each_problem.hpp"
#include "orthobatch/core/integers.hpp"

namespace orthobatch::detail {

/// An SVD's has rows >= columns, and takes a wide matrix as its transpose.
struct BinShape {
  int rows = 0;
  int columns = 0;
  int least_order = 0;  ///< Smaller matrices are promised an accuracy that this bin's method lacks.

  [[nodiscard]] ORTHOBATCH_INLINE bool holds(int m, int n) const {
    return m <= rows && n <= columns && at_most(m, n) >= least_order;
  }
};

/// Where one array lies in a matrix's share of the workspace. It is column-major without gaps.
struct BinArray {
  std::size_t offset = 0;
  int rows = 0;
  int columns = 0;
};

/// The arrays in the roles of `EachRoutine`, with V in place of Vh. Q is written over A.
struct BinLayout {
  BinArray a;
  BinArray first;
  BinArray second;
  BinArray values;
  BinArray status;
  std::size_t cells = 0;
};

inline BinLayout bin_layout(const EachShape& shape, const BinShape& bin) {
  using enum EachRoutine;
  const int order = at_most(bin.rows, bin.columns);
  ByteCursor cursor(4);  // Of scalars, which keeps each array aligned to 16 bytes.
  const auto take = [&](int rows, int columns) {
    return BinArray{cursor.take(std::size_t{1} * rows * columns), rows, columns};
  };
  BinLayout layout{.status = take(1, 1)};
  layout.a = take(bin.rows, shape.routine == FormQ || shape.routine == ApplyQ ? order : bin.columns);
  if (shape.routine == Svd) {
    take(order, 2);  // With A's cells, the work of a completion.
    layout.first = take(bin.rows, shape.with_vectors ? order : 0);
    layout.second = take(order, shape.with_vectors ? order : 0);
    layout.values = take(order, 1);
  } else {
    layout.first =
        shape.routine == ApplyQ ? take(bin.rows, shape.vectors) : BinArray{layout.a.offset, bin.rows, order};
    layout.second = take(order, shape.routine == Orthonormalize ? bin.columns : 1);
  }
  layout.cells = cursor.end();
  return layout;
}

}  // namespace orthobatch::detail
