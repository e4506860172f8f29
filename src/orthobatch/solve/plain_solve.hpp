// Least squares and the pseudo-inverse of a plain matrix: one of ordinary size, whose rank is certain to be
// full, and whose solution needs no refinement. Whether it is plain shows only at the end. No branch depends
// on the entries, so the matrices that share a warp can stay in step.
#pragma once

#include "orthobatch/core/solve_problem.hpp"
#include "orthobatch/householder/panel_qr.hpp"

namespace orthobatch::detail {

ORTHOBATCH_INLINE constexpr std::size_t plain_cells(int rows, int columns) {
  const std::size_t order = at_most(rows, columns);
  return Work<float>::cells(at_least(rows, columns), order) + 2 * order;
}

/// An odd number, so that the matrices of a warp lie in different banks.
constexpr std::size_t plain_cells_on_chip(int rows, int columns) { return plain_cells(rows, columns) | 1U; }

/// A tall problem is X = R^-1 Q^H B. Any other *expands*: X, or X^T for a tall pseudo-inverse, is
/// conj(Q) R^-T B, with the identity for a missing B.
ORTHOBATCH_INLINE constexpr bool solves_by_expanding(int rows, int columns, bool has_b) {
  return rows < columns || !has_b;
}

ORTHOBATCH_INLINE constexpr bool is_plain(const LstsqOptions& options) {
  return options.damping == 0 && !options.scale_columns;
}

/// Whether a bound on R's condition number shows that no singular value counts as zero. The factor 2 allows
/// for the bound's own error. An overflow or a NaN fails.
template <std::floating_point Real>
ORTHOBATCH_INLINE bool shows_full_rank(Real condition, Real ratio) {
  return 2 * condition * ratio < 1;
}

/// Whether a fit loses many digits to its residual, and a step of refinement is sure to win most of them
/// back.
template <std::floating_point Real>
ORTHOBATCH_INLINE bool needs_refinement(Real condition, int rows, int columns) {
  return rows > columns && condition > most_unrefined_condition && 4 * condition * Limits<Real>::epsilon < 1;
}

/// No extent is zero.
template <SupportedScalar Scalar>
class PlainSolve {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;

 public:
  ORTHOBATCH_INLINE PlainSolve(const Input<Scalar>& a, const Input<Scalar>& b, const Dense<Scalar>& x,
                               Work<Scalar> work, double rcond)
      : expands_(solves_by_expanding(a.rows, a.columns, b.given)),
        tall_(a.rows < a.columns ? a.transposed() : a),
        b_(b),
        x_(b.given || a.rows < a.columns ? x : x.transposed()),
        qr_(work, tall_.rows, tall_.columns),
        squares_(work.template take_vector<Real>(tall_.columns)),
        ratio_(rank_ratio<Real>(rcond, a.rows, a.columns)) {}

  /// Returns false, with anything in X, unless the matrix is plain and the team holds it. It ends with a
  /// barrier.
  template <LaneTeam Team>
  [[nodiscard]] ORTHOBATCH_INLINE bool run(const Team& whole) const {
    const Input<Scalar> further = expands_ ? Input<Scalar>{} : b_;
    const int columns = tall_.columns + further.columns;
    const auto team = for_panels<Scalar>(whole, tall_.rows, columns);
    if (!holds_panels<Scalar>(team, tall_.rows)) return false;
    const int finished = PanelQr<Scalar>{tall_, qr_.packed, qr_.taus, further, x_}.template run<false>(team);
    const bool plain = substitute(whole, x_);
    if (expands_) expand_in_panels(team, qr_.packed, qr_.taus, x_, tall_.columns, true);
    team.barrier();
    return plain && finished == columns;
  }

  /// The middle of `run`, where the work holds the factors. A tall problem reads Q^H B from `projected`, and
  /// any other leaves X to be multiplied by conj(Q). It ends with a barrier.
  template <LaneTeam Team>
  [[nodiscard]] ORTHOBATCH_INLINE bool substitute(const Team& whole, const Input<Scalar>& projected) const {
    const int order = tall_.columns;
    const auto team = for_panels<Scalar>(whole, order, b_.columns + order);
    if (!holds_panels<Scalar>(team, order)) return false;
    if (expands_) {
      assign(team, x_, [](int, int) { return Number{}; });
      team.barrier();
    }
    // In reverse order, R is a lower triangle too.
    const Input<Scalar> triangle = qr_.packed.leading(order, order);
    Findings found = solve_lower(team, expands_ ? triangle.transposed() : triangle.upside_down().mirrored(),
                                 expands_ ? b_ : projected.leading(order, b_.columns).upside_down(),
                                 expands_ ? x_ : x_.upside_down());
    // Rounding to subnormals would lose such an entry's digits.
    over_entries(team, b_.rows, b_.columns, [&](int row, int column) {
      const Real size = magnitude(to_number(b_(row, column)));
      found.in_range &= size == 0 || is_ordinary(size);
    });
    const bool in_range = !team.any(!found.in_range);
    Real inverse_squares[1] = {0};
    over_lanes(team, 0, order, [&](int column) { inverse_squares[0] += squares_[column]; });
    reduce_lanes(team, inverse_squares, Sum{});
    team.barrier();
    const Real condition = square_root(found.squares) * square_root(inverse_squares[0]);
    return in_range && is_ordinary(found.squares) && is_ordinary(inverse_squares[0]) &&
           shows_full_rank(condition, ratio_) &&
           (expands_ || !needs_refinement(condition, tall_.rows, order));
  }

 private:
  struct Findings {
    Real squares = 0;  ///< Of the triangle.
    bool in_range = true;
  };

  /// Solves for the columns of `given`, and then for those of the identity, whose squares it keeps.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE Findings solve_lower(const Team& team, const Input<Scalar>& lower,
                                         const Input<Scalar>& given, const Dense<Scalar>& solved) const {
    using Columns = Panel<Scalar, Team>;
    const int order = lower.rows;
    Findings found;
    ORTHOBATCH_KEEP_LOOP
    for (int first = 0; first < given.columns + order; first += Columns::width(team)) {
      const int first_step = at_least(first - given.columns, 0);
      Columns panel(team, order, first, first_step);
      panel.over_entries([&](int row, int slot, Number& entry) ORTHOBATCH_INLINE_LAMBDA {
        const int one = panel.column(slot) - given.columns;
        entry = one < 0 ? to_number(given(row, panel.column(slot))) : from_real<Number>(row == one ? 1 : 0);
      });
      Real squares[Columns::slots] = {};
      ORTHOBATCH_KEEP_LOOP
      for (int step = first_step; step < order; ++step) {
        const Real pivot = real_part(to_number(lower(step, step)));
        panel.fetch_vector(lower.column(step), step, 0);
        if (first == 0) found.squares += panel.vector_squares() + pivot * pivot;
        const Real inverse = quick_reciprocal(pivot);
        typename Columns::Weights weights;
        panel.over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
          weights[slot] = select(panel.has(step), panel.head(slot) * -inverse, Number{});
        });
        if (team.lanes() > 1) reduce_lanes(team, weights, Sum{});
        panel.over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
          squares[slot] = add_square(squares[slot], weights[slot]);
          if (panel.has(step) && panel.column(slot) < solved.columns)
            solved(step, panel.column(slot)) = to_scalar<Scalar>(Number{} + -weights[slot]);
        });
        panel.add_and_advance(step, weights);
      }
      panel.over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
        const int one = panel.column(slot) - given.columns;
        if (one >= 0 && one < order && team.lane() == 0) squares_[one] = squares[slot];
        found.in_range &= one >= 0 || squares[slot] <= Limits<Real>::largest;
      });
    }
    return found;
  }

  bool expands_;
  Dense<const Scalar> tall_;
  Dense<const Scalar> b_;
  Dense<Scalar> x_;  ///< With the long side first, if it expands.
  PackedFactors<Scalar> qr_;
  Dense<Real> squares_;
  Real ratio_;
};

}  // namespace orthobatch::detail
