// The scalars that `work` must hold for a call inside a kernel, on an m x n matrix. None shrinks as m or n
// grows, so the size for the largest matrix serves all. They are the same for `serial::` and `team::`.
#pragma once

#include "orthobatch/solve/checked.hpp"

namespace orthobatch {

namespace detail::work_sizes {

/// The default is enough for any job.
template <SupportedScalar Scalar>
KOKKOS_INLINE_FUNCTION constexpr std::size_t svd_work_size(int m, int n, SvdVectors left = SvdVectors::All,
                                                           SvdVectors right = SvdVectors::All) {
  const bool with_vectors = left != SvdVectors::None || right != SvdVectors::None;
  return svd_cells(m, n, with_vectors, with_vectors);
}

/// `serial::qr` takes no work.
template <SupportedScalar Scalar>
KOKKOS_INLINE_FUNCTION constexpr std::size_t qr_work_size(int /*m*/, int n) {
  return n;
}

template <SupportedScalar Scalar>
KOKKOS_INLINE_FUNCTION constexpr std::size_t orthonormalize_work_size(int m, int n) {
  return orthonormalize_cells(m, n);
}

template <SupportedScalar Scalar>
KOKKOS_INLINE_FUNCTION constexpr std::size_t qr_pivoted_work_size(int /*m*/, int n) {
  return pivoted_cells(n);
}

/// The default is enough for any number of right-hand sides. With more work, more of them go at once.
template <SupportedScalar Scalar>
KOKKOS_INLINE_FUNCTION constexpr std::size_t lstsq_work_size(int m, int n,
                                                             int right_hand_sides = least_squares_vectors) {
  return least_squares_cells(m, n, right_hand_sides);
}

template <SupportedScalar Scalar>
KOKKOS_INLINE_FUNCTION constexpr std::size_t pinv_work_size(int m, int n) {
  return least_squares_cells(m, n, m);
}

template <SupportedScalar Scalar>
KOKKOS_INLINE_FUNCTION constexpr std::size_t polar_work_size(int m, int n) {
  return polar_cells(m, n);
}

}  // namespace detail::work_sizes

namespace serial {
using namespace detail::work_sizes;
}

namespace team {
using namespace detail::work_sizes;
}

}  // namespace orthobatch
