// Moves a team's matrices between users' memory and scratch. Neighbouring threads follow the smallest stride
// of the user's array, so that every layout is accessed coalesced.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "orthobatch/backend/team.hpp"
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

template <class Value>
class TileCopy {
  using Stored = std::remove_const_t<Value>;
  enum class Index : int { Matrix, Row, Column };

  struct Axis {
    std::int64_t stride;
    int extent;
    int tile_stride;
    std::uint32_t inverse;  // 2^31 / extent, rounded up: divides exactly below 2^15.
    Index index;
  };

  /// Where an element lies on both sides.
  struct Place {
    std::int64_t offset;
    int tile_offset;
    bool inside;
  };

 public:
  TileCopy() = default;
  TileCopy(const BatchReference<Value>& batch, int rows, const TileShape& tile)
      : data_(batch.data), elements_(tile.matrices * rows * tile.columns) {
    std::array<Axis, 3> axes{axis(Index::Row, batch.row_stride, rows, 1),
                             axis(Index::Column, batch.column_stride, tile.columns, tile.column_stride),
                             axis(Index::Matrix, batch.matrix_stride, tile.matrices, tile.matrix_stride)};
    std::sort(axes.begin(), axes.end(), [](const Axis& a, const Axis& b) { return a.stride < b.stride; });
    std::copy(axes.begin(), axes.end(), axes_);
  }

  /// Called by the whole team. It has no barrier, and neither has `store`.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void load(const Team& team, const TileWindow& window, Stored* tile) const {
    constexpr int in_flight = sizeof(Value) > 8 ? 4 : 8;
    const Cursor cursor(*this, window);
    const int threads = thread_count(team);
    ORTHOBATCH_KEEP_LOOP
    for (int first = thread_index(team); first < elements_; first += in_flight * threads) {
      Place places[in_flight];
      Stored values[in_flight];
      ORTHOBATCH_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        places[i] = place(cursor, first + i * threads);
        values[i] = places[i].inside ? cursor.origin[places[i].offset] : Stored{};
      }
      ORTHOBATCH_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        if (places[i].inside) tile[places[i].tile_offset] = values[i];
      }
    }
  }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void store(const Team& team, const TileWindow& window, const Stored* tile) const {
    const Cursor cursor(*this, window);
    const int threads = thread_count(team);
    for (int position = thread_index(team); position < elements_; position += threads) {
      const Place where = place(cursor, position);
      if (where.inside) cursor.origin[where.offset] = tile[where.tile_offset];
    }
  }

 private:
  /// A window in the order of the axes.
  struct Cursor {
    Value* origin;
    std::uint32_t ends[3];

    ORTHOBATCH_INLINE Cursor(const TileCopy& copy, const TileWindow& window) : origin(copy.data_) {
      ORTHOBATCH_UNROLL
      for (int i = 0; i < 3; ++i) {
        const Axis& axis = copy.axes_[i];
        const bool matrix = axis.index == Index::Matrix;
        const bool column = axis.index == Index::Column;
        origin += axis.stride * (matrix ? window.first_matrix : column ? window.first_column : 0);
        ends[i] = matrix ? window.matrices : column ? window.columns : axis.extent;
      }
    }
  };

  static Axis axis(Index index, std::int64_t stride, int extent, int tile_stride) {
    return {stride, extent, tile_stride, (1U << 31U) / static_cast<std::uint32_t>(extent) + 1, index};
  }

  [[nodiscard]] ORTHOBATCH_INLINE Place place(const Cursor& cursor, std::uint32_t position) const {
    const std::uint32_t line = multiply_high(2 * position, axes_[0].inverse);
    const std::uint32_t outer = multiply_high(2 * line, axes_[1].inverse);
    const std::uint32_t inner = position - line * axes_[0].extent;
    const std::uint32_t middle = line - outer * axes_[1].extent;
    return {inner * axes_[0].stride + middle * axes_[1].stride + outer * axes_[2].stride,
            static_cast<int>(inner * axes_[0].tile_stride + middle * axes_[1].tile_stride +
                             outer * axes_[2].tile_stride),
            inner < cursor.ends[0] && middle < cursor.ends[1] && outer < cursor.ends[2]};
  }

  Value* data_ = nullptr;
  int elements_ = 0;
  Axis axes_[3]{};
};

}  // namespace orthobatch::detail
