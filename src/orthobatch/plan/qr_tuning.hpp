// The tables that decide which QR kernels are compiled and how a shape is cut up for them.
#pragma once

#include <array>
#include <span>

#include "orthobatch/householder/memory_columns.hpp"
#include "orthobatch/householder/register_layout.hpp"
#include "orthobatch/plan/pass_planner.hpp"
#include "orthobatch/plan/wavefront_tuning.hpp"

namespace orthobatch::detail {

// clang-format off
namespace qr_rung_tables {

using enum QrRung::Access;

// The access, lanes, rows, columns, band, registers, largest team and wanted warps; then the groups, if they are
// fixed. A pass takes the first that holds it.
inline constexpr auto for_float = std::to_array<QrRung>({
    {Staged,  1,  4, 4, 1,  64, 128, 2, 1},
    {Staged,  1,  8, 4, 1,  80, 128, 2, 2},
    {Staged,  1,  8, 4, 4,  96, 128, 1},
    {Staged,  1, 16, 4, 2, 128, 128, 4, 4},
    {Staged,  1, 16, 4, 4, 168, 128, 1},
    {Staged,  2, 16, 4, 4, 128, 128, 1, 8},
    {Staged,  2, 16, 4, 4, 128, 128, 1},
    {Staged,  4, 16, 4, 4, 128, 128, 1, 4},
    {Direct,  4, 16, 4, 4, 128, 128, 1},
    {Direct,  8, 16, 4, 4, 128, 512, 1},
    {Direct, 16, 16, 4, 4, 128, 512, 1},
    {Direct, 32, 16, 4, 4, 128, 512, 1},
    {Direct, 32, 32, 4, 8, 255, 256, 1},
});

inline constexpr auto for_double = std::to_array<QrRung>({
    {Staged,  1,  4, 4, 1,  96, 128, 1, 1},
    {Staged,  1,  8, 4, 4, 168, 128, 2},
    {Staged,  2,  8, 4, 2, 128, 128, 1},
    {Staged,  2, 12, 4, 2, 168, 128, 1},
    {Staged,  2, 16, 4, 4, 255, 128, 1, 8},
    {Direct,  4,  8, 4, 2, 128, 128, 1},
    {Direct,  4, 12, 4, 4, 168, 128, 1},
    {Direct,  4, 16, 4, 4, 255, 256, 1},
    {Direct,  8, 12, 4, 4, 168, 128, 1},
    {Direct,  8, 16, 4, 4, 255, 256, 1},
    {Direct, 16, 12, 4, 4, 168, 384, 1},
    {Direct, 16, 16, 4, 4, 255, 256, 1},
    {Direct, 32, 12, 4, 4, 168, 384, 1},
    {Direct, 32, 16, 4, 4, 255, 256, 1},
    {Direct, 32, 32, 2, 8, 255, 256, 1},
});

/// It lacks double's rung of 2 lanes and 12 rows, which is slower here than the next.
inline constexpr auto for_complex_float = std::to_array<QrRung>({
    {Staged,  1,  4, 4, 1,  96, 128, 1, 1},
    {Staged,  1,  8, 4, 4, 168, 128, 2},
    {Staged,  2,  8, 4, 2, 128, 128, 1},
    {Staged,  2, 16, 4, 4, 255, 128, 1, 8},
    {Direct,  4,  8, 4, 2, 128, 128, 1},
    {Direct,  4, 12, 4, 4, 168, 128, 1},
    {Direct,  4, 16, 4, 4, 255, 256, 1},
    {Direct,  8, 12, 4, 4, 168, 128, 1},
    {Direct,  8, 16, 4, 4, 255, 256, 1},
    {Direct, 16, 12, 4, 4, 168, 384, 1},
    {Direct, 16, 16, 4, 4, 255, 256, 1},
    {Direct, 32, 12, 4, 4, 168, 384, 1},
    {Direct, 32, 16, 4, 4, 255, 256, 1},
    {Direct, 32, 32, 2, 8, 255, 256, 1},
});

inline constexpr auto for_complex_double = std::to_array<QrRung>({
    {Staged,  1,  4, 2, 1,  96, 128, 1, 2},
    {Staged,  1,  8, 2, 2, 128, 128, 1, 4},
    {Direct,  2,  4, 4, 1, 168, 128, 1},
    {Staged,  2,  8, 4, 2, 255, 128, 1, 4},
    {Direct,  2,  8, 4, 2, 255, 128, 1},
    {Direct,  4,  6, 4, 2, 168, 128, 1},
    {Direct,  4,  8, 4, 2, 255, 128, 1},
    {Direct,  8,  6, 4, 2, 168, 128, 1},
    {Direct,  8,  8, 4, 2, 255, 256, 1},
    {Direct, 16,  6, 4, 2, 168, 384, 1},
    {Direct, 16,  8, 4, 2, 255, 256, 1},
    {Direct, 32,  8, 4, 2, 255, 256, 1},
    {Direct, 32, 16, 2, 4, 255, 256, 1},
});

}  // namespace qr_rung_tables
// clang-format on

constexpr std::span<const QrRung> qr_rungs_of(ScalarKind scalar, int lanes) {
  if (lanes == wavefront_lanes) return wavefront_qr_rungs_of(scalar);
  if (scalar == kind_of<float>) return qr_rung_tables::for_float;
  if (scalar == kind_of<double>) return qr_rung_tables::for_double;
  if (scalar == kind_of<Kokkos::complex<float>>) return qr_rung_tables::for_complex_float;
  return qr_rung_tables::for_complex_double;
}

/// The copies move a matrix four times. That pays where few scalars fill a transaction, or passes are many.
constexpr StagingTuning staging_of(ScalarKind scalar) {
  if (scalar.bytes() > 8) return {};
  return {.most_direct_side = 64,
          .least_matrix_bytes = scalar.bytes() == 4 ? 0 : 0x1p15,
          .least_matrices = 32,
          .least_bytes = 0x1p22,
          .most_bytes = 0x1p28};
}

/// With more, a thread would spill its sums.
inline constexpr int gpu_streamed_columns = 8;

/// Where rows aren't adjacent, a CPU streams one number at a time. With more columns, the tree is faster in
/// complex float.
inline constexpr int cpu_strided_columns = 3;

constexpr QrTuning default_qr_tuning(ScalarKind scalar, const DeviceLimits& limits) {
  if (limits.pack_bytes > 0) {
    return {.tallest = 16384,
            .tile_rows = 2048,
            .panel = 128,
            .least_panel = 8,
            .streamed_columns = 16,
            .slender_columns = 4,
            .slender_rows = 256,
            .tree_bytes = 1 << 18,
            .tree_sweeps = 25};
  }
  const bool is_float = scalar == kind_of<float>;
  const bool is_widest = scalar == kind_of<Kokkos::complex<double>>;
  return {.tallest = 1024,
          .tile_rows = is_float ? 512 : 256,
          .panel = is_widest ? 32 : 64,
          .least_panel = 16,
          .wide_entries = 4096,
          .block_threads = is_float    ? 256
                           : is_widest ? 128
                                       : 64,
          .streamed_columns = gpu_streamed_columns,
          .tree_bytes = 5 << 19,
          .tree_sweeps = 5.5,
          .staging = staging_of(scalar)};
}

/// The team that streams a matrix. Its threads keep this many bytes of loads in flight.
inline constexpr int streamed_threads = 256;
inline constexpr int streamed_registers = 255;
inline constexpr int streamed_bytes = 128;

/// The share of a GPU's multiprocessors whose teams take all its bandwidth.
inline constexpr double saturating_share = 0.5;

/// A warp streams this many times more rows once there is a matrix for each multiprocessor.
inline constexpr int crowded_streaming = 4;
inline constexpr int multiprocessor_threads = 2048;

/// A tile of up to this many columns is limited only by what a team holds.
inline constexpr int narrow_columns = 64;

/// The largest team that holds several matrices, and the share of idle threads that is worth one warp's
/// distance from the wanted size.
inline constexpr int most_shared_warps = 4;
inline constexpr double warp_penalty = 0.04;

/// What a GPU reads or writes at least. A team should hold the interleaved matrices that share it.
inline constexpr int transaction_bytes = 32;

/// The widest panel whose reflectors are reconstructed from a tree, or applied as one block.
inline constexpr int tall_panel = 32;

/// The entries of one item of the chore that ends a wide QR.
inline constexpr int closed_entries = 16384;

/// The rows of one item of the chores that find scales, apply them and solve rows.
inline constexpr int searched_rows = 1024;
inline constexpr int scaled_rows = 128;
inline constexpr int solved_rows = 32;

/// A chore's team: the larger one while the device has room for all of them.
inline constexpr int chore_threads = 512;
inline constexpr int crowded_chore_threads = 128;
inline constexpr int chore_registers = 128;

/// A CPU keeps a block's products in its vector registers, of which only AVX-512 has 32.
constexpr MemoryBlocking cpu_blocking(ScalarKind scalar, int pack_bytes, Packing packing) {
  const int span = packing == Packing::Rows ? pack_bytes / static_cast<int>(scalar.real_bytes) : 1;
  return {span, scalar.is_complex ? 2 : 4, pack_bytes == 64 ? 4 : 2};
}

/// What a CPU thread takes of its stack, and the largest pack of whole matrices that is worth having.
inline constexpr std::size_t qr_stack_bytes = std::size_t{1024} * 1024;
inline constexpr std::size_t packed_matrices_bytes = std::size_t{160} * 1024;

}  // namespace orthobatch::detail
