// Householder steps on a matrix with any strides, for a team of any shape. A lane group takes whole columns.
#pragma once

#include "orthobatch/core/dense.hpp"
#include "orthobatch/householder/reflector.hpp"

namespace orthobatch::detail {

/// Calls `visit.operator()<Width>(first of Width columns)` for this group's share of them. A thread with many
/// columns takes four at once, which loads a reflector once for all and overlaps their sums.
template <LaneTeam Team, class Visit>
ORTHOBATCH_INLINE void over_column_blocks(const Team& team, int columns, const Visit& visit) {
  int rest = 0;
  const auto take = [&](auto width) ORTHOBATCH_INLINE_LAMBDA {
    constexpr int count = decltype(width)::value;
    if (columns - rest < count * team.groups()) return;
    const int end = columns & -count;
    for (int first = rest + count * team.group(); first < end; first += count * team.groups())
      visit.template operator()<count>(first);
    rest = end;
  };
  take(std::integral_constant<int, 4>{});
  if constexpr (std::derived_from<Team, SoloTeam>) take(std::integral_constant<int, 2>{});
  over_groups(team, rest, columns,
              [&](int column) ORTHOBATCH_INLINE_LAMBDA { visit.template operator()<1>(column); });
}

/// Multiplies `Width` columns by I + coefficient u u^H. u is `head` in row `step`, and `tail(row)` below it.
template <int Width, LaneTeam Team, SupportedScalar Scalar, class Number, class Tail>
ORTHOBATCH_INLINE void reflect_block(const Team& team, int step, const Number& head, const Tail& tail,
                                     const Number& coefficient, const Dense<Scalar>& target, int first) {
  const auto at = [&](int row, int i) ORTHOBATCH_INLINE_LAMBDA { return to_number(target(row, first + i)); };
  Number weights[Width];
  sum_rows<summed_rows<Number>>(team, target.rows - step - 1, weights,
                                [&](int below, Number(&sums)[Width]) ORTHOBATCH_INLINE_LAMBDA {
                                  const Number entry = conjugate(tail(step + 1 + below));
                                  ORTHOBATCH_UNROLL
                                  for (int i = 0; i < Width; ++i)
                                    sums[i] = add_product(sums[i], entry, at(step + 1 + below, i));
                                });
  Number heads[Width];
  ORTHOBATCH_UNROLL
  for (int i = 0; i < Width; ++i) {
    heads[i] = at(step, i);
    weights[i] = add_product(weights[i], conjugate(head), heads[i]) * coefficient;
  }
  team.sync_lanes();
  const auto update = [&](int row, const Number& entry, Number(&old)[Width]) ORTHOBATCH_INLINE_LAMBDA {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Width; ++i)
      target(row, first + i) = to_scalar<Scalar>(add_product(old[i], entry, weights[i]));
  };
  if (team.lane() == 0) update(step, head, heads);
  over_lanes(team, step + 1, target.rows, [&](int row) ORTHOBATCH_INLINE_LAMBDA {
    Number old[Width];
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Width; ++i) old[i] = at(row, i);
    update(row, tail(row), old);
  });
  team.sync_lanes();
}

/// Finished reflectors in LAPACK's format, one for each tau.
template <SupportedScalar Scalar>
struct DenseReflectors {
  using Number = NumberOf<Scalar>;

  Dense<const Scalar> vectors;
  Dense<const Scalar> taus;
  bool adjoint = false;
  bool conjugated = false;  ///< Stands for conj(Q), with which a product from the right is one from the left.

  template <int Width, LaneTeam Team>
  ORTHOBATCH_INLINE void apply_one(const Team& team, int step, const Dense<Scalar>& target, int first) const {
    const auto entry = [&](const Scalar& stored) ORTHOBATCH_INLINE_LAMBDA {
      return select(conjugated, conjugate(to_number(stored)), to_number(stored));
    };
    reflect_block<Width>(
        team, step, from_real<Number>(1),
        [&](int row) ORTHOBATCH_INLINE_LAMBDA { return entry(vectors(row, step)); },
        coefficient_of(entry(taus[step]), false, adjoint), target, first);
  }

  /// For columns of moderate size. It has no barrier.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void apply(const Team& team, const Dense<Scalar>& target) const {
    over_column_blocks(team, target.columns, [&]<int Width>(int first) ORTHOBATCH_INLINE_LAMBDA {
      apply_all<Width>(team, target, first);
    });
  }

  template <int Width, LaneTeam Team>
  ORTHOBATCH_INLINE void apply_all(const Team& team, const Dense<Scalar>& target, int first) const {
    for (int turn = 0; turn < taus.rows; ++turn)
      apply_one<Width>(team, adjoint ? turn : taus.rows - 1 - turn, target, first);
  }
};

/// Finds column `step`'s reflector, and applies it to the columns after it. Every group finds it for itself,
/// so one barrier is enough. What follows that touches only the finished column.
template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE void eliminate(const Team& team, const Dense<Scalar>& matrix, int step,
                                 const Dense<Scalar>& taus) {
  const auto tail = [&](int row) ORTHOBATCH_INLINE_LAMBDA { return to_number(matrix(row, step)); };
  const auto reflector =
      make_reflector(tail(step), sum_squares<RealOf<Scalar>>(team, step + 1, matrix.rows, tail));
  over_column_blocks(team, matrix.columns - step - 1, [&]<int Width>(int first) ORTHOBATCH_INLINE_LAMBDA {
    reflect_block<Width>(team, step, reflector.pivot, tail, reflector.coefficient, matrix, step + 1 + first);
  });
  team.barrier();
  over_threads(team, matrix.rows - step - 1, [&](int below) ORTHOBATCH_INLINE_LAMBDA {
    matrix(step + 1 + below, step) = to_scalar<Scalar>(tail(step + 1 + below) * reflector.inverse);
  });
  if (thread_index(team) != 0) return;
  matrix(step, step) = reflector.beta;
  taus[step] = to_scalar<Scalar>(reflector.tau);
}

/// Brings a column into the range of `make_reflector`, and returns its `column_factor`. With `spares`, one
/// that is in range is left alone, and gets 1.
template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE RealOf<Scalar> scale_column(const Team& team, const Dense<Scalar>& matrix, int column,
                                              bool spares = true) {
  using Real = RealOf<Scalar>;
  constexpr Real least = static_cast<Real>(sizeof(Real) == 4 ? 0x1p-8 : 0x1p-400);
  const Real largest = column_power(team, matrix, column);
  if (spares && largest >= least && largest <= column_target<Real>) return 1;
  const Real factor = column_factor(largest);
  over_lanes(team, 0, matrix.rows,
             [&](int row) { matrix(row, column) *= factor_or_nan(factor > 0, factor); });
  team.sync_lanes();
  return factor;
}

/// Undoes that on the column's first rows, after `steps` reflectors. Returns whether they overflow.
template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE bool unscale_column(const Team& team, const Dense<Scalar>& matrix, int column, int rows,
                                      RealOf<Scalar> factor, int steps) {
  using Real = RealOf<Scalar>;
  if (factor == 1 || factor == 0) return false;
  Real size[1] = {0};
  over_lanes(team, 0, rows,
             [&](int row) { size[0] = larger(size[0], magnitude(to_number(matrix(row, column)))); });
  reduce_lanes(team, size, Largest{});
  const Unscaling<Real> undo = unscaling(factor, size[0], steps);
  over_lanes(team, 0, rows, [&](int row) { matrix(row, column) *= undo.multiplier; });
  return undo.overflows;
}

}  // namespace orthobatch::detail
