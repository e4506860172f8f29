// The tall-skinny tree among teams that can reach each other's scratch, each holding one tile. It runs the
// chores of the tree through global memory, with a barrier of all teams where that one has a launch.
#pragma once

#include "orthobatch/householder/column_scales.hpp"
#include "orthobatch/householder/memory_columns.hpp"
#include "orthobatch/householder/reconstruction.hpp"

namespace orthobatch::detail {

/// `in_team(rank, pointer)` is the place in that team's scratch which `pointer` has in the caller's.
/// `barrier` is called by all threads of all teams, and orders their accesses.
template <class Type>
concept TeamExchange = requires(const Type& exchange, float* pointer) {
  { exchange.rank() } -> std::same_as<int>;
  { exchange.in_team(0, pointer) } -> std::same_as<float*>;
  exchange.barrier();
};

/// A matrix over several teams, and offsets in scalars into each one's workspace.
struct ClusterLayout {
  int rows;
  int columns;
  int teams;

  [[nodiscard]] ORTHOBATCH_INLINE int tile_rows() const { return divide_up(rows, teams); }
  [[nodiscard]] ORTHOBATCH_INLINE int rows_in(int rank) const {
    return at_most(at_least(rows - rank * tile_rows(), 0), tile_rows());
  }
  [[nodiscard]] ORTHOBATCH_INLINE int stack_rows() const { return teams > 1 ? teams * columns : 0; }

  // One reflector comes first.
  [[nodiscard]] ORTHOBATCH_INLINE int status() const { return at_least(tile_rows(), stack_rows()); }
  [[nodiscard]] ORTHOBATCH_INLINE int tile_values() const { return status() + 1; }
  [[nodiscard]] ORTHOBATCH_INLINE int factors() const { return tile_values() + teams * columns; }
  [[nodiscard]] ORTHOBATCH_INLINE int stack_taus() const { return factors() + columns; }
  [[nodiscard]] ORTHOBATCH_INLINE int square() const { return stack_taus() + columns; }
  [[nodiscard]] ORTHOBATCH_INLINE int stack() const { return square() + (teams > 1 ? columns * columns : 0); }
  [[nodiscard]] ORTHOBATCH_INLINE int end() const { return stack() + stack_rows() * columns; }
};

template <SupportedScalar Scalar, LaneTeam Team, TeamExchange Exchange>
struct ClusterTree {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  using Matrix = Operand<Scalar>;
  using Columns = MemoryColumns<Number, MemoryBlocking{1, 1, 2}, Team>;

  const Team& team;
  const Exchange& exchange;
  ClusterLayout layout;
  Scalar* tile_data;  ///< Column-major, with `tile_rows` rows.
  Scalar* taus;       ///< Ends up valid in team 0.
  Scalar* workspace;

  /// Called by every thread of every team, and returns the same in all. Begins and ends with a barrier.
  [[nodiscard]] ORTHOBATCH_INLINE Status run() const {
    const int order = layout.columns;
    const int steps = at_most(layout.tile_rows(), order);
    const Matrix tile = matrix(tile_data, layout.tile_rows());
    exchange.barrier();
    scale(tile);
    columns_of(tile).factor(steps, numbers(taus));
    team.barrier();
    if (layout.teams > 1) join_tiles(tile);
    auto* status = reinterpret_cast<Status*>(workspace + layout.status());
    if (exchange.rank() == 0) run(RemoveScales<Scalar>{tile, factors(), steps, true, {status}});
    exchange.barrier();
    const Status result = *exchange.in_team(0, status);
    exchange.barrier();
    return result;
  }

  ORTHOBATCH_INLINE void scale(const Matrix& tile) const {
    const int own_rows = layout.rows_in(exchange.rank());
    fill(tile.below(own_rows), [](int, int) { return Scalar{}; });
    const Operand<Real> scales = tile_values();
    run(FindScales<Scalar>{tile, scales.data.from(0, exchange.rank())});
    exchange.barrier();
    run(JoinScales<Real>{scales, factors(), Scaling::EachColumn});
    run(ApplyScales<Scalar>{tile, tile, factors()});
  }

  ORTHOBATCH_INLINE void join_tiles(const Matrix& tile) const {
    const int order = layout.columns;
    const bool leads = exchange.rank() == 0;
    const Matrix stack = matrix(workspace + layout.stack(), layout.stack_rows());
    const Matrix seed = matrix(exchange.in_team(0, stack.data.data), stack.rows)
                            .block(exchange.rank() * order, 0, order, order);
    // The root's R in team 0, and U in the others.
    const Matrix square = matrix(workspace + layout.square(), order);
    const auto upper = [](const Matrix& whole) {
      return [entries = whole[0]](int row, int column) {
        return row <= column ? entries(row, column) : Scalar{};
      };
    };

    fill(seed, upper(tile));
    exchange.barrier();
    if (leads) {
      Scalar* stack_taus = workspace + layout.stack_taus();
      columns_of(stack).factor(order, numbers(stack_taus));
      team.barrier();
      fill(square, upper(stack));
      expand(stack, stack_taus, [](int row, int column) { return Scalar(row == column ? 1 : 0); });
    }
    exchange.barrier();
    expand(tile, taus, seed[0]);
    if (leads) run(EliminateTop<Scalar>{tile});
    exchange.barrier();
    if (!leads) fill(square, upper(matrix(exchange.in_team(0, tile_data), tile.rows)));
    exchange.barrier();
    run(SolveRows<Scalar>{tile.below(leads ? order : 0).tiled(team.lanes()), (leads ? tile : square).data});
    const Columns columns = columns_of(tile);
    const Operand<Real> squares = tile_values();
    over_groups(team, 0, order, [&](int column) {
      const Real sum = columns.squares_below(columns.column(column), leads ? order - 1 : -1);
      if (team.lane() == 0) squares[0](exchange.rank(), column) = sum;
    });
    exchange.barrier();
    if (leads) run(PackTop<Scalar>{tile, {taus, 0, 1}, tile.data, square.data, squares});
  }

  /// Replaces reflectors by their product with a triangular seed. Going backwards, a reflector changes only
  /// its own and later columns, so the earlier ones can still hold theirs.
  template <class Seed>
  ORTHOBATCH_INLINE void expand(const Matrix& whole, const Scalar* own_taus, const Seed& seed) const {
    const Columns columns = columns_of(whole);
    for (int step = layout.columns - 1; step >= 0; --step) {
      Number* column = columns.column(step);
      for (int row = thread_index(team); row < whole.rows; row += thread_count(team)) {
        columns.vectors[row] = select(row > step, column[row], from_real<Number>(row == step ? 1 : 0));
        column[row] = row <= step ? to_number(seed(row, step)) : from_real<Number>(0);
      }
      team.barrier();
      const Number coefficient = coefficient_of(to_number(own_taus[step]), false, false);
      columns.template reflect<1>(columns.vectors, step, &coefficient, step, layout.columns);
    }
  }

  template <Chore Work>
  ORTHOBATCH_INLINE void run(const Work& chore) const {
    do_chore(team, chore);
    team.barrier();
  }

  template <class Entry>
  ORTHOBATCH_INLINE void fill(const Matrix& target, const Entry& entry) const {
    over_groups(team, 0, target.columns, [&](int column) {
      over_lanes(team, 0, target.rows, [&](int row) { target[0](row, column) = entry(row, column); });
    });
    team.barrier();
  }

  [[nodiscard]] ORTHOBATCH_INLINE Matrix matrix(Scalar* data, int rows) const {
    return {{data, 0, 1, rows}, rows, layout.columns};
  }
  /// A real for each column of each tile, in team 0.
  [[nodiscard]] ORTHOBATCH_INLINE Operand<Real> tile_values() const {
    auto* first = exchange.in_team(0, reinterpret_cast<Real*>(workspace + layout.tile_values()));
    return {{first, 0, 1, layout.teams}, layout.teams, layout.columns};
  }
  [[nodiscard]] ORTHOBATCH_INLINE BatchReference<Real> factors() const {
    return {reinterpret_cast<Real*>(workspace + layout.factors()), 0, 1};
  }
  static ORTHOBATCH_INLINE Number* numbers(Scalar* scalars) { return reinterpret_cast<Number*>(scalars); }
  [[nodiscard]] ORTHOBATCH_INLINE Columns columns_of(const Matrix& whole) const {
    return {team, numbers(whole.data.data), numbers(workspace), whole.rows, whole.rows, layout.columns};
  }
};

}  // namespace orthobatch::detail
