#pragma once

#include "orthobatch/core/integers.hpp"
#include "orthobatch/core/references.hpp"

namespace orthobatch::detail {

/// A batch of matrices with their extents, cut by rows into tiles. The last tile may be short.
template <class Value>
struct Operand {
  BatchReference<Value> data;
  int rows = 0;
  int columns = 0;
  int tile_rows = 0;

  Operand() = default;
  /// As one tile.
  ORTHOBATCH_INLINE Operand(const BatchReference<Value>& data, int rows, int columns)
      : data(data), rows(rows), columns(columns), tile_rows(rows) {}
  template <std::same_as<std::remove_const_t<Value>> Writable>
  ORTHOBATCH_INLINE Operand(const Operand<Writable>& other)
      : data(other.data), rows(other.rows), columns(other.columns), tile_rows(other.tile_rows) {}

  [[nodiscard]] ORTHOBATCH_INLINE bool wanted() const { return data.wanted(); }
  [[nodiscard]] ORTHOBATCH_INLINE int tiles() const { return divide_up(rows, tile_rows); }
  [[nodiscard]] ORTHOBATCH_INLINE int rows_in(int tile) const {
    return at_most(rows - tile * tile_rows, tile_rows);
  }
  ORTHOBATCH_INLINE MatrixReference<Value> operator[](std::int64_t matrix) const { return data[matrix]; }
  [[nodiscard]] ORTHOBATCH_INLINE MatrixReference<Value> tile(std::int64_t matrix, int index,
                                                              int first_column = 0) const {
    return data.from(matrix, index * tile_rows, first_column)[0];
  }

  /// The batch from this matrix on.
  [[nodiscard]] Operand from(std::int64_t matrix) const {
    Operand rest = *this;
    rest.data = data.from(matrix);
    return rest;
  }

  /// A block, as one tile.
  [[nodiscard]] ORTHOBATCH_INLINE Operand block(int row, int column, int height, int width) const {
    return {data.from(0, row, column), height, width};
  }
  [[nodiscard]] ORTHOBATCH_INLINE Operand below(int row) const { return block(row, 0, rows - row, columns); }
  [[nodiscard]] ORTHOBATCH_INLINE Operand some_columns(int column, int width) const {
    return block(0, column, rows, width);
  }
  [[nodiscard]] ORTHOBATCH_INLINE Operand tiled(int height) const {
    Operand cut = *this;
    cut.tile_rows = height;
    return cut;
  }
};

}  // namespace orthobatch::detail
