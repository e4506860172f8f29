// The tables of the routines that take one matrix with run-time sizes.
#pragma once

#include "orthobatch/core/scalars.hpp"

namespace orthobatch::detail {

/// What one thread holds of a panel of columns.
struct PanelShape {
  int rows;
  int columns;
  int band;  ///< The rows that it skips at once.
};

/// It has to fit the registers of users' kernels.
constexpr PanelShape panel_shape(ScalarKind scalar) {
  return scalar.bytes() > 8 ? PanelShape{8, 2, 2} : PanelShape{16, 2, 4};
}

/// The side of the square of a product that one thread sums.
template <SupportedScalar Scalar>
inline constexpr int product_side = sizeof(Scalar) > 8 ? 2 : 4;

/// The largest SVD that stays in registers: with a bound, and without.
inline constexpr int most_bounded_order = 4;
inline constexpr int most_small_order = 3;

/// The columns in a block of a larger one.
inline constexpr int dense_block = 2;

/// The SVD starts with QR from this many times more rows than columns, and this many columns.
inline constexpr int dense_qr_first_aspect = 2;
inline constexpr int least_dense_qr_first = 4;

/// A fit whose condition number may be larger than this takes a step of refinement.
inline constexpr int most_unrefined_condition = 4096;

}  // namespace orthobatch::detail
