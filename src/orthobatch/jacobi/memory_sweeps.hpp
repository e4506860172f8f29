// The Jacobi iteration on columns in memory, with run-time sizes. A lane group takes two blocks of columns at
// a time. Each pass over their rows of A applies the rotations so far and sums the next round's products, and
// one pass over V applies all the rounds.
#pragma once

#include "orthobatch/core/panel_tuning.hpp"
#include "orthobatch/jacobi/collapse.hpp"
#include "orthobatch/jacobi/deferral.hpp"
#include "orthobatch/jacobi/memory_store.hpp"
#include "orthobatch/jacobi/ordering.hpp"
#include "orthobatch/jacobi/settings.hpp"

namespace orthobatch::detail {

/// What lasts from one sweep to the next.
template <class Real>
struct SweepProgress {
  CollapseRule<Real> collapse{};
  Deferral<Real> deferral{};
  Real deferred_level{};                  ///< For the next sweep.
  MaskOf<Real> active = !MaskOf<Real>{};  ///< At the end, the matrices for which the sweep cap came first.
  int sweeps = 0;
  bool running = false;
};

template <class Number, int Block, LaneTeam Team, class Memory>
class MemorySweeps {
  using Store = MemoryStore<Number, Team, Memory>;
  using Column = typename Store::Column;
  using Real = RealOf<Number>;
  using Mask = MaskOf<Real>;
  static_assert(Block != 3, "every round must have `Block` pairs");
  static constexpr int slots = 2 * Block;
  static constexpr bool alone_on_gpu = in_device_pass && std::same_as<Team, SoloTeam>;
  using Order = Rounds<Block>;
  using Round = Rotation<Number>[Block];

 public:
  ORTHOBATCH_INLINE MemorySweeps(const Store& store, const JacobiSettings<FloatOf<Real>>& settings,
                                 SweepProgress<Real>& progress)
      : store_(store), settings_(settings), progress_(progress) {}

  /// Comes before each sweep, and after the last.
  ORTHOBATCH_INLINE void prepare() const {
    measure_norms(settings_.norm_margin);
    if (progress_.sweeps == 0) {
      record_start();
    } else {
      freeze_collapsed();
      if (is_worth_deferring(store_.columns)) progress_.deferred_level = deferred_level();
    }
    progress_.running = any(progress_.active) && progress_.sweeps < settings_.max_sweeps;
  }

  /// Makes the columns orthogonal, unless the progress says that they are.
  ORTHOBATCH_INLINE void run() const {
    for (prepare(); progress_.running; prepare()) {
      SweepControl<Real> control(settings_, progress_.active, progress_.deferred_level);
      sweep(control);
      ++progress_.sweeps;
      if constexpr (RealTraits<Real>::width == 1) {
        progress_.active = store_.team.any(control.unsettled());
      } else {
        progress_.active = control.unsettled();  // A pack belongs to one thread.
      }
    }
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE PointerIn<Memory, Real> row_sizes() const {
    return store_.template at<Real>(store_.layout.row_values);
  }

  ORTHOBATCH_INLINE void measure_norms(FloatOf<Real> margin) const {
    store_.for_columns(store_.columns, [&](int index) ORTHOBATCH_INLINE_LAMBDA {
      const Column column = store_.column(index);
      const Real squares = store_.sum_squares(store_.rows, [&](int row) { return column[row]; });
      const ColumnState<Real> state = store_.state(index);
      store_.publish(store_.squared_norm(index), state.measured(squares, margin));
    });
  }

  ORTHOBATCH_INLINE void record_start() const {
    store_.for_columns(store_.columns, [&](int index) ORTHOBATCH_INLINE_LAMBDA {
      store_.publish(store_.column_value(index), inverse_norm(store_.state(index).squared_norm));
    });
    for (int row = thread_index(store_.team); row < store_.rows; row += thread_count(store_.team)) {
      Real size(0);
      for (int index = 0; index < store_.columns; ++index) {
        size = larger(size, magnitude(store_.column(index)[row]) * store_.column_value(index));
      }
      row_sizes()[row] = size;
    }
    const Real smallest = smallest_norm(store_.largest_column_value());
    progress_.collapse = CollapseRule<Real>(smallest, store_.columns);
    progress_.deferral = Deferral<Real>(smallest);
  }

  ORTHOBATCH_INLINE void freeze_collapsed() const {
    store_.for_columns(store_.columns, [&](int index) ORTHOBATCH_INLINE_LAMBDA {
      const ColumnState<Real> state = store_.state(index);
      const Mask suspected = progress_.collapse.suspects(state.squared_norm);
      if (!any(suspected)) return;
      const Column column = store_.column(index);
      const Real noise = progress_.collapse.stored_noise(state.weight);
      const Real signal =
          store_.largest_in_rows([&](int row) { return above_noise(column[row], row_sizes()[row], noise); });
      store_.publish(store_.squared_norm(index),
                     select(suspected && signal <= Real(0), Real(0), state.squared_norm));
    });
  }

  [[nodiscard]] ORTHOBATCH_INLINE Real deferred_level() const {
    Deferral<Real>& deferral = progress_.deferral;
    Mask sinking{};
    Mask gap_filled{};
    for (int index = 0; index < store_.columns; ++index) {
      sinking = sinking || deferral.is_sinking(store_.squared_norm(index));
      gap_filled = gap_filled || deferral.fills_gap(store_.squared_norm(index));
    }
    store_.team.barrier();
    return deferral.take_level(progress_.active && sinking && !gap_filled);
  }

  ORTHOBATCH_INLINE void sweep(SweepControl<Real>& control) const {
    const int tables = store_.layout.padded_columns / slots;
    if constexpr (Block > 1) {
      store_.for_columns(tables, [&](int table) ORTHOBATCH_INLINE_LAMBDA {
        rotate_blocks<0, Order::inner>({2 * table, 2 * table + 1}, control);
      });
    }
    if constexpr (alone_on_gpu) {
      // Its neighbours leave it little cache, so one block stays while it meets all later ones.
      for (int first = 0; first < store_.layout.blocks; ++first) {
        for (int second = first + 1; second < store_.layout.blocks; ++second)
          rotate_blocks<Order::inner, Order::all>({first, second}, control);
      }
    } else {
      play_tournament(tables, control);
    }
  }

  ORTHOBATCH_INLINE void play_tournament(int tables, SweepControl<Real>& control) const {
    for (int step = 0; step < 2 * tables - 1; ++step) {
      store_.for_columns(tables, [&](int table) ORTHOBATCH_INLINE_LAMBDA {
        // Going back and forth starts each step on the columns that are still in a CPU's first cache.
        const Pair pair = tournament_pair(step, step % 2 == 0 ? tables - 1 - table : table, 2 * tables);
        if (pair.first < store_.layout.blocks && pair.second < store_.layout.blocks) {
          rotate_blocks<Order::inner, Order::all>(pair, control);
        }
      });
    }
  }

  /// The columns and states of two blocks while a group works on them.
  struct Table {
    Column columns[slots];
    ColumnState<Real> states[slots];

    /// A row as rounds `First` to `End - 1` leave it.
    template <int First, int End>
    ORTHOBATCH_INLINE void read(int row, const Round (&rotations)[Order::all],
                                Number (&entries)[slots]) const {
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) entries[slot] = columns[slot][row];
      ORTHOBATCH_UNROLL
      for (int round = First; round < End; ++round) {
        ORTHOBATCH_UNROLL
        for (int pair = 0; pair < Block; ++pair) {
          const auto [first, second] = Order::slots(round, pair);
          rotations[round][pair].apply(entries[first], entries[second]);
        }
      }
    }

    ORTHOBATCH_INLINE void write(int row, const Number (&entries)[slots]) const {
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) columns[slot][row] = entries[slot];
    }
  };

  /// Runs rounds `First` to `End - 1` on two blocks.
  template <int First, int End>
  ORTHOBATCH_INLINE void rotate_blocks(const Pair& blocks, SweepControl<Real>& control) const {
    const auto index_of = [&](int slot) {
      return (slot < Block ? blocks.first : blocks.second) * Block + slot % Block;
    };
    Table table;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      table.columns[slot] = store_.column(index_of(slot));
      table.states[slot] = store_.state(index_of(slot));
    }

    Round rotations[Order::all];
    rotate_rounds<First, First, End>(table, rotations, control);
    apply_rounds<First, End>(table, rotations, store_.rows, store_.layout.entries);

    Real least(1);
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      least = smaller(least, table.states[slot].weight);
    }
    store_.publish([&]() ORTHOBATCH_INLINE_LAMBDA {
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) store_.set_state(index_of(slot), table.states[slot]);
    });
    if (!any(least < Real(least_weight))) return;
    for (int slot = 0; slot < slots; ++slot) lift(index_of(slot));
  }

  /// Finds and applies the rotations from round `Current` on. Those of rounds `Pending` to `Current - 1` are
  /// known but not yet in memory: a store costs more than a multiply-add, so every other pass writes nothing.
  template <int Pending, int Current, int End>
  ORTHOBATCH_INLINE void rotate_rounds(Table& table, Round (&rotations)[Order::all],
                                       SweepControl<Real>& control) const {
    if constexpr (Current == End) {
      apply_rounds<Pending, End>(table, rotations, 0, store_.rows);
    } else {
      constexpr bool writes = Current - Pending == 2;
      Number products[Block];
      // A rounding here costs a quarter of what it does in a reflector.
      sum_rows<4 * summed_rows<Number>>(
          store_.team, store_.rows, products, [&](int row, Number(&sums)[Block]) ORTHOBATCH_INLINE_LAMBDA {
            Number entries[slots];
            table.template read<Pending, Current>(row, rotations, entries);
            if constexpr (writes) table.write(row, entries);
            ORTHOBATCH_UNROLL
            for (int pair = 0; pair < Block; ++pair) {
              const auto [first, second] = Order::slots(Current, pair);
              sums[pair] = add_product(sums[pair], conjugate(entries[first]), entries[second]);
            }
          });
      ORTHOBATCH_UNROLL
      for (int pair = 0; pair < Block; ++pair) {
        const auto [first, second] = Order::slots(Current, pair);
        rotations[Current][pair] = control.rotate(products[pair], table.states[first], table.states[second]);
      }
      rotate_rounds<Pending + (writes ? 2 : 0), Current + 1, End>(table, rotations, control);
    }
  }

  template <int First, int End>
  ORTHOBATCH_INLINE void apply_rounds(const Table& table, const Round (&rotations)[Order::all], int first_row,
                                      int end_row) const {
    const int lanes = store_.team.lanes();
    int row = first_row + store_.team.lane();
    const auto take = [&](auto rows) ORTHOBATCH_INLINE_LAMBDA {
      constexpr int count = decltype(rows)::value;
      ORTHOBATCH_KEEP_LOOP
      for (; row + (count - 1) * lanes < end_row; row += count * lanes) {
        Number entries[count][slots];
        ORTHOBATCH_UNROLL
        for (int i = 0; i < count; ++i)
          table.template read<First, End>(row + i * lanes, rotations, entries[i]);
        ORTHOBATCH_UNROLL
        for (int i = 0; i < count; ++i) table.write(row + i * lanes, entries[i]);
      }
    };
    // A store may alias the next row's loads, so on a GPU each row would wait for memory in turn.
    if constexpr (in_device_pass) take(std::integral_constant<int, rows_in_flight<Number>>{});
    take(std::integral_constant<int, 1>{});
  }

  KOKKOS_INLINE_FUNCTION void lift(int index) const {
    ColumnState<Real> state = store_.state(index);
    if (!any(state.weight < Real(least_weight))) return;
    const Real factor = lift_weight(state);
    const Column column = store_.column(index);
    store_.for_rows(store_.layout.entries, [&](int row) { column[row] = column[row] * factor; });
    store_.publish_state(index, state);
  }

  const Store store_;
  const JacobiSettings<FloatOf<Real>>& settings_;
  SweepProgress<Real>& progress_;
};

}  // namespace orthobatch::detail
