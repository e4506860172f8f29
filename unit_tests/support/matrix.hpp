// Matrices in extended precision, for making input and for judging results. One type serves all four scalars.
#pragma once

#include <complex>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

namespace orthobatch::testing {

using Wide = long double;
using Entry = std::complex<Wide>;

inline constexpr Wide infinity = std::numeric_limits<Wide>::infinity();

enum class Precision { Float, Double, ComplexFloat, ComplexDouble };

inline constexpr Precision all_precisions[] = {Precision::Float, Precision::Double, Precision::ComplexFloat,
                                               Precision::ComplexDouble};

/// The properties of a scalar type.
struct Format {
  std::string name;
  bool is_single;
  bool is_complex;
  Wide epsilon;
  Wide largest;
  Wide spacing;       ///< Of subnormals.
  Wide widest_ratio;  ///< Of column norms, up to which relative accuracy is promised.
};

const Format& format_of(Precision precision);

class Matrix {
 public:
  Matrix() = default;
  Matrix(int rows, int columns)
      : rows_(rows), columns_(columns), entries_(static_cast<std::size_t>(rows) * columns) {}

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  Entry& operator()(int row, int column) { return entries_[static_cast<std::size_t>(column) * rows_ + row]; }
  const Entry& operator()(int row, int column) const {
    return entries_[static_cast<std::size_t>(column) * rows_ + row];
  }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  int rows_ = 0;
  int columns_ = 0;
  std::vector<Entry> entries_;
};

template <class Function>
Matrix make_matrix(int rows, int columns, const Function& entry) {
  Matrix matrix(rows, columns);
  for (int column = 0; column < columns; ++column) {
    for (int row = 0; row < rows; ++row) matrix(row, column) = entry(row, column);
  }
  return matrix;
}

/// From this order on, products and reference values are computed in double. Their errors are then still a
/// small fraction of the contract's bound.
inline constexpr int large_order = 160;

/// The least power of two above every entry's parts, or 1 for zeros.
Wide power_above(const Matrix& matrix);

Matrix adjoint(const Matrix& matrix);
Matrix operator*(const Matrix& left, const Matrix& right);
Matrix scaled(const Matrix& matrix, Wide factor);
Matrix rounded(const Matrix& matrix, Precision precision);
Entry column_product(const Matrix& matrix, int first, int second);
Wide column_norm(const Matrix& matrix, int column);

}  // namespace orthobatch::testing
