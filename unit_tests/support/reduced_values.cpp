#include <algorithm>
#include <cmath>

#include "support/contract.hpp"

namespace orthobatch::testing {
namespace {

/// The sizes of the bidiagonal's entries, a diagonal one and its right neighbour in turn.
template <class Real>
std::vector<Wide> couplings_of(const Matrix& matrix) {
  using Number = std::complex<Real>;
  const int rows = matrix.rows();
  const int columns = matrix.columns();
  std::vector<Number> entries(matrix.entries().begin(), matrix.entries().end());
  const auto column = [&](int index) { return entries.data() + static_cast<std::size_t>(index) * rows; };
  std::vector<Wide> couplings;
  // Turns a vector into the u for which I - u u^H leaves only its first entry.
  const auto make_reflector = [&](std::vector<Number>& vector) {
    Wide square = 0;
    for (const Number& entry : vector) square += std::norm(Entry(entry));
    couplings.push_back(std::sqrt(square));
    const Wide norm = couplings.back();
    const Entry first = Entry(vector[0]) + std::polar(norm, std::arg(Entry(vector[0])));
    const Wide factor = norm > 1e-100L ? 1 / std::sqrt(norm * std::abs(first)) : 0;
    for (Number& entry : vector) entry *= static_cast<Real>(factor);
    vector[0] = Number(first * factor);
  };
  for (int k = 0; k < columns; ++k) {
    std::vector<Number> left(column(k) + k, column(k) + rows);
    make_reflector(left);
    std::vector<Number> right;
    for (int j = k + 1; j < columns; ++j) {
      Number product = 0;
      for (int i = k; i < rows; ++i) product += std::conj(left[i - k]) * column(j)[i];
      for (int i = k; i < rows; ++i) column(j)[i] -= left[i - k] * product;
      right.push_back(std::conj(column(j)[k]));
    }
    if (right.empty()) break;
    make_reflector(right);
    std::vector<Number> image(rows);
    for (int j = k + 1; j < columns; ++j) {
      for (int i = k + 1; i < rows; ++i) image[i] += column(j)[i] * right[j - k - 1];
    }
    for (int j = k + 1; j < columns; ++j) {
      for (int i = k + 1; i < rows; ++i) column(j)[i] -= image[i] * std::conj(right[j - k - 1]);
    }
  }
  return couplings;
}

}  // namespace

Wide tridiagonal_value(const std::vector<Wide>& diagonal, const std::vector<Wide>& couplings, int index,
                       Wide low, Wide high) {
  for (int step = 0; step < 80; ++step) {
    // A positive bracket shrinks by ratios, which finds a tiny value to relative accuracy.
    const Wide middle = low > 0 ? std::sqrt(low) * std::sqrt(high) : (low + high) / 2;
    int below = 0;
    Wide pivot = 1;
    for (std::size_t i = 0; i < diagonal.size(); ++i) {
      pivot = diagonal[i] - middle - (i > 0 ? couplings[i - 1] * couplings[i - 1] / pivot : 0);
      if (pivot == 0) pivot = std::pow(Wide{10}, -3000);
      below += pivot < 0 ? 1 : 0;
    }
    (below <= index ? low : high) = middle;
  }
  return low;
}

std::vector<Wide> bidiagonal_values(const std::vector<Wide>& couplings) {
  const Wide least = std::pow(Wide{10}, -1000);
  const std::vector<Wide> zeros(couplings.size() + 1);
  Wide largest = least;
  for (const Wide coupling : couplings) largest = std::max(largest, std::abs(coupling));
  std::vector<Wide> values(zeros.size() / 2);
  for (int i = 0; i < std::ssize(values); ++i) {
    values[i] =
        tridiagonal_value(zeros, couplings, static_cast<int>(zeros.size()) - 1 - i, least, 3 * largest);
    if (values[i] < 4 * least) values[i] = 0;
  }
  return values;
}

std::vector<Wide> reduced_values(const Matrix& matrix) {
  const Wide size = power_above(matrix);
  const Matrix work = scaled(matrix.rows() < matrix.columns() ? adjoint(matrix) : matrix, 1 / size);
  std::vector<Wide> values =
      bidiagonal_values(work.columns() < large_order ? couplings_of<Wide>(work) : couplings_of<double>(work));
  for (Wide& value : values) value *= size;
  return values;
}

}  // namespace orthobatch::testing
