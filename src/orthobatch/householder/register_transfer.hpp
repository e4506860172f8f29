// Between users' memory and a thread's columns in registers.
#pragma once

#include "orthobatch/core/seat.hpp"
#include "orthobatch/householder/register_columns.hpp"

namespace orthobatch::detail {

/// A `TileCopy` that moves 16 bytes at a time where the user's array allows it.
template <class Value>
class StageCopy {
  using Stored = std::remove_const_t<Value>;
  using Wide = Chunk<RealOf<Stored>>;
  using WideValue = std::conditional_t<std::is_const_v<Value>, const Wide, Wide>;
  static constexpr int width = chunk_numbers<Stored>;

 public:
  StageCopy() = default;
  StageCopy(const Operand<Value>& operand, const TileShape& stage) {
    if (!operand.wanted() || stage.matrices == 0) return;
    const auto& [data, matrix_stride, row_stride, column_stride] = operand.data;
    is_wide_ = width > 1 && row_stride == 1 && (operand.rows | matrix_stride | column_stride) % width == 0 &&
               reinterpret_cast<std::uintptr_t>(data) % sizeof(Wide) == 0;
    if (is_wide_) {
      wide_ = {{reinterpret_cast<WideValue*>(data), matrix_stride / width, 1, column_stride / width},
               operand.rows / width,
               {stage.matrices, stage.columns, stage.matrix_stride / width, stage.column_stride / width}};
    } else {
      narrow_ = {operand.data, operand.rows, stage};
    }
  }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void run(const Team& team, const TileWindow& window, Stored* stage) const {
    const auto move = [&](const auto& copy, auto* tile) ORTHOBATCH_INLINE_LAMBDA {
      if constexpr (std::is_const_v<Value>) {
        copy.load(team, window, tile);
      } else {
        copy.store(team, window, tile);
      }
    };
    width > 1 && is_wide_ ? move(wide_, reinterpret_cast<Wide*>(stage)) : move(narrow_, stage);
  }

 private:
  TileCopy<Value> narrow_;
  TileCopy<WideValue> wide_;
  bool is_wide_ = false;
};

template <SupportedScalar Scalar>
struct StageCopies {
  StageCopies(const Pass<Scalar>& pass, const TileShape& stage)
      : source(pass.source, stage), target(pass.target, stage), triangle(pass.triangle, stage) {}

  StageCopy<const Scalar> source;
  StageCopy<Scalar> target;
  StageCopy<Scalar> triangle;
};

/// A thread's columns, and their way to and from an operand. The whole team calls `load` and `store`.
template <SupportedScalar Scalar, QrRung rung, LaneTeam Team>
struct RegisterTransfer {
  using Number = NumberOf<Scalar>;
  using Columns = RegisterColumns<Scalar, rung, Team>;
  static constexpr int slots = rung.columns;
  static constexpr int rows = rung.rows;
  static constexpr int lanes = rung.lanes;
  static constexpr int fixed_groups = rung.groups;
  static constexpr bool staged = rung.staged();
  /// A lone lane's rows are adjacent in the stage, whose columns are padded to whole chunks.
  static constexpr int width = staged && lanes == 1 ? chunk_numbers<Scalar> : 1;

  Seat<Team> seat;
  PassPart part;
  const TileShape& shape;
  Scalar* stage;
  /// The places without a column come first, so that steps skip them as they do finished ones. Unrolled steps
  /// need constants.
  int empty = fixed_groups > 0 ? 0 : slots* seat.groups - part.columns;

  /// False for the places of a last, partly filled team. They write nothing.
  [[nodiscard]] ORTHOBATCH_INLINE bool present() const { return seat.matrix < part.matrices; }
  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t matrix() const { return part.first_matrix + seat.matrix; }
  [[nodiscard]] ORTHOBATCH_INLINE int column(int slot) const {
    return slot * seat.groups + seat.group - empty;
  }
  /// Whether it is one of that many first columns.
  [[nodiscard]] ORTHOBATCH_INLINE bool among(int slot, int count) const {
    return static_cast<unsigned>(column(slot)) < static_cast<unsigned>(count);
  }
  [[nodiscard]] ORTHOBATCH_INLINE bool holds(int slot) const {
    return present() && among(slot, part.columns);
  }

  ORTHOBATCH_INLINE void load(const Operand<const Scalar>& operand, const StageCopy<const Scalar>& copy,
                              Columns& columns) const {
    if constexpr (staged) {
      copy.run(seat.team, window(part.columns), stage);
      seat.team.barrier();
    }
    for_entries(operand, part.columns, [&](const Scalar* scalars, int slot, int i) ORTHOBATCH_INLINE_LAMBDA {
      if constexpr (width > 1) {
        read_chunk(scalars, &columns.entries[slot][i]);
      } else {
        columns.entries[slot][i] = to_number(*scalars);
      }
    });
    if (operand.rows % width == 0) return;
    columns.for_each([&](int, int i, Number& entry)
                         ORTHOBATCH_INLINE_LAMBDA { entry = select(i < operand.rows, entry, Number{}); });
  }

  /// The `replaced` first columns get `diagonal(slot)` on the diagonal.
  template <class Diagonal>
  ORTHOBATCH_INLINE void store(const Operand<Scalar>& operand, const StageCopy<Scalar>& copy,
                               const Columns& columns, int replaced, const Diagonal& diagonal) const {
    const int count = at_most(part.columns, operand.columns - part.first_column);
    for_entries(operand, count, [&](Scalar* scalars, int slot, int i) ORTHOBATCH_INLINE_LAMBDA {
      if constexpr (width > 1) {
        write_chunk(&columns.entries[slot][i], scalars);
      } else {
        *scalars = to_scalar<Scalar>(columns.entries[slot][i]);
      }
    });
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const int index = column(slot);
      if (present() && among(slot, replaced) && index % lanes == seat.team.lane())
        write_number(diagonal(slot), reinterpret_cast<RealOf<Scalar>*>(&place(operand)(index, index)));
    }
    if constexpr (staged) {
      seat.team.barrier();
      copy.run(seat.team, window(count), stage);
    }
  }

  [[nodiscard]] ORTHOBATCH_INLINE TileWindow window(int columns) const {
    return {part.first_matrix, part.matrices, part.first_column, columns};
  }

  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE MatrixReference<Value> place(const Operand<Value>& operand) const {
    if constexpr (staged) {
      return {stage + seat.matrix * shape.matrix_stride, 1, shape.column_stride};
    } else {
      return operand.tile(present() ? matrix() : 0, part.tile, part.first_column);
    }
  }

  /// Calls `visit(address, slot, i)` for every `width`th of this thread's entries that the operand has.
  template <class Value, class Visit>
  ORTHOBATCH_INLINE void for_entries(const Operand<Value>& operand, int count, const Visit& visit) const {
    const MatrixReference<Value> tile = place(operand);
    const int height = operand.rows_in(part.tile);
    with_entry_step<lanes>(tile.row_stride, [&](std::int64_t step) ORTHOBATCH_INLINE_LAMBDA {
      constexpr int run = rows < 8 ? rows : 8;
      Value* addresses[slots];
      int ends[slots];
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        addresses[slot] = &tile(seat.team.lane(), at_least(column(slot), 0));
        ends[slot] = present() && among(slot, count) ? height - seat.team.lane() : 0;
      }
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows; i += width) {
        if (i == run && i * lanes >= height) return;  // A seed or a triangle.
        ORTHOBATCH_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
          if (i * lanes < ends[slot]) visit(addresses[slot], slot, i);
          addresses[slot] += width * step;
        }
      }
    });
  }
};

}  // namespace orthobatch::detail
