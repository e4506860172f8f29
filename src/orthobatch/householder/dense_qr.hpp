// The QR family on one matrix with any strides. The whole team calls each routine after a barrier, and gets
// the same result. Each ends with a barrier. The extents have been checked.
#pragma once

#include "orthobatch/core/solve_problem.hpp"
#include "orthobatch/householder/dense_reflectors.hpp"
#include "orthobatch/householder/panel_qr.hpp"

namespace orthobatch::detail {

/// Calls `visit(step)` for a range. Only a tiny matrix's steps are unrolled.
template <int Bound, class Visit>
ORTHOBATCH_INLINE void over_steps(int first, int end, const Visit& visit) {
  if constexpr (is_tiny<Bound>) {
    ORTHOBATCH_UNROLL
    for (int step = 0; step < Bound; ++step) {
      if (step >= first && step < end) visit(step);
    }
  } else {
    for (int step = first; step < end; ++step) visit(step);
  }
}

/// Scales every column. Returns whether all are finite, and is a barrier.
template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE bool scale_columns(const Team& team, const Dense<Scalar>& matrix,
                                     const Dense<RealOf<Scalar>>& factors, bool spares = true) {
  bool finite = true;
  over_groups(team, 0, matrix.columns, [&](int column) ORTHOBATCH_INLINE_LAMBDA {
    const RealOf<Scalar> factor = scale_column(team, matrix, column, spares);
    if (team.lane() == 0) factors[column] = factor;
    finite &= factor > 0;
  });
  return !team.any(!finite);
}

/// Unscales R in the columns from `first` on. Returns whether it overflows, and has a barrier at both ends.
template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE bool unscale_triangle(const Team& team, const Dense<Scalar>& matrix, int first,
                                        const Dense<RealOf<Scalar>>& factors) {
  bool overflows = false;
  team.barrier();
  over_groups(team, first, matrix.columns, [&](int column) ORTHOBATCH_INLINE_LAMBDA {
    overflows |= unscale_column(team, matrix, column, at_most(column + 1, matrix.rows),
                                factors[column - first], matrix.order());
  });
  return team.any(overflows);
}

/// Goes on from column `finished`, with as many at a time as `factors` has places for their scales.
template <int Bound = unbounded, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status qr_in_memory(const Team& team, const Dense<Scalar>& matrix,
                                      const Dense<Scalar>& taus, const Dense<RealOf<Scalar>>& factors,
                                      int finished = 0) {
  bool overflows = false;
  for (int first = finished; first < matrix.columns; first += factors.rows) {
    const Dense<Scalar> so_far = matrix.columns_from(0, at_most(first + factors.rows, matrix.columns));
    const Dense<Scalar> panel = so_far.columns_from(first, so_far.columns);
    if (!scale_columns(team, panel, factors)) {
      fill_with_nan(team, matrix, taus);
      team.barrier();
      return Status::NonFiniteInput;
    }
    if (first > 0) {
      DenseReflectors<Scalar>{matrix, taus.leading(at_most(first, taus.rows)), true}.apply(team, panel);
      team.barrier();
    }
    over_steps<Bound>(first, so_far.order(),
                      [&](int step) ORTHOBATCH_INLINE_LAMBDA { eliminate(team, so_far, step, taus); });
    overflows |= unscale_triangle(team, so_far, first, factors);
  }
  return status_of(true, overflows);
}

/// In registers, as far as the height and the columns' sizes allow.
template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status dense_qr(const Team& team, const Dense<Scalar>& matrix, const Dense<Scalar>& taus,
                                  const Dense<RealOf<Scalar>>& factors) {
  int finished = 0;
  if constexpr (has_panels<Team> && !is_tiny<Bound>) {
    const auto arranged = for_panels<Scalar>(team, matrix.rows, matrix.columns);
    if (matrix.rows > 0 && holds_panels<Scalar>(arranged, matrix.rows))
      finished = PanelQr<Scalar>{matrix, matrix, taus}.template run<true>(arranged);
  }
  return qr_in_memory<Bound>(team, matrix, taus, factors, finished);
}

/// The norms that choose the pivots are summed afresh in each step, so nothing cancels.
template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE RankResult dense_qr_pivoted(const Team& team, const Dense<Scalar>& matrix,
                                              const Dense<Scalar>& taus, const Dense<int>& permutation,
                                              Work<Scalar> work, double rcond) {
  using Real = RealOf<Scalar>;
  const Dense<Real> factors = work.template take_vector<Real>(matrix.columns);
  const Dense<Real> norms = work.template take_vector<Real>(matrix.columns);
  over_threads(team, matrix.columns, [&](int column) { permutation[column] = column; });
  // Scaling every column keeps the diagonal falling far below the rounding errors.
  if (!scale_columns(team, matrix, factors, false)) {
    fill_with_nan(team, matrix, taus);
    team.barrier();
    return {Status::NonFiniteInput, 0};
  }
  Real least = Limits<Real>::largest;
  for (int column = 0; column < matrix.columns; ++column) least = smaller(least, factors[column]);
  const auto swap = [](auto& a, auto& b) {
    const auto old = a;
    a = b;
    b = old;
  };
  int rank = 0;
  Real cut = 0;
  for (int step = 0; step < matrix.order(); ++step) {
    over_groups(team, step, matrix.columns, [&](int column) ORTHOBATCH_INLINE_LAMBDA {
      const Real squares =
          sum_squares<Real>(team, step, matrix.rows, [&](int row) { return to_number(matrix(row, column)); });
      if (team.lane() == 0) norms[column] = square_root(squares) * (least / factors[column]);
    });
    team.barrier();
    int pivot = step;
    Real norm = norms[step];
    for (int column = step + 1; column < matrix.columns; ++column) {
      if (norms[column] > norm) norm = norms[pivot = column];
    }
    if (step == 0) cut = norm * rank_ratio<Real>(rcond, matrix.rows, matrix.columns);
    if (rank == step && norm > cut) ++rank;
    over_threads(team, matrix.rows, [&](int row) { swap(matrix(row, step), matrix(row, pivot)); });
    if (thread_index(team) == 0) {
      swap(permutation[step], permutation[pivot]);
      swap(factors[step], factors[pivot]);
    }
    team.barrier();
    eliminate(team, matrix, step, taus);
  }
  return {status_of(true, unscale_triangle(team, matrix, 0, factors)), rank};
}

/// Multiplies columns of moderate size by Q.
template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE void dense_expand(const Team& team, const DenseReflectors<Scalar>& reflectors,
                                    const Dense<Scalar>& target) {
  if constexpr (has_panels<Team>) {
    const auto arranged = for_panels<Scalar>(team, target.rows, target.columns);
    if (holds_panels<Scalar>(arranged, target.rows)) {
      expand_in_panels(arranged, reflectors.vectors, reflectors.taus, target, target.rows, false);
      return team.barrier();
    }
  }
  reflectors.apply(team, target);
  team.barrier();
}

/// `q` may start where the reflectors do: going from right to left overwrites none too soon.
template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE void dense_form_q(const Team& team, const Input<Scalar>& packed, const Input<Scalar>& taus,
                                    const Dense<Scalar>& q) {
  using Number = NumberOf<Scalar>;
  const DenseReflectors<Scalar> reflectors{packed, taus};
  const auto unit = [](int row, int column) { return from_real<Number>(row == column ? 1 : 0); };
  assign(team, q.columns_from(taus.rows, q.columns),
         [&](int row, int column) { return unit(row, taus.rows + column); });
  over_steps<Bound>(0, taus.rows, [&](int turn) ORTHOBATCH_INLINE_LAMBDA {
    const int step = taus.rows - 1 - turn;
    team.barrier();
    over_column_blocks(team, q.columns - step - 1, [&]<int Width>(int first) ORTHOBATCH_INLINE_LAMBDA {
      reflectors.template apply_one<Width>(team, step, q, step + 1 + first);
    });
    team.barrier();
    over_threads(team, q.rows, [&](int row) {
      const Number entry = row > step ? to_number(packed(row, step)) : unit(row, step);
      q(row, step) = to_scalar<Scalar>(add_product(unit(row, step), entry, -to_number(taus[step])));
    });
  });
  team.barrier();
}

/// `vectors` are C's columns for a product from the left, and its rows for one from the right.
template <LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE void dense_apply_q(const Team& team, const DenseReflectors<Scalar>& reflectors,
                                     const Dense<Scalar>& vectors) {
  const int count = reflectors.taus.rows;
  over_column_blocks(team, count > 0 ? vectors.columns : 0,
                     [&]<int Width>(int first) ORTHOBATCH_INLINE_LAMBDA {
                       RealOf<Scalar> factors[Width];
                       ORTHOBATCH_UNROLL
                       for (int i = 0; i < Width; ++i) factors[i] = scale_column(team, vectors, first + i);
                       reflectors.template apply_all<Width>(team, vectors, first);
                       ORTHOBATCH_UNROLL
                       for (int i = 0; i < Width; ++i)
                         unscale_column(team, vectors, first + i, vectors.rows, factors[i], count);
                     });
  team.barrier();
}

ORTHOBATCH_INLINE constexpr std::size_t orthonormalize_cells(std::size_t rows, std::size_t columns) {
  return Work<float>::cells(rows, columns) + 2 * columns;
}

/// `q` may start where the matrix does.
template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status dense_orthonormalize(const Team& team, const Input<Scalar>& matrix,
                                              const Dense<Scalar>& q, const Dense<Scalar>& r,
                                              Work<Scalar> work) {
  using Number = NumberOf<Scalar>;
  const Dense<Scalar> packed = work.take(matrix.rows, matrix.columns);
  const Dense<Scalar> taus = work.take_vector(matrix.order());
  assign(team, packed, [&](int row, int column) { return to_number(matrix(row, column)); });
  team.barrier();
  const Status status =
      dense_qr<Bound>(team, packed, taus, work.template take_vector<RealOf<Scalar>>(matrix.columns));
  const auto sign = [&](int step) { return sign_of(to_number(packed(step, step))); };
  assign(team, r, [&](int row, int column) {
    const bool is_zero = row > column && status != Status::NonFiniteInput;
    return is_zero ? Number{} : to_number(packed(row, column)) * sign(row);
  });
  if (q.given) dense_form_q<Bound>(team, packed, taus, q);
  assign(team, q, [&](int row, int column) { return to_number(q(row, column)) * sign(column); });
  team.barrier();
  return status;
}

}  // namespace orthobatch::detail
