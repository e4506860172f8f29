#pragma once

#include "orthobatch/core/integers.hpp"
#include "orthobatch/core/scaling.hpp"
#include "orthobatch/core/svd_problem.hpp"

namespace orthobatch::detail {

/// The options and the shape, turned into the constants that the kernels use.
template <std::floating_point Float>
struct JacobiSettings {
  Float scaling_target;
  Float norm_margin;
  Float inverse_squared_tolerance;
  Float settling_ratio;  ///< tolerance^2 / (4 eps).
  Float zero_ratio;
  int max_sweeps;
};

template <std::floating_point Float>
ORTHOBATCH_INLINE JacobiSettings<Float> jacobi_settings(const SvdShape& shape, const SvdOptions& options) {
  constexpr Float epsilon = Limits<Float>::epsilon;
  // Rounding alone leaves cosines of about this size, so a tighter test could never pass.
  const Float noise = square_root(static_cast<Float>(at_least(shape.rows, 9))) * epsilon;
  const Float tolerance = larger(static_cast<Float>(options.tolerance), noise);
  const double zero_ratio = options.zero_multiplier * epsilon;
  // Random input takes under 12 sweeps. Rows graded over the whole exponent range take more than one a
  // column.
  const int default_cap = 100 + 4 * shape.columns;
  return {.scaling_target = scaling_target<Float>(shape.rows, shape.columns),
          .norm_margin = 1 + 4 * noise,
          .inverse_squared_tolerance = 1 / (tolerance * tolerance),
          .settling_ratio = tolerance * tolerance / (4 * epsilon),
          .zero_ratio = static_cast<Float>(smaller(zero_ratio, 1.0)),
          .max_sweeps = options.max_sweeps > 0 ? options.max_sweeps : default_cap};
}

/// Everything that a Jacobi kernel is told.
template <SupportedScalar Scalar>
struct JacobiProblem {
  SvdShape shape;
  SvdArrays<Scalar> arrays;
  JacobiSettings<RealOf<Scalar>> settings;
  bool reported;  ///< Whether the caller gets the status.
};

}  // namespace orthobatch::detail
