// One step of a blocked Jacobi sweep on a GPU. A team holds two blocks of columns in registers, with a few
// rows to each thread. It finds and logs the rotations on A's rows, and replays them on V's.
#pragma once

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

  /// Which of the two blocks' columns starts in a slot.
  static ORTHOBATCH_INLINE constexpr int column(int slot) {
    return Inner ? slot % Block / half * Block + slot / Block * half + slot % half : slot;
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
  ORTHOBATCH_INLINE bool run(const JacobiSettings<Real>& settings) {
    SweepControl<Real> control(settings, true);
    over_threads(team_, slots, [&](int slot) {
      shared_.states[slot] =
          index(slot) < store_.columns ? store_.state(index(slot)) : ColumnState<Real>{0, 1};
    });
    for (int first = 0; first < store_.layout.entries;) {
      const int end =
          first == 0 ? store_.rows : at_most(first + rows * thread_count(team_), store_.layout.entries);
      over_entries(first, end,
                   [&](Number& held, const Number& stored, bool present, int) ORTHOBATCH_INLINE_LAMBDA {
                     held = Number{};
                     if (present) held = stored;
                   });
      ORTHOBATCH_KEEP_LOOP
      for (int round = 0; round < Order::rounds; ++round) {
        if (first == 0) find_rotations(round, control);
        rotate(round);
      }
      if (first == 0) store_states();
      over_entries(first, end,
                   [&](Number& held, Number& stored, bool present, int slot) ORTHOBATCH_INLINE_LAMBDA {
                     const Number lifted = held * shared_.lifts[slot];
                     if (present) stored = lifted;
                   });
      first = end;
    }
    return control.unsettled();
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE int index(int slot) const {
    const int column = Order::column(slot);
    return (column < block ? blocks_.first : blocks_.second) * block + column % block;
  }

  template <class Visit>
  ORTHOBATCH_INLINE void over_entries(int first, int end, const Visit& visit) {
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const int own = index(slot);
      const int limit = own < store_.columns ? end : 0;
      Number* column = store_.column(at_most(own, store_.columns - 1));
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows; ++i) {
        const int row = first + team_.group() * rows * team_.lanes() + i * team_.lanes() + team_.lane();
        visit(entries_[i][slot], column[row < limit ? row : 0], row < limit, slot);
      }
    }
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
    for (int pair = 0; pair < block; ++pair) {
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
      if (index(slot) < store_.columns) store_.state(index(slot)) = state;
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
