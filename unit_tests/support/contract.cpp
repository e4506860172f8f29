#include "support/contract.hpp"

#include <algorithm>
#include <limits>
#include <sstream>

namespace orthobatch::testing {
namespace {

void raise(Wide& worst, Wide error) {
  worst = std::max(worst, error);
  if (std::isnan(error)) worst = infinity;
}

Matrix tall(const Matrix& matrix) { return matrix.rows() < matrix.columns() ? adjoint(matrix) : matrix; }

Matrix leading_columns(const Matrix& matrix, int columns) {
  return make_matrix(matrix.rows(), columns, [&](int i, int j) { return matrix(i, j); });
}

/// R by modified Gram-Schmidt, whose error is small in each column on its own.
Matrix triangle_of(Matrix work) {
  Matrix r(work.columns(), work.columns());
  for (int p = 0; p < work.columns(); ++p) {
    const Wide norm = column_norm(work, p);
    r(p, p) = norm;
    for (int q = p + 1; q < work.columns() && norm > 0; ++q) {
      r(p, q) = column_product(work, p, q) / norm;
      const Entry weight = r(p, q) / norm;
      for (int i = 0; i < work.rows(); ++i) work(i, q) -= work(i, p) * weight;
    }
  }
  return r;
}

/// With one side only: the matrix must lie in the vectors' span, and each vector must pick out its own value.
Wide one_sided_residual(const Matrix& matrix, const Matrix& basis, const std::vector<Wide>& values) {
  const Matrix picked = adjoint(matrix) * leading_columns(basis, static_cast<int>(values.size()));
  Wide residual = 0;
  for (int j = 0; j < picked.columns(); ++j) raise(residual, std::abs(column_norm(picked, j) - values[j]));
  return residual;
}

}  // namespace

Wide excess(Wide error, Wide allowance, Wide unit) {
  return error <= allowance ? 0 : (error - allowance) / unit;
}

Wide orthogonality_loss(const Matrix& basis) {
  const bool large = basis.columns() >= large_order;
  const Matrix products = large ? adjoint(basis) * basis : Matrix();
  Wide loss = 0;
  for (int j = 0; j < basis.columns(); ++j) {
    for (int i = 0; i <= j; ++i) {
      const Entry product = large ? products(i, j) : column_product(basis, i, j);
      raise(loss, std::sqrt(std::norm(product - Entry(i == j ? 1 : 0))));
    }
  }
  return loss;
}

std::vector<Wide> reference_values(const Matrix& matrix) {
  Matrix work = tall(matrix);
  const int columns = work.columns();
  if (work.rows() > 200 && work.rows() > 2 * columns && columns > 8) work = triangle_of(work);
  std::vector<Wide> norms(columns);
  Wide negligible = infinity;
  for (int j = 0; j < columns; ++j) {
    norms[j] = column_norm(work, j);
    if (norms[j] > 0) negligible = std::min(negligible, norms[j] * 1e-19L);
  }
  const Wide tolerance = 1e-18L * std::sqrt(Wide(work.rows()));
  bool rotated = true;
  for (int sweep = 0; rotated && sweep < 100; ++sweep) {
    rotated = false;
    for (int p = 0; p < columns; ++p) {
      for (int q = p + 1; q < columns; ++q) {
        if (std::min(norms[p], norms[q]) <= negligible) continue;
        const Entry product = column_product(work, p, q);
        const Wide size = std::sqrt(std::norm(product));
        if (size <= tolerance * norms[p] * norms[q]) continue;
        rotated = true;
        const Wide zeta = (norms[q] - norms[p]) * (norms[q] + norms[p]) / (2 * size);
        const Wide tangent = std::copysign(1.0L, zeta) / (std::abs(zeta) + std::sqrt(1 + zeta * zeta));
        const Wide cosine = 1 / std::sqrt(1 + tangent * tangent);
        const Entry sine = product * (cosine * tangent / size);
        for (int i = 0; i < work.rows(); ++i) {
          const Entry first = work(i, p);
          work(i, p) = cosine * first - std::conj(sine) * work(i, q);
          work(i, q) = cosine * work(i, q) + sine * first;
        }
        norms[p] = column_norm(work, p);
        norms[q] = column_norm(work, q);
      }
    }
  }
  std::sort(norms.rbegin(), norms.rend());
  return norms;
}

Reference::Reference(Matrix input, Precision precision, Accuracy accuracy)
    : matrix(std::move(input)),
      precision(precision),
      values(accuracy == Accuracy::Relative ? reference_values(matrix) : reduced_values(matrix)) {
  const Matrix work = tall(matrix);
  if (values.empty() || accuracy == Accuracy::Normwise) return;
  std::vector<Wide> norms(work.columns());
  for (int j = 0; j < work.columns(); ++j) norms[j] = column_norm(work, j);
  const auto [least, most] = std::ranges::minmax(norms);
  graded = least > 0 && most <= least * format_of(precision).widest_ratio;
  if (!graded) return;
  // With norms this close, the absolute bound is the sharper test, and the second reference is saved.
  if (most < 2 * least) {
    scaled_condition = infinity;
    return;
  }
  const std::vector<Wide> unit_values = reference_values(
      make_matrix(work.rows(), work.columns(), [&](int i, int j) { return work(i, j) / norms[j]; }));
  scaled_condition = unit_values.front() / unit_values.back();
}

Wide Errors::worst() const {
  return std::max({residual, orthogonality, values, column_residual, relative_values});
}

void Errors::include(const Errors& other) {
  raise(residual, other.residual);
  raise(orthogonality, other.orthogonality);
  raise(values, other.values);
  raise(column_residual, other.column_residual);
  raise(relative_values, other.relative_values);
}

std::string Errors::text() const {
  std::ostringstream out;
  out.precision(3);
  out << "in eps: residual " << residual << ", orthogonality " << orthogonality << ", values " << values
      << ", column residual " << column_residual << ", relative values " << relative_values;
  return out.str();
}

Wide contract_bound(int rows, int columns) {
  return 2 * (std::min(rows, columns) + std::sqrt(Wide(std::max(rows, columns))) + 8);
}

Errors measure_vectors(const Matrix& matrix, Precision precision, const Factors& factors) {
  const Format& format = format_of(precision);
  const int thin = static_cast<int>(factors.s.size());
  const Wide allowance = format.spacing * std::sqrt(Wide(thin));
  Errors errors;
  if (factors.u) raise(errors.orthogonality, orthogonality_loss(*factors.u) / format.epsilon);
  if (factors.vh) raise(errors.orthogonality, orthogonality_loss(adjoint(*factors.vh)) / format.epsilon);

  const Matrix work = tall(matrix);
  Wide norm = 0;
  for (int j = 0; j < thin; ++j) norm = std::hypot(norm, column_norm(work, j));
  Wide residual = 0;
  if (factors.u && factors.vh) {
    const Matrix product =
        make_matrix(matrix.rows(), thin, [&](int i, int j) { return (*factors.u)(i, j) * factors.s[j]; }) *
        *factors.vh;
    const Matrix difference = tall(make_matrix(matrix.rows(), matrix.columns(),
                                               [&](int i, int j) { return matrix(i, j) - product(i, j); }));
    for (int j = 0; j < thin; ++j) {
      const Wide error = column_norm(difference, j);
      residual = std::hypot(residual, error);
      raise(errors.column_residual, excess(error, allowance, format.epsilon * column_norm(work, j)));
    }
  } else if (factors.u) {
    residual = one_sided_residual(matrix, *factors.u, factors.s);
  } else if (factors.vh) {
    residual = one_sided_residual(adjoint(matrix), adjoint(*factors.vh), factors.s);
  }
  raise(errors.residual, excess(residual, allowance, format.epsilon * norm));
  return errors;
}

Errors measure(const Reference& reference, const Factors& factors) {
  const Format& format = format_of(reference.precision);
  Errors errors = measure_vectors(reference.matrix, reference.precision, factors);
  if (!reference.graded) errors.column_residual = 0;
  if (factors.s.size() != reference.values.size() || !std::is_sorted(factors.s.rbegin(), factors.s.rend())) {
    errors.values = infinity;
    return errors;
  }
  for (std::size_t i = 0; i < factors.s.size(); ++i) {
    const Wide error = factors.s[i] < 0 ? infinity : std::abs(factors.s[i] - reference.values[i]);
    raise(errors.values, excess(error, format.spacing, format.epsilon * reference.values[0]));
    if (reference.graded && reference.scaled_condition < 1 / format.epsilon) {
      raise(errors.relative_values,
            excess(error, format.spacing, format.epsilon * reference.scaled_condition * reference.values[i]));
    }
  }
  return errors;
}

}  // namespace orthobatch::testing
