// Moves a team's matrices between users' memory and scratch. Neighbouring threads follow the smallest stride
// of the user's array, so that every layout is accessed coalesced.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "orthobatch/backend/async_copy.hpp"
#include "orthobatch/backend/team.hpp"
#include "orthobatch/core/integers.hpp"
#include "orthobatch/core/references.hpp"

namespace orthobatch::detail {

/// A block of scratch indexed (matrix, row, column), whose rows are adjacent.
struct TileShape {
  int matrices = 0;
  int columns = 0;
  int matrix_stride = 0;
  int column_stride = 0;
};

/// The part of a batch that one copy moves.
struct TileWindow {
  std::int64_t first_matrix;
  int matrices;
  int first_column;
  int columns;
};

/// Finding an element's indices takes divisions. So a thread finds them once for a run of elements that lie
/// evenly spaced along one of the two outer axes.
template <class Value>
class TileCopy {
  using Stored = std::remove_const_t<Value>;
  enum class Index : int { Matrix, Row, Column };
  static constexpr int run_length = 8;

  struct Axis {
    std::int64_t stride;
    int tile_stride;
    Index index;
    std::uint32_t extent;       // On the axis of the runs, the spacing of their elements.
    std::uint32_t inverse = 0;  // 2^31 / extent, rounded up: divides exactly below 2^15.
  };

  struct Run {
    Value* first;
    int tile_offset;
    int room;  // Along the runs' axis, from the first element to the window's end.
  };

 public:
  TileCopy() = default;
  TileCopy(const BatchReference<Value>& batch, int rows, const TileShape& tile)
      : data_(batch.data), rows_(rows) {
    const auto axis = [](std::int64_t stride, int tile_stride, Index index, int extent) {
      return Axis{stride, tile_stride, index, static_cast<std::uint32_t>(extent)};
    };
    std::array axes{axis(batch.row_stride, 1, Index::Row, rows),
                    axis(batch.column_stride, tile.column_stride, Index::Column, tile.columns),
                    axis(batch.matrix_stride, tile.matrix_stride, Index::Matrix, tile.matrices)};
    std::ranges::sort(axes, {}, &Axis::stride);
    const auto spacing = [&](int i) { return divide_up(axes[i].extent, run_length); };
    runs_outermost_ = axes[1].extent * spacing(2) <= spacing(1) * axes[2].extent;
    const int along = runs_outermost_ ? 2 : 1;
    axes[along].extent = spacing(along);
    spacing_ = static_cast<int>(axes[along].extent);
    step_ = spacing_ * axes[along].stride;
    tile_step_ = spacing_ * axes[along].tile_stride;
    runs_ = static_cast<int>(axes[0].extent * axes[1].extent * axes[2].extent);
    for (Axis& each : axes) each.inverse = (1U << 31U) / each.extent + 1;
    std::ranges::copy(axes, axes_);
  }

  /// Called by the whole team. It has no barrier, and neither has `store`.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void load(const Team& team, const TileWindow& window, Stored* tile) const {
    for_each_run(team, window, [&](const Run& run) ORTHOBATCH_INLINE_LAMBDA {
      const Value* source = run.first;
      ORTHOBATCH_UNROLL
      for (int i = 0; i < run_length; ++i, source += step_) {
        if (i * spacing_ < run.room) start_copy(source, tile + run.tile_offset + i * tile_step_);
      }
    });
    wait_for_copies();
  }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void store(const Team& team, const TileWindow& window, const Stored* tile) const {
    for_each_run(team, window, [&](const Run& run) ORTHOBATCH_INLINE_LAMBDA {
      Stored values[run_length];
      ORTHOBATCH_UNROLL
      for (int i = 0; i < run_length; ++i)
        values[i] = tile[run.tile_offset + (i * spacing_ < run.room ? i * tile_step_ : 0)];
      Value* target = run.first;
      ORTHOBATCH_UNROLL
      for (int i = 0; i < run_length; ++i, target += step_) {
        if (i * spacing_ < run.room) *target = values[i];
      }
    });
  }

 private:
  template <LaneTeam Team, class Visit>
  ORTHOBATCH_INLINE void for_each_run(const Team& team, const TileWindow& window, const Visit& visit) const {
    std::int64_t origin = 0;
    int ends[3];
    ORTHOBATCH_UNROLL
    for (int i = 0; i < 3; ++i) {
      const bool matrix = axes_[i].index == Index::Matrix;
      const bool column = axes_[i].index == Index::Column;
      origin += axes_[i].stride * (matrix ? window.first_matrix : column ? window.first_column : 0);
      ends[i] = matrix ? window.matrices : column ? window.columns : rows_;
    }
    ORTHOBATCH_KEEP_LOOP
    for (int position = thread_index(team); position < runs_; position += thread_count(team)) {
      const std::uint32_t line = multiply_high(2 * position, axes_[0].inverse);
      const std::uint32_t outer = multiply_high(2 * line, axes_[1].inverse);
      const std::uint32_t indices[3] = {position - line * axes_[0].extent, line - outer * axes_[1].extent,
                                        outer};
      std::int64_t offset = origin;
      int tile_offset = 0;
      int rooms[3];
      ORTHOBATCH_UNROLL
      for (int i = 0; i < 3; ++i) {
        offset += indices[i] * axes_[i].stride;
        tile_offset += static_cast<int>(indices[i]) * axes_[i].tile_stride;
        rooms[i] = ends[i] - static_cast<int>(indices[i]);
      }
      if (rooms[0] <= 0 || rooms[1] <= 0 || rooms[2] <= 0) continue;
      visit(Run{data_ + offset, tile_offset, runs_outermost_ ? rooms[2] : rooms[1]});
    }
  }

  Value* data_ = nullptr;
  std::int64_t step_ = 0;
  int tile_step_ = 0;
  int spacing_ = 0;
  int rows_ = 0;
  int runs_ = 0;
  bool runs_outermost_ = false;
  Axis axes_[3]{};
};

}  // namespace orthobatch::detail
