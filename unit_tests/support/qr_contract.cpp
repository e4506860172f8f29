#include "support/qr_contract.hpp"

#include <algorithm>
#include <limits>

namespace orthobatch::testing {

Matrix sampled(const Matrix& matrix, int sample) {
  if (sample < 2 || sample >= matrix.columns()) return matrix;
  return make_matrix(matrix.rows(), sample,
                     [&](int i, int j) { return matrix(i, j * (matrix.columns() - 1) / (sample - 1)); });
}

Matrix multiply_by_q(Side side, Op op, const QrResult& factors, const Matrix& c) {
  if (side == Side::Right)
    return adjoint(multiply_by_q(Side::Left, op == Op::None ? Op::Adjoint : Op::None, factors, adjoint(c)));
  const int count = factors.tau.rows();
  Matrix product = c;
  for (int step = 0; step < count; ++step) {
    const int own = op == Op::Adjoint ? step : count - 1 - step;
    const Entry tau = op == Op::Adjoint ? std::conj(factors.tau(own, 0)) : factors.tau(own, 0);
    for (int j = 0; j < c.columns(); ++j) {
      Entry weight = product(own, j);
      for (int i = own + 1; i < c.rows(); ++i) weight += std::conj(factors.output(i, own)) * product(i, j);
      weight *= tau;
      product(own, j) -= weight;
      for (int i = own + 1; i < c.rows(); ++i) product(i, j) -= factors.output(i, own) * weight;
    }
  }
  return product;
}

Matrix identity(int rows, int columns) {
  return make_matrix(rows, columns, [](int i, int j) { return Entry(i == j ? 1 : 0); });
}

Errors measure_packed(const Matrix& matrix, Precision precision, const QrResult& factors, int sample) {
  const int rows = matrix.rows();
  const int thin = std::min(rows, matrix.columns());
  const Matrix r =
      make_matrix(rows, matrix.columns(), [&](int i, int j) { return i <= j ? factors.output(i, j) : 0; });
  Errors errors = measure_difference(sampled(matrix, sample), precision,
                                     multiply_by_q(Side::Left, Op::None, factors, sampled(r, sample)));
  const Matrix units = sampled(identity(rows, thin), sample);
  errors.orthogonality =
      orthogonality_loss(multiply_by_q(Side::Left, Op::None, factors, units)) / format_of(precision).epsilon;
  for (int i = 0; i < thin; ++i) {
    if (factors.output(i, i).imag() != 0) errors.values = infinity;
  }
  return errors;
}

Errors measure_explicit(const Matrix& matrix, Precision precision, const QrResult& factors, int sample) {
  Errors errors =
      measure_difference(sampled(matrix, sample), precision, factors.output * sampled(factors.r, sample));
  errors.orthogonality = orthogonality_loss(sampled(factors.output, sample)) / format_of(precision).epsilon;
  for (int i = 0; i < factors.r.rows(); ++i) {
    if (factors.r(i, i) != Entry(std::abs(factors.r(i, i).real()))) errors.values = infinity;
    for (int j = 0; j < i; ++j) {
      if (factors.r(i, j) != Entry(0)) errors.values = infinity;
    }
  }
  return errors;
}

Errors measure_difference(const Matrix& expected, Precision precision, const Matrix& actual) {
  if (expected.rows() != actual.rows() || expected.columns() != actual.columns())
    return {.residual = infinity};
  const Format& format = format_of(precision);
  const Wide allowance = format.spacing * std::sqrt(Wide(expected.rows()));
  const Matrix difference = make_matrix(expected.rows(), expected.columns(),
                                        [&](int i, int j) { return actual(i, j) - expected(i, j); });
  Errors errors;
  Wide norm = 0;
  Wide residual = 0;
  for (int j = 0; j < expected.columns(); ++j) {
    const Wide error = column_norm(difference, j);
    norm = std::hypot(norm, column_norm(expected, j));
    residual = std::hypot(residual, error);
    errors.include({.column_residual = excess(error, allowance, format.epsilon * column_norm(expected, j))});
  }
  errors.include(
      {.residual = excess(residual, allowance * std::sqrt(Wide(expected.columns())), format.epsilon * norm)});
  return errors;
}

}  // namespace orthobatch::testing
