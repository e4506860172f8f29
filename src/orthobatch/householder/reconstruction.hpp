// From the tree's explicit Q back to LAPACK's format (Ballard, Demmel, Grigori, Jacquelin, Nguyen and
// Solomonik, "Reconstructing Householder vectors from tall-skinny QR"). With a diagonal of signs S, the LU
// factorisation Q - S = V U needs no pivoting. V holds the reflectors, tau is -diag(U) S, and R becomes S R.
#pragma once

#include "orthobatch/core/chore.hpp"
#include "orthobatch/householder/reflector.hpp"

namespace orthobatch::detail {

/// Replaces Q's top square by its part of V and U.
template <SupportedScalar Scalar>
struct EliminateTop {
  using Number = NumberOf<Scalar>;
  static constexpr Crew crew = Crew::Team;

  Operand<Scalar> top;

  static ORTHOBATCH_INLINE std::int64_t items() { return 1; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t /*item*/) const {
    const MatrixReference<Scalar> entries = top[matrix];
    const int order = top.columns;
    // The sign keeps the pivot's real part at 1 or more in size.
    const auto pivot = [&](int step) {
      const Number entry = to_number(entries(step, step));
      return with_real_part(entry, real_part(entry) + sign_of(entry));
    };
    for (int step = 0; step + 1 < order; ++step) {
      const Number inverse = reciprocal(pivot(step));
      over_groups(team, step + 1, order, [&](int column) {
        const Number weight = -(inverse * to_number(entries(step, column)));
        over_lanes(team, step + 1, order, [&](int row) {
          entries(row, column) = to_scalar<Scalar>(
              add_product(to_number(entries(row, column)), to_number(entries(row, step)), weight));
        });
      });
      team.barrier();
    }
    over_groups(team, 0, order, [&](int column) {
      const Number own = pivot(column);
      team.sync_lanes();
      over_lanes(team, column, order, [&](int row) {
        entries(row, column) =
            to_scalar<Scalar>(row == column ? own : to_number(entries(row, column)) * reciprocal(own));
      });
    });
  }
};

/// Multiplies rows by the inverse of U. Their tiles only divide the work.
template <SupportedScalar Scalar>
struct SolveRows {
  using Number = NumberOf<Scalar>;
  static constexpr Crew crew = Crew::Warp;
  static constexpr int block = 8;

  Operand<Scalar> rows;
  BatchReference<const Scalar> top;

  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t items() const { return rows.tiles(); }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t item) const {
    const MatrixReference<Scalar> entries = rows.tile(matrix, static_cast<int>(item));
    over_lanes(team, 0, rows.rows_in(static_cast<int>(item)), [&](int row) {
      const MatrixReference<Scalar> own{&entries(row, 0), 0, entries.column_stride};
      int first = 0;
      for (; first + block <= rows.columns; first += block) solve<block>(own, top[matrix], first);
      for (; first < rows.columns; ++first) solve<1>(own, top[matrix], first);
    });
  }

  /// Some of a row's entries, which stay in registers meanwhile.
  template <int Count>
  static ORTHOBATCH_INLINE void solve(const MatrixReference<Scalar>& row,
                                      const MatrixReference<const Scalar>& upper, int first) {
    Number rests[Count];
    const auto subtract = [&](const Number& solved, int index, int from) ORTHOBATCH_INLINE_LAMBDA {
      ORTHOBATCH_UNROLL
      for (int i = from; i < Count; ++i)
        rests[i] = add_product(rests[i], -solved, to_number(upper(index, first + i)));
    };
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) rests[i] = to_number(row(0, first + i));
    ORTHOBATCH_KEEP_LOOP
    for (int index = 0; index < first; ++index) subtract(to_number(row(0, index)), index, 0);
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) {
      rests[i] = rests[i] * reciprocal(to_number(upper(first + i, first + i)));
      subtract(rests[i], first + i, i + 1);
    }
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) row(0, first + i) = to_scalar<Scalar>(rests[i]);
  }
};

/// Writes the top square of the packed factors, and tau. `top` may be that square.
template <SupportedScalar Scalar>
struct PackTop {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  static constexpr Crew crew = Crew::Team;

  Operand<Scalar> first_tile;
  BatchReference<Scalar> taus;
  BatchReference<const Scalar> top;
  BatchReference<Scalar> root;  ///< The tree's R, which is used up.
  Operand<const Real> squares;  ///< Of each tile's part of each reflector, below the top square.

  static ORTHOBATCH_INLINE std::int64_t items() { return 1; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t /*item*/) const {
    const int order = first_tile.columns;
    over_groups(team, 0, order, [&](int index) {
      const Number pivot = to_number(top[matrix](index, index));
      const Number found = pivot * sign_of(pivot);
      const Real tail = tail_square(team, matrix, index);
      // The errors of Q would make the reflector miss being unitary by several times as much. This mends it.
      const Number tau = found * (2 * real_part(found) / (real_product(found, found) * (1 + tail)));
      // A reflector that only negates its row is left out, as in LAPACK.
      const bool idle = tail == 0 && magnitude(with_real_part(tau, Real{0})) == 0;
      if (team.lane() == 0) taus[matrix](index, 0) = idle ? Scalar{} : to_scalar<Scalar>(tau);
      const Real sign = idle ? sign_of(pivot) : -sign_of(pivot);
      over_lanes(team, index, order, [&](int column) { root[matrix](index, column) *= sign; });
    });
    team.barrier();
    over_groups(team, 0, order, [&](int column) {
      over_lanes(team, 0, order, [&](int row) {
        first_tile[matrix](row, column) = row > column ? top[matrix](row, column) : root[matrix](row, column);
      });
    });
  }

  template <LaneTeam Team>
  [[nodiscard]] ORTHOBATCH_INLINE Real tail_square(const Team& team, std::int64_t matrix, int column) const {
    const int in_top = first_tile.columns - column - 1;
    Real total[1];
    sum_rows<summed_rows<Number>>(team, in_top + squares.rows, total, [&](int term, Real(&sum)[1]) {
      sum[0] = term < in_top ? add_square(sum[0], to_number(top[matrix](column + 1 + term, column)))
                             : sum[0] + squares[matrix](term - in_top, column);
    });
    return total[0];
  }
};

/// Writes R on its own, with zeros below and its rows' signs chosen to leave the diagonal non-negative.
template <SupportedScalar Scalar>
struct CopyTriangle {
  using Real = RealOf<Scalar>;
  static constexpr Crew crew = Crew::Warp;

  BatchReference<const Scalar> packed;
  Operand<Scalar> triangle;
  bool non_negative = true;

  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t items() const { return triangle.columns; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t item) const {
    const auto column = static_cast<int>(item);
    const MatrixReference<const Scalar> source = packed[matrix];
    const Real zero = factor_or_nan(absolute(real_part(to_number(source(0, 0)))) >= 0, Real{0});
    over_lanes(team, 0, triangle.rows, [&](int row) {
      const Real sign = non_negative && row <= column ? sign_of(to_number(source(row, row))) : 1;
      triangle[matrix](row, column) = row > column ? Scalar{zero} : source(row, column) * sign;
    });
  }
};

}  // namespace orthobatch::detail
