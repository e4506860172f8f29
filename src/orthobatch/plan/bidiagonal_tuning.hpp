// The tables of the bidiagonal path.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "orthobatch/bidiagonal/tile_layout.hpp"
#include "orthobatch/plan/bidiagonal_schedule.hpp"

namespace orthobatch::detail {

inline constexpr BidiagonalTuning cpu_bidiagonal_tuning{.panel = 8, .leaf = 16, .block_bytes = 16384};
inline constexpr BidiagonalTuning gpu_bidiagonal_tuning{.panel = 16, .leaf = 20, .block_bytes = 32768};

// clang-format off
/// The side, slots, phases and registers. The reduction takes the first that holds what is left of its matrix,
/// until the one before does.
inline constexpr auto float_tiles = std::to_array<TileRung>({
    {8, 4, 4, 64}, {8, 8, 4, 128}, {16, 6, 2, 80}, {16, 8, 2, 128}, {16, 12, 4, 255}});
inline constexpr auto eight_byte_tiles = std::to_array<TileRung>({
    {8, 4, 4, 96}, {8, 8, 4, 255}, {16, 6, 2, 128}, {16, 8, 2, 255}});
inline constexpr auto complex_double_tiles = std::to_array<TileRung>({
    {8, 4, 4, 168}, {8, 6, 2, 255}, {16, 4, 1, 128}, {16, 6, 2, 255}});
// clang-format on

constexpr std::span<const TileRung> tile_rungs_of(ScalarKind scalar) {
  if (scalar == kind_of<float>) return float_tiles;
  if (scalar.bytes() == 8) return eight_byte_tiles;
  return complex_double_tiles;
}

/// The lanes that share a column of a panel, whether its vectors lie in scratch, and the lines that a thread
/// has in flight.
struct PanelRung {
  int lanes;
  bool in_scratch;
  int loads;
};

inline constexpr std::array panel_rungs{PanelRung{8, true, 16}, PanelRung{16, true, 16},
                                        PanelRung{32, false, 8}};
inline constexpr PanelRung cpu_panel_rung{1, false, 4};

/// The longest column that takes the first rung.
inline constexpr int short_column_bytes = 1536;

/// The columns that a lane group multiplies at once.
constexpr int panel_width(ScalarKind scalar, bool on_gpu) {
  return (on_gpu ? 2 : 4) / (scalar.is_complex ? 2 : 1);
}

inline constexpr int most_panel_threads = 512;
inline constexpr int panel_registers = 128;
inline constexpr int gpu_line_bytes = 16;
inline constexpr int cache_line_bytes = 128;

/// A team of divide and conquer takes whole blocks, and this many slots if the matrix has them.
inline constexpr int least_merge_slots = 96;
inline constexpr int merge_threads = 512;
inline constexpr int merge_registers = 64;

/// A CPU takes as many matrices at a time as keep this much workspace for each thread, and so stays in cache.
inline constexpr std::size_t cached_workspace_bytes = std::size_t{512} * 1024;

}  // namespace orthobatch::detail
