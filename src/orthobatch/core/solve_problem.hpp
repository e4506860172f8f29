// The options and results of what is built on the SVD and QR.
#pragma once

#include <cstddef>

#include "orthobatch/backend/real.hpp"
#include "orthobatch/core/limits.hpp"
#include "orthobatch/core/status.hpp"

namespace orthobatch {

struct LstsqOptions {
  /// Singular values up to this times the largest count as zero. Negative is max(m, n) eps.
  double rcond = -1;
  double damping = 0;  ///< Adds damping^2 |X|^2 to what is minimised.
  /// Decides the rank on A with unit columns. Without damping, X then has the least norm in those units.
  bool scale_columns = false;
  /// A batch whose workspace would be larger is worked through in parts. One matrix's is always granted.
  std::size_t max_workspace_bytes = default_max_workspace_bytes;
};

struct PolarOptions {
  /// For a real, square A: makes det W = +1. If det A < 0, H's smallest eigenvalue is then negative.
  bool proper = false;
  std::size_t max_workspace_bytes = default_max_workspace_bytes;
};

/// What a call inside a kernel returns if it finds a rank. That is 0 for input that isn't valid or finite.
struct RankResult {
  Status status;
  int rank;
};

namespace detail {

/// The share of the largest value up to which another counts as zero.
template <std::floating_point Real>
ORTHOBATCH_INLINE Real rank_ratio(double rcond, int rows, int columns) {
  if (rcond >= 0) return static_cast<Real>(rcond < 1 ? rcond : 1);
  return static_cast<Real>(rows > columns ? rows : columns) * Limits<Real>::epsilon;
}

}  // namespace detail
}  // namespace orthobatch
