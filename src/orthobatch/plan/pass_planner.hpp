// Chooses the kernel for one pass, and says how much one team can hold.
#pragma once

#include <cstdint>
#include <optional>

#include "orthobatch/backend/device_limits.hpp"
#include "orthobatch/backend/launch_shape.hpp"
#include "orthobatch/core/scalars.hpp"

namespace orthobatch::detail {

struct PassShape;
struct PassSchedule;

/// Which interleaved batches go through copies, and how much room those may take.
struct StagingTuning {
  int most_direct_side = 0;
  double least_matrix_bytes = 0;
  std::int64_t least_matrices = 2;  ///< Of a part of the batch.
  double least_bytes = 0;           ///< Of the whole.
  double most_bytes = 0;
};

/// Tests shrink these, to take every route with small matrices.
struct QrTuning {
  int tallest;           ///< The most rows that one team takes.
  int tile_rows;         ///< Of a tile of a taller matrix, unless its columns need more.
  int panel;             ///< The columns that a blocked QR factors at once.
  int least_panel;       ///< Where a team can't hold this many columns, a panel goes through the tree.
  int widest = 1 << 30;  ///< The most columns that one team takes.
  /// The most entries of a tile with more than `narrow_columns`. Beyond that, panels keep a GPU busier.
  int wide_entries = 1 << 30;
  int block_threads = 128;    ///< The team that a pass over many columns aims for.
  int warps = 0;              ///< If not 0, it replaces the rungs' own.
  int chunk_bits = 3;         ///< The most, of `QrLayout`.
  std::uint32_t rungs = ~0U;  ///< A bit for each row of the rung table that may be used.
  /// From this many times more rows than columns, unscaling all of R costs less than a pass that finds
  /// scales.
  int least_scaled_aspect = 8;
  /// If the leading square takes panels, the other columns get a pass of their own from this many times more
  /// columns than rows.
  int least_wide_aspect = 64;
  int streamed_columns = 0;  ///< The most that one team streams in place of the tree.
  /// It also streams this many columns of at least that many rows, although it could hold them.
  int slender_columns = 0;
  int slender_rows = 0;
  int tree_bytes = 0;            ///< What one team streams while the tree's kernels are launched.
  double tree_sweeps = 0;        ///< The rest of the tree's time, in sweeps over the batch at full bandwidth.
  int streamed_warp_rows = 128;  ///< The fewest that are worth another warp.
  StagingTuning staging = {};
};

/// What the elements of a CPU's SIMD pack are.
enum class Packing { Matrices, Rows };

struct PassPlanner {
  ScalarKind scalar;
  DeviceLimits limits;
  QrTuning tuning;
  /// The matrices in a full part of the batch. A shorter part takes the same kernels, as threads fill a bin
  /// in any order, and a matrix must round alike wherever it lands.
  std::int64_t part = 0;

  /// The most columns of this height that one team holds. It is 0 for a height that needs tiles.
  [[nodiscard]] int widest(int rows) const;

  /// The height of the tiles for this many columns: at least twice as many rows, or 0 if no team holds that.
  [[nodiscard]] int tile_rows(int columns) const;

  /// With `whole`, one team takes all columns, which must be no more than `widest`.
  [[nodiscard]] PassSchedule schedule(const PassShape& shape, bool whole) const;

  /// The teams of `StreamedQr`, if it is the fastest way to factor these matrices.
  [[nodiscard]] std::optional<LaunchShape> streaming(std::int64_t batch, int rows, int columns,
                                                     bool adjacent_rows) const;
};

}  // namespace orthobatch::detail
