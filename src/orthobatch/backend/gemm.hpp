// The library's one large matrix product. For each execution space, the build compiles one of the
// gemm_*.hpp that provide it.
#pragma once

#include <Kokkos_Complex.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>

#include "orthobatch/backend/used.hpp"

namespace orthobatch::detail {

/// Column-major matrices.
template <class Value>
struct GemmOperand {
  Value* data;
  int pitch;
  std::int64_t matrix_stride;
};

/// What a provider may use of the caller's workspace, so that it never allocates. Its alignment comes out
/// of this.
inline constexpr int gemm_workspace_bytes = 16384 + 256;

/// target = left right, or target += left right, for each of a batch and in full precision.
template <class Scalar>
struct Gemm {
  std::int64_t batch;  ///< Below 2^31.
  int rows;
  int columns;
  int depth;
  GemmOperand<const Scalar> left;
  GemmOperand<const Scalar> right;
  GemmOperand<Scalar> target;
  bool accumulates;
  std::byte* workspace = nullptr;
  int each = 1;    ///< The products for each matrix that `used` counts.
  Used used = {};  ///< A provider may skip the others.

  [[nodiscard]] ORTHOBATCH_INLINE bool needs(std::int64_t index) const {
    return index < used.of(batch / each) * each;
  }
};

/// Chooses among a BLAS's s, d, c and z.
template <class Scalar, class... Choices>
auto for_scalar(Choices... choices) {
  constexpr int index = std::floating_point<Scalar> ? sizeof(Scalar) / 8 : 1 + sizeof(Scalar) / 8;
  return std::get<index>(std::tuple(choices...));
}

/// Does what the first product would otherwise allocate or wait for.
template <class Exec>
void prepare_gemm(const Exec& exec);

/// Enqueues the product. It exists for the four scalars, on the default and the default host space.
/// `nested` is as for `launch_range`.
template <class Scalar, class Exec>
void gemm(const Exec& exec, const Gemm<Scalar>& product, bool nested = false);

}  // namespace orthobatch::detail
