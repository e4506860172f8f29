// Strided descriptors of users' data. They let one compiled kernel serve every layout.
#pragma once

#include <concepts>
#include <cstdint>

#include "orthobatch/backend/used.hpp"

namespace orthobatch::detail {

template <class Value>
struct MatrixReference {
  Value* data;
  std::int64_t row_stride;
  std::int64_t column_stride;

  ORTHOBATCH_INLINE Value& operator()(int row, int column) const {
    return data[row * row_stride + column * column_stride];
  }
};

/// A batch of matrices, vectors or single values; the strides that it lacks are zero.
/// A null `data` is an output that is not wanted.
template <class Value>
struct BatchReference {
  Value* data = nullptr;
  std::int64_t matrix_stride = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;

  [[nodiscard]] ORTHOBATCH_INLINE bool wanted() const { return data != nullptr; }
  ORTHOBATCH_INLINE MatrixReference<Value> operator[](std::int64_t matrix) const {
    return {data + matrix * matrix_stride, row_stride, column_stride};
  }
  [[nodiscard]] BatchReference transposed() const { return {data, matrix_stride, column_stride, row_stride}; }
  /// The part of the batch that starts at this element.
  [[nodiscard]] ORTHOBATCH_INLINE BatchReference from(std::int64_t matrix, int row = 0,
                                                      int column = 0) const {
    return {wanted() ? &(*this)[matrix](row, column) : nullptr, matrix_stride, row_stride, column_stride};
  }
  /// Whether neighbouring matrices lie closer together than a matrix's rows, or its columns if it has
  /// several.
  [[nodiscard]] bool interleaved(std::int64_t columns) const {
    return wanted() && matrix_stride < row_stride && (columns == 1 || matrix_stride < column_stride);
  }
  /// The diagonals, as vectors.
  [[nodiscard]] BatchReference diagonal() const {
    return {data, matrix_stride, row_stride + column_stride, 0};
  }
  template <std::same_as<const Value> Constant>
  ORTHOBATCH_INLINE operator BatchReference<Constant>() const {
    return {data, matrix_stride, row_stride, column_stride};
  }
};

}  // namespace orthobatch::detail
