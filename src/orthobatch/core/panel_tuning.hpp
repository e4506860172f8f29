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

/// It has to fit the registers of users' kernels. A thread on its own has no lanes to share the rows with.
constexpr PanelShape panel_shape(ScalarKind scalar, bool alone = false) {
  const int rows = scalar.bytes() == 4 ? 16 : 8;
  return {alone && scalar.bytes() == 8 ? 2 * rows : rows, scalar.bytes() > 8 ? 1 : 2, rows / 4};
}

/// The rows that a GPU's thread loads before it rotates and stores them.
template <class Number>
inline constexpr int rows_in_flight = sizeof(Number) > 8 ? 2 : 4;

/// The side of the square of a product that one thread sums.
constexpr int product_side(ScalarKind scalar) { return scalar.bytes() > 8 ? 2 : 4; }

template <SupportedScalar Scalar>
inline constexpr int product_side_of = product_side(kind_of<Scalar>);

/// The columns of a copy that a thread loads before it stores them.
inline constexpr int columns_in_flight = 4;

/// A CPU copies along the longer side of a matrix whose adjacent entries are fewer.
inline constexpr int least_copied_run = 8;

/// The routines take a `Bound` on both extents where it is known at compile time, and otherwise this.
inline constexpr int unbounded = 0;

/// The largest SVD that stays in registers: with a bound, and without.
inline constexpr int most_bounded_order = 4;
inline constexpr int most_small_order = 3;

/// Whether every index can be a constant, which keeps a caller's arrays in registers.
template <int Bound>
inline constexpr bool is_tiny = Bound != unbounded&& Bound <= most_bounded_order;

/// The columns in a block of a larger SVD.
inline constexpr int dense_block = 2;

/// The columns whose scales `serial::qr` keeps on its stack.
inline constexpr int serial_qr_scales = 16;

/// The SVD starts with QR from this many times more rows than columns, and this many columns.
inline constexpr int dense_qr_first_aspect = 2;
inline constexpr int least_dense_qr_first = 4;

/// A fit whose condition number may be larger than this takes a step of refinement.
inline constexpr int most_unrefined_condition = 4096;

}  // namespace orthobatch::detail
