#pragma once

#include <cstddef>
#include <cstdint>

#include "orthobatch/core/limits.hpp"
#include "orthobatch/core/references.hpp"
#include "orthobatch/core/scalars.hpp"
#include "orthobatch/core/status.hpp"

namespace orthobatch {

/// Which singular vectors of one side are wanted: none, a full basis, or the first min(m, n).
enum class SvdVectors { None, All, Thin };

/// `Auto` takes the fastest route for the shape, which is Jacobi's while min(m, n) <= 64. Only `Jacobi` keeps
/// the relative accuracy of the small values beyond that. Every method takes every shape.
enum class SvdMethod { Auto, Jacobi, DivideAndConquer, BidiagonalQr };

struct SvdOptions {
  SvdMethod method = SvdMethod::Auto;
  /// This and the next two steer only the Jacobi routes.
  /// Columns count as orthogonal below this cosine. 0, or anything less than the default, is the default:
  /// max(3, sqrt(max(m, n))) eps. Must be below 1.
  double tolerance = 0;
  /// A matrix that needs more Jacobi sweeps gets `Status::NotConverged`. 0 is the default, 100 + 4 min(m, n).
  int max_sweeps = 0;
  /// The vectors of values up to `zero_multiplier` eps S(0) are replaced by a fresh orthonormal completion.
  double zero_multiplier = 0;
  /// For a real, square A: makes det U = det V = +1, and gives the last value the sign of det A.
  bool proper = false;
  /// A batch whose workspace would be larger is worked through in parts. One matrix's is always granted.
  std::size_t max_workspace_bytes = default_max_workspace_bytes;
  bool varying = false;  ///< Lets a plan take `varying` batches.
  /// A GPU copies large interleaved matrices into the workspace. A plan that never gets any can save the
  /// room.
  bool interleaved = true;
};

namespace detail {

/// The shape that kernels see, with rows >= columns: a wide matrix is transposed by swapping its strides.
struct SvdShape {
  std::int64_t batch = 0;
  int rows = 0;
  int columns = 0;
  int left_columns = 0;  ///< 0, `columns` or `rows`.
  bool with_right = false;
  bool interleaved = false;  ///< Whether the batch may be.
  Used used = {};
};

/// The shape of the SVD of the R factors of the part of the batch that starts at `first`.
inline SvdShape reduced_shape(const SvdShape& shape, std::int64_t batch, std::int64_t first = 0) {
  return {.batch = batch,
          .rows = shape.columns,
          .columns = shape.columns,
          .left_columns = shape.left_columns > 0 ? shape.columns : 0,
          .with_right = shape.with_right,
          .used = shape.used.from(first)};
}

/// input = left diag(values) right^T, where `right` is columns x columns. The plain transpose makes the wide
/// case a swap of `left` and `right`, with nothing to conjugate.
template <SupportedScalar Scalar>
struct SvdArrays {
  BatchReference<const Scalar> input;
  BatchReference<Scalar> left;
  BatchReference<RealOf<Scalar>> values;
  BatchReference<Scalar> right;
  BatchReference<Status> status;
};

}  // namespace detail
}  // namespace orthobatch
