// Measures factors against the accuracy contract of docs/accuracy.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orthobatch/core/status.hpp"
#include "support/matrix.hpp"

namespace orthobatch::testing {

struct Factors {
  std::optional<Matrix> u;
  std::vector<Wide> s;
  std::optional<Matrix> vh;
  Status status = Status::Ok;
};

/// Descending. A textbook one-sided Jacobi in extended precision, which needs no scaling.
std::vector<Wide> reference_values(const Matrix& matrix);

/// Descending, and accurate only beside the largest. A textbook bidiagonalisation, and bisection.
std::vector<Wide> reduced_values(const Matrix& matrix);

/// Descending, to relative accuracy. The entries are a diagonal one and its right neighbour in turn.
std::vector<Wide> bidiagonal_values(const std::vector<Wide>& couplings);

/// The eigenvalue with this many below it, which lies between the bounds.
Wide tridiagonal_value(const std::vector<Wide>& diagonal, const std::vector<Wide>& couplings, int index,
                       Wide low, Wide high);

/// Which bounds a route promises: all, or only those beside the matrix's norm.
enum class Accuracy { Relative, Normwise };

/// What is known of a matrix before it is factored.
struct Reference {
  Reference(Matrix input, Precision precision, Accuracy accuracy = Accuracy::Relative);

  Matrix matrix;
  Precision precision;
  std::vector<Wide> values;
  bool graded = false;  ///< Whether the column norms lie in the range of the relative bounds.
  Wide scaled_condition = 0;
};

/// In units of eps. A NaN anywhere makes an error infinite.
struct Errors {
  Wide residual = 0;
  Wide orthogonality = 0;
  Wide values = 0;
  Wide column_residual = 0;
  Wide relative_values = 0;  ///< Over the condition number of the matrix with unit columns.

  [[nodiscard]] Wide worst() const;
  void include(const Errors& other);
  [[nodiscard]] std::string text() const;
};

/// t of the contract, in units of eps.
Wide contract_bound(int rows, int columns);

/// How far `error` exceeds the allowance for subnormals, in units of `unit`.
Wide excess(Wide error, Wide allowance, Wide unit);

/// The largest entry of basis^H basis - I.
Wide orthogonality_loss(const Matrix& basis);

/// The residuals and the orthogonality, which need no reference values.
Errors measure_vectors(const Matrix& matrix, Precision precision, const Factors& factors);

Errors measure(const Reference& reference, const Factors& factors);

}  // namespace orthobatch::testing
