// The tables of the bidiagonal path.
#pragma once

#include <array>
#include <cstddef>

#include "orthobatch/backend/device_limits.hpp"
#include "orthobatch/core/scalars.hpp"

namespace orthobatch::detail {

/// Tests shrink these, to take every route with small matrices.
struct BidiagonalTuning {
  int panel;                     ///< The steps of the reduction between two products.
  int leaf = 32;                 ///< The largest block that divide and conquer solves within one kernel.
  int secular_iterations = 200;  ///< A root takes about 4. At the cap, the QR iteration takes the matrix.
  int sweeps = 30;               ///< The QR iteration's cap, for each value. It takes about 2.
  int threads = 0;               ///< If not 0, the team of the reduction.
  int rung = -1;                 ///< If not -1, its row of `panel_rungs`.
  int block_bytes = 0;           ///< The columns that it reads twice should stay in a cache of this size.
};

constexpr BidiagonalTuning default_bidiagonal_tuning(ScalarKind /*scalar*/, const DeviceLimits& limits) {
  if (limits.pack_bytes > 0) return {.panel = 8, .block_bytes = 16384};
  return {.panel = 16, .block_bytes = 65536};
}

/// The lanes that share a column of the reduction, and whether its vectors lie in scratch.
struct PanelRung {
  int lanes;
  bool in_scratch;
};

inline constexpr std::array panel_rungs{PanelRung{8, true}, PanelRung{32, true}, PanelRung{32, false}};

/// The longest column that takes the first rung.
inline constexpr int short_column_bytes = 1024;

/// The columns that a lane group multiplies at once.
constexpr int panel_width(ScalarKind scalar, bool on_gpu) {
  return (on_gpu ? 2 : 4) / (scalar.is_complex ? 2 : 1);
}

inline constexpr int least_panel_threads = 256;
inline constexpr int most_panel_threads = 1024;
inline constexpr int panel_registers = 64;
inline constexpr int gpu_line_bytes = 16;
inline constexpr int cache_line_bytes = 128;

/// A team of divide and conquer takes this many leaves, or one larger block.
inline constexpr int team_leaves = 4;
inline constexpr int merge_threads = 512;
inline constexpr int merge_registers = 64;

/// A matrix goes through QR first from this many times more rows than columns.
inline constexpr double qr_first_aspect = 1.5;

/// A CPU takes as many matrices at a time as keep this much workspace for each thread, and so stays in cache.
inline constexpr std::size_t cached_workspace_bytes = std::size_t{512} * 1024;

}  // namespace orthobatch::detail
