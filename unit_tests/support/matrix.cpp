#include "support/matrix.hpp"

#include <array>
#include <limits>

namespace orthobatch::testing {
namespace {

template <class Float>
Format format(const std::string& name, bool is_complex) {
  using Limits = std::numeric_limits<Float>;
  const bool is_single = sizeof(Float) == 4;
  return {name,
          is_single,
          is_complex,
          Limits::epsilon(),
          Limits::max(),
          Limits::denorm_min(),
          is_single ? 1e24L : 1e250L};
}

}  // namespace

const Format& format_of(Precision precision) {
  static const std::array formats{format<float>("float", false), format<double>("double", false),
                                  format<float>("complex<float>", true),
                                  format<double>("complex<double>", true)};
  return formats.at(static_cast<std::size_t>(precision));
}

Matrix adjoint(const Matrix& matrix) {
  return make_matrix(matrix.columns(), matrix.rows(), [&](int i, int j) { return std::conj(matrix(j, i)); });
}

Matrix operator*(const Matrix& left, const Matrix& right) {
  return make_matrix(left.rows(), right.columns(), [&](int i, int j) {
    Entry sum = 0;
    for (int k = 0; k < left.columns(); ++k) sum += left(i, k) * right(k, j);
    return sum;
  });
}

Matrix scaled(const Matrix& matrix, Wide factor) {
  return make_matrix(matrix.rows(), matrix.columns(), [&](int i, int j) { return matrix(i, j) * factor; });
}

Matrix rounded(const Matrix& matrix, Precision precision) {
  const Format& format = format_of(precision);
  const auto round = [&](Wide x) {
    return format.is_single ? Wide{static_cast<float>(x)} : Wide{static_cast<double>(x)};
  };
  return make_matrix(matrix.rows(), matrix.columns(), [&](int i, int j) {
    return Entry(round(matrix(i, j).real()), format.is_complex ? round(matrix(i, j).imag()) : 0);
  });
}

Entry column_product(const Matrix& matrix, int first, int second) {
  Entry sum = 0;
  for (int row = 0; row < matrix.rows(); ++row) sum += std::conj(matrix(row, first)) * matrix(row, second);
  return sum;
}

Wide column_norm(const Matrix& matrix, int column) {
  Wide sum = 0;
  for (int row = 0; row < matrix.rows(); ++row) sum += std::norm(matrix(row, column));
  return std::sqrt(sum);
}

}  // namespace orthobatch::testing
