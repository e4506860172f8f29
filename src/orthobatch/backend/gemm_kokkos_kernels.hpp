// `gemm` by Kokkos Kernels, on any back end. Each thread takes a tile of the target.
#pragma once

#include <Kokkos_Core.hpp>
// Its older versions need Kokkos first.
#include <KokkosBatched_Gemm_Decl.hpp>

#include "orthobatch/backend/gemm.hpp"
#include "orthobatch/backend/launch.hpp"

namespace orthobatch::detail {

template <class Scalar, class Exec>
struct GemmTiles {
  static constexpr int side = is_gpu<Exec> ? 4 : 64;

  Gemm<Scalar> product;
  std::int64_t down;
  std::int64_t across;

  KOKKOS_FUNCTION void operator()(std::int64_t tile) const {
    const std::int64_t matrix = tile / down / across;
    if (!product.needs(matrix)) return;
    const auto row = static_cast<int>(tile % down * side);
    const auto column = static_cast<int>(tile / down % across * side);
    const int rows = product.rows - row < side ? product.rows - row : side;
    const int columns = product.columns - column < side ? product.columns - column : side;
    const auto block = [&](const auto& operand, int top, int left, int height, int width) {
      using Value = std::remove_pointer_t<decltype(operand.data)>;
      return Kokkos::View<Value**, Kokkos::LayoutStride, Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>(
          operand.data + matrix * operand.matrix_stride + std::int64_t{left} * operand.pitch + top,
          Kokkos::LayoutStride(height, 1, width, operand.pitch));
    };
    using Plain = KokkosBatched::Trans::NoTranspose;
    KokkosBatched::SerialGemm<Plain, Plain, KokkosBatched::Algo::Gemm::Blocked>::invoke(
        Scalar(1), block(product.left, row, 0, rows, product.depth),
        block(product.right, 0, column, product.depth, columns), Scalar(product.accumulates ? 1 : 0),
        block(product.target, row, column, rows, columns));
  }
};

template <class Exec>
void prepare_gemm(const Exec& exec) {
  make_first_launch<Gemm<float>>(exec);
}

template <class Scalar, class Exec>
void gemm(const Exec& exec, const Gemm<Scalar>& product, bool nested) {
  using Tiles = GemmTiles<Scalar, Exec>;
  const Tiles tiles{product, (product.rows - 1) / Tiles::side + 1, (product.columns - 1) / Tiles::side + 1};
  launch_range("orthobatch::gemm", exec, product.batch * tiles.down * tiles.across, tiles, nested);
}

}  // namespace orthobatch::detail
