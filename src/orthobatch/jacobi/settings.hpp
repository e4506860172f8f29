#pragma once

#include <algorithm>
#include <cmath>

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
JacobiSettings<Float> jacobi_settings(const SvdShape& shape, const SvdOptions& options) {
  constexpr double epsilon = Limits<Float>::epsilon;
  // Rounding alone leaves cosines of about this size, so a tighter test could never pass.
  const double noise = std::max(3.0, std::sqrt(shape.rows)) * epsilon;
  const double tolerance = std::max(options.tolerance, noise);
  // Random input takes under 12 sweeps. Rows graded over the whole exponent range take more than one a
  // column.
  const int default_cap = 100 + 4 * shape.columns;
  return {.scaling_target = scaling_target<Float>(shape.rows, shape.columns),
          .norm_margin = static_cast<Float>(1 + 4 * noise),
          .inverse_squared_tolerance = static_cast<Float>(1 / (tolerance * tolerance)),
          .settling_ratio = static_cast<Float>(tolerance * tolerance / (4 * epsilon)),
          .zero_ratio = static_cast<Float>(std::min(1.0, options.zero_multiplier * epsilon)),
          .max_sweeps = options.max_sweeps > 0 ? options.max_sweeps : default_cap};
}

/// Everything that a Jacobi kernel is told.
template <SupportedScalar Scalar>
struct JacobiProblem {
  SvdShape shape;
  SvdArrays<Scalar> arrays;
  JacobiSettings<RealOf<Scalar>> settings;
};

}  // namespace orthobatch::detail
