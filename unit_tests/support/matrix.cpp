#include "support/matrix.hpp"

#include <algorithm>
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

Wide power_above(const Matrix& matrix) {
  Wide largest = 0;
  for (const Entry& entry : matrix.entries())
    largest = std::max({largest, std::abs(entry.real()), std::abs(entry.imag())});
  return largest > 0 && std::isfinite(largest) ? std::ldexp(1.0L, std::ilogb(largest) + 1) : 1;
}

static Matrix large_product(const Matrix& left, const Matrix& right) {
  const Wide left_size = power_above(left);
  const Wide right_size = power_above(right);
  std::vector<double> reals;
  std::vector<double> imaginaries;
  for (const Entry& entry : left.entries()) {
    reals.push_back(static_cast<double>(entry.real() / left_size));
    imaginaries.push_back(static_cast<double>(entry.imag() / left_size));
  }
  const std::size_t rows = left.rows();
  Matrix product(left.rows(), right.columns());
  std::vector<double> real;
  std::vector<double> imaginary;
  for (int j = 0; j < right.columns(); ++j) {
    // A long sum of equal terms in double would have errors as large as the contract's bound.
    constexpr int block = 16;
    for (int first = 0; first < left.columns(); first += block) {
      real.assign(rows, 0);
      imaginary.assign(rows, 0);
      for (int k = first; k < std::min(first + block, left.columns()); ++k) {
        const std::complex<double> factor(right(k, j) / right_size);
        for (std::size_t i = 0; i < rows; ++i) {
          real[i] += reals[k * rows + i] * factor.real() - imaginaries[k * rows + i] * factor.imag();
          imaginary[i] += reals[k * rows + i] * factor.imag() + imaginaries[k * rows + i] * factor.real();
        }
      }
      for (int i = 0; i < left.rows(); ++i) product(i, j) += Entry(real[i], imaginary[i]);
    }
    for (int i = 0; i < left.rows(); ++i) product(i, j) = product(i, j) * left_size * right_size;
  }
  return product;
}

Matrix operator*(const Matrix& left, const Matrix& right) {
  if (std::min({left.rows(), left.columns(), right.columns()}) >= large_order)
    return large_product(left, right);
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
