// One step of a blocked Jacobi sweep on a GPU. A team holds two blocks of columns in registers, with a few
// rows to each thread. It finds and logs the rotations on A's rows, and replays them on V's.
#pragma once

#include "orthobatch/backend/opaque.hpp"
#include "orthobatch/backend/prefetch.hpp"
#include "orthobatch/jacobi/memory_store.hpp"
#include "orthobatch/jacobi/ordering.hpp"
#include "orthobatch/jacobi/settings.hpp"
#include "orthobatch/jacobi/table_layout.hpp"

namespace orthobatch::detail {

/// Each round rotates slot i against slot `Block + i`, and moves the columns on, until they are back where
/// they began. With `Inner` they meet those of their own block, and otherwise those of the other.
template <int Block, bool Inner>
struct TableOrder {
  static constexpr int rounds = Inner ? Block - 1 : Block;
  static constexpr int half = Block / 2;

  /// Where one of the two blocks' columns starts. It is its own inverse.
  static ORTHOBATCH_INLINE constexpr int slot(int column) {
    return Inner ? column % Block / half * Block + column / Block * half + column % half : column;
  }

  static ORTHOBATCH_INLINE constexpr int next(int slot) {
    if (!Inner) return slot < Block ? slot : Block + (slot + 1) % Block;
    const int place = slot % half;
    if (slot >= Block) return place > 0 ? slot - 1 : slot - Block + 1;
    return place == 0 ? slot : place + 1 < half ? slot + 1 : slot + Block;
  }
};

/// The team's groups are whole warps.
template <class Number, TableRung rung, bool Inner, LaneTeam Team>
class TableStep {
  using Real = RealOf<Number>;
  static constexpr int block = rung.block;
  static constexpr int rows = rung.rows;
  static constexpr int slots = 2 * block;
  using Order = TableOrder<block, Inner>;
  static_assert(sizeof(TableScratch<Number, block>) ==
                table_scratch_bytes({sizeof(Real), !RealNumber<Number>}, rung));
  static_assert(Order::rounds <= rounds_between_lifts<Real>);

 public:
  ORTHOBATCH_INLINE TableStep(const MemoryStore<Number, Team>& store, const Pair& blocks, std::byte* scratch)
      : store_(store),
        team_(store.team),
        blocks_(blocks),
        shared_(*reinterpret_cast<TableScratch<Number, block>*>(scratch)) {}

  /// Returns true in some thread if another sweep is needed.
  ORTHOBATCH_INLINE bool run(const JacobiSettings<Real>& settings, Real deferred_level) {
    SweepControl<Real> control(settings, true, deferred_level);
    over_threads(team_, slots, [&](int slot) {
      shared_.states[slot] =
          index(slot) < store_.columns ? store_.state(index(slot)) : ColumnState<Real>{0, 1};
    });
    for (int first = 0; first < store_.layout.entries;) {
      const int end =
          first == 0 ? store_.rows : at_most(first + rows * thread_count(team_), store_.layout.entries);
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows * slots; ++i) entries_[i / slots][i % slots] = Number{};
      over_entries(first, end,
                   [](Number& held, const Number& stored, int) ORTHOBATCH_INLINE_LAMBDA { held = stored; });
      if (first == 0) prefetch_right();
      ORTHOBATCH_KEEP_LOOP
      for (int round = 0; round < Order::rounds; ++round) {
        if (first == 0) find_rotations(round, control);
        rotate(round);
      }
      if (first == 0) store_states();
      over_entries(first, end, [&](const Number& held, Number& stored, int slot) ORTHOBATCH_INLINE_LAMBDA {
        stored = held * shared_.lifts[slot];
      });
      first = end;
    }
    return control.unsettled();
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE int index(int slot) const {
    const int column = Order::slot(slot);
    return (column < block ? blocks_.first : blocks_.second) * block + column % block;
  }

  /// Calls `visit(held, stored, slot)` for each of this thread's entries from row `first` to `end`.
  template <class Visit>
  ORTHOBATCH_INLINE void over_entries(int first, int end, const Visit& visit) {
    const int row = opaque(first + team_.group() * rows * team_.warp_width() + team_.lane());
    const int stride = opaque(store_.layout.column_stride);
    ORTHOBATCH_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int start = opaque((side == 0 ? blocks_.first : blocks_.second) * block);
      std::int64_t offset = std::int64_t{start} * stride + row;
      ORTHOBATCH_UNROLL
      for (int column = 0; column < block; ++column, offset += stride) {
        const int slot = Order::slot(side * block + column);
        const int room = start + column < store_.columns ? end - row : 0;
        ORTHOBATCH_UNROLL
        for (int i = 0; i < rows; ++i) {
          if (i * team_.warp_width() < room)
            visit(entries_[i][slot], store_.column(0)[offset + i * team_.warp_width()], slot);
        }
      }
    }
  }

  ORTHOBATCH_INLINE void prefetch_right() const {
    constexpr int line = 128 / sizeof(Number);
    const int own = index(team_.lane() % slots);
    const int sharing = team_.warp_width() / slots;
    ORTHOBATCH_KEEP_LOOP
    for (int row = store_.rows + (team_.group() * sharing + team_.lane() / slots) * line;
         row < store_.layout.entries && own < store_.columns; row += team_.groups() * sharing * line)
      prefetch(store_.column(own) + row);
  }

  /// Ends with a barrier.
  ORTHOBATCH_INLINE void find_rotations(int round, SweepControl<Real>& control) const {
    Number products[block];
    ORTHOBATCH_UNROLL
    for (int pair = 0; pair < block; ++pair) {
      products[pair] = conjugate(entries_[0][pair]) * entries_[0][block + pair];
      ORTHOBATCH_UNROLL
      for (int i = 1; i < rows; ++i)
        products[pair] = add_product(products[pair], conjugate(entries_[i][pair]), entries_[i][block + pair]);
    }
    Number product = reduce_scatter(team_, products);
    const int pair = team_.lane() % block;
    if (team_.lane() < block) shared_.products[team_.group()][pair] = product;
    team_.barrier();
    if (team_.group() == 0) {
      for (int warp = 1; warp < team_.groups(); ++warp) product = product + shared_.products[warp][pair];
      ColumnState<Real> first = shared_.states[pair];
      ColumnState<Real> second = shared_.states[block + pair];
      const Rotation<Number> rotation = control.rotate(product, first, second);
      team_.sync_lanes();
      if (team_.lane() < block) {
        shared_.log[round][pair] = rotation;
        shared_.states[Order::next(pair)] = first;
        shared_.states[Order::next(block + pair)] = second;
      }
    }
    team_.barrier();
  }

  ORTHOBATCH_INLINE void rotate(int round) {
    Number moved[rows][slots];
    ORTHOBATCH_UNROLL
    for (int pair = block - 1; pair >= 0; --pair) {  // So that a column's next place is free.
      const Rotation<Number> rotation = shared_.log[round][pair];
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows; ++i) {
        rotation.apply(entries_[i][pair], entries_[i][block + pair]);
        moved[i][Order::next(pair)] = entries_[i][pair];
        moved[i][Order::next(block + pair)] = entries_[i][block + pair];
      }
    }
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows; ++i) entries_[i][slot] = moved[i][slot];
    }
  }

  /// Ends with a barrier.
  ORTHOBATCH_INLINE void store_states() const {
    over_threads(team_, slots, [&](int slot) {
      ColumnState<Real> state = shared_.states[slot];
      shared_.lifts[slot] = lift_weight(state);
      if (index(slot) < store_.columns) store_.set_state(index(slot), state);
    });
    team_.barrier();
  }

  const MemoryStore<Number, Team>& store_;
  const Team& team_;
  Pair blocks_;
  TableScratch<Number, block>& shared_;
  Number entries_[rows][slots];
};

}  // namespace orthobatch::detail
