#pragma once

#include <gtest/gtest.h>

#include "support/batch.hpp"

namespace orthobatch::testing {

/// A C caller's array, whose leading dimension and stride both leave gaps. The gaps hold NaN.
template <class Value, class Memory>
class Padded {
 public:
  Padded(int count, int rows, int columns)
      : leading(rows + 3),
        stride(leading * (columns + 1)),
        rows_(rows),
        columns_(columns),
        slots_(count, leading, columns + 1, Layout::ColumnMajor) {}

  explicit Padded(const std::vector<Matrix>& matrices)
      : Padded(static_cast<int>(matrices.size()), matrices[0].rows(), matrices[0].columns()) {
    write(matrices);
  }

  [[nodiscard]] Value* data() const { return slots_.data(); }

  void write(std::vector<Matrix> matrices) const {
    for (Matrix& matrix : matrices) {
      matrix = make_matrix(rows_ + 3, columns_ + 1, [&](int i, int j) {
        return i < rows_ && j < columns_ ? matrix(i, j) : std::numeric_limits<Wide>::quiet_NaN();
      });
    }
    slots_.write(matrices);
  }

  /// It also checks that the gaps were not written.
  [[nodiscard]] Matrix operator[](std::size_t index) const {
    const Matrix slot = slots_.read({index})[0];
    for (int j = 0; j < slot.columns(); ++j) {
      for (int i = j < columns_ ? rows_ : 0; i < slot.rows(); ++i) EXPECT_TRUE(std::isnan(slot(i, j).real()));
    }
    return make_matrix(rows_, columns_, slot);
  }

  std::int64_t leading;
  std::int64_t stride;

 private:
  int rows_;
  int columns_;
  Batch<Value, Memory> slots_;
};

}  // namespace orthobatch::testing
