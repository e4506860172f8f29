// Least squares and the pseudo-inverse of one matrix, under the terms of householder/dense_qr.hpp.
#pragma once

#include "orthobatch/core/precise_sum.hpp"
#include "orthobatch/householder/dense_qr.hpp"
#include "orthobatch/solve/triangle_inverse.hpp"

namespace orthobatch::detail {

/// The right-hand sides for which a work size has room. A larger work array takes more at once.
inline constexpr int least_squares_vectors = 4;

/// One right-hand side, its spare and its scale.
ORTHOBATCH_INLINE constexpr std::size_t vector_cells(int rows, int columns) {
  return Work<float>::cells(rows, 1) + Work<float>::cells(columns, 1) + 1;
}

ORTHOBATCH_INLINE constexpr std::size_t least_squares_cells(int rows, int columns, std::size_t vectors) {
  const int order = at_most(rows, columns);
  const std::size_t taken = at_least(at_most(vectors, least_squares_vectors), 1);
  return Work<float>::cells(at_least(rows, columns), order) + order + 2 * static_cast<std::size_t>(columns) +
         TriangleInverse<float>::cells(order) +
         at_least(inner_jacobi_cells(order, order), taken * vector_cells(rows, columns));
}

/// Factors a scaled copy of A, or of A^T if that is taller, as Q R. A wide problem is then solved as its
/// conjugate.
template <int Bound, SupportedScalar Scalar, LaneTeam Team>
class LeastSquares {
  using Real = RealOf<Scalar>;
  using Number = NumberOf<Scalar>;

 public:
  ORTHOBATCH_INLINE LeastSquares(const Team& team, const Dense<const Scalar>& a, const Work<Scalar>& work)
      : team_(team),
        a_(a),
        wide_(a.rows < a.columns),
        work_(work),
        qr_(work_, long_side(a), a.order()),
        factors_(work_.template take_vector<Real>(a.columns)),
        units_(work_.template take_vector<Real>(a.columns)),
        inverse_(qr_.packed, work_) {}

  /// Without B it finds the pseudo-inverse. With `factored`, the work holds the factors of the unscaled
  /// matrix.
  ORTHOBATCH_INLINE RankResult run(const Dense<const Scalar>& b, const Dense<Scalar>& x,
                                   const LstsqOptions& options, bool factored) {
    // Damping makes the solution unique, so there the columns' scales decide only the rank.
    const int passes = options.scale_columns && options.damping > 0 ? 2 : 1;
    RankResult result{};
    ORTHOBATCH_KEEP_LOOP
    for (int pass = 0; pass < passes; ++pass) {
      const RankResult found = factor(pass == 0 ? options.rcond : 0, pass + 1 == passes ? options.damping : 0,
                                      pass == 0 && options.scale_columns, factored);
      result = {found.status, pass == 0 ? found.rank : result.rank};
    }
    if (result.status == Status::Ok) result.status = solve(b, x);
    if (result.status == Status::Ok || result.status == Status::Overflow) return result;
    fill_with_nan(team_, x);
    team_.barrier();
    return {result.status, 0};
  }

 private:
  ORTHOBATCH_INLINE RankResult factor(double rcond, double damping, bool unit_columns, bool factored) {
    // The damping is scaled with the matrix, so it must stay in range too.
    const Real least = power_floor(static_cast<Real>(smaller(damping, double{Limits<Real>::largest})));
    const Real given = factored ? triangle_power() : 0;
    const bool reuses = is_ordinary(given);
    const MatrixScale<Real> whole =
        moderate_scale(larger(reuses ? given : matrix_power(team_, a_, factors_), least));
    if (!whole.finite) return {Status::NonFiniteInput, 0};
    reuses ? scale_triangle(whole.factor) : factor_copy(whole.factor, unit_columns);
    return inverse_.template prepare<Bound>(team_, rank_ratio<Real>(rcond, a_.rows, a_.columns),
                                            static_cast<Real>(damping * whole.factor), work_);
  }

  [[nodiscard]] ORTHOBATCH_INLINE Real triangle_power() const {
    return largest_in_team(team_, a_.order(), factors_, [&](int column) {
      return column_power(team_, qr_.packed.leading(column + 1, column + 1), column);
    });
  }

  ORTHOBATCH_INLINE void scale_triangle(Real factor) const {
    over_groups(team_, 0, a_.order(), [&](int column) {
      over_lanes(team_, 0, column + 1, [&](int row) { qr_.packed(row, column) *= factor; });
    });
    over_threads(team_, a_.columns, [&](int column) {
      factors_[column] = factor;
      units_[column] = 1;
    });
    team_.barrier();
  }

  /// `factors_` holds the columns' powers.
  ORTHOBATCH_INLINE void factor_copy(Real whole_factor, bool unit_columns) const {
    const Dense<Scalar> copy = wide_ ? qr_.packed.transposed() : qr_.packed;
    over_groups(team_, 0, a_.columns, [&](int column) {
      const Real factor = unit_columns ? moderate_scale(factors_[column]).factor : whole_factor;
      const auto entry = [&](int row) { return to_number(a_(row, column)) * factor; };
      const Real squares = unit_columns ? sum_squares<Real>(team_, 0, a_.rows, entry) : 0;
      const Real unit = squares > 0 ? 1 / square_root(squares) : 1;
      over_lanes(team_, 0, a_.rows,
                 [&](int row) { copy(row, column) = to_scalar<Scalar>(entry(row) * unit); });
      team_.sync_lanes();
      if (team_.lane() != 0) return;
      factors_[column] = factor;
      units_[column] = unit;
    });
    team_.barrier();
    qr_in_memory(team_, qr_.packed, qr_.taus, Work<Scalar>(work_).template take_vector<Real>(a_.order()));
  }

  /// The pseudo-inverse of a tall matrix is the adjoint of that of the wide one, which has fewer columns.
  ORTHOBATCH_INLINE Status solve(const Dense<const Scalar>& b, const Dense<Scalar>& x) const {
    const int order = a_.order();
    const bool transposes = !b.given && !wide_;
    const bool expands = solves_by_expanding(a_.rows, a_.columns, b.given);
    const int count = b.given ? b.columns : order;
    const auto width = static_cast<int>(at_most(work_.size / vector_cells(a_.rows, a_.columns), count));
    bool finite = true;
    bool overflows = false;
    for (int first = 0; first < count; first += width) {
      Work<Scalar> work = work_;
      const Dense<Scalar> vectors = work.take(qr_.packed.rows, at_most(width, count - first));
      const Dense<Scalar> spare = work.take(order, vectors.columns);
      const Dense<Real> scales = work.template take_vector<Real>(vectors.columns);
      finite &= load(b, first, vectors, scales);
      ORTHOBATCH_KEEP_LOOP
      for (int stage = 0; stage < 2; ++stage) {
        if ((stage == 0) == expands) {
          inverse_.apply(team_, expands, vectors.leading(order, vectors.columns), spare);
        } else {
          DenseReflectors<Scalar>{qr_.packed, qr_.taus, !expands}.apply(team_, vectors);
          team_.barrier();
        }
      }
      for (int column = 0; column < vectors.columns && !expands && inverse_.refines(a_.rows); ++column) {
        refine(b.columns_from(first + column, first + column + 1), scales[column],
               vectors.columns_from(column, column + 1), spare);
      }
      over_entries(team_, transposes ? a_.rows : a_.columns, vectors.columns, [&](int row, int column) {
        const int unknown = transposes ? first + column : row;
        const Number entry =
            unscaled(to_number(vectors(row, column)) * units_[unknown], factors_[unknown], scales[column]);
        overflows |= larger_power(Real{0}, entry) == Limits<Real>::infinity;
        x(unknown, transposes ? row : first + column) =
            to_scalar<Scalar>(select(expands, conjugate(entry), entry));
      });
      team_.barrier();
    }
    finite = !team_.any(!finite);
    return status_of(finite, team_.any(overflows));
  }

  /// Corrects the solution at the top of `vector` by A^H (b - A x), whose sums cancel and so are precise.
  /// That also removes the error that grows with the residual and the square of the condition number.
  ORTHOBATCH_INLINE void refine(const Dense<const Scalar>& b, Real scale, const Dense<Scalar>& vector,
                                const Dense<Scalar>& solution) const {
    const auto entry = [&](int row, int column) { return to_number(a_(row, column)) * factors_[column]; };
    over_threads(team_, a_.columns, [&](int row) { solution[row] = vector[row]; });
    team_.barrier();
    over_threads(team_, a_.rows, [&](int row) {
      vector[row] = to_scalar<Scalar>(precise_sum(
          to_number(b[row]) * scale, a_.columns, [&](int column) { return -entry(row, column); },
          [&](int column) { return to_number(solution[column]) * units_[column]; }));
    });
    team_.barrier();
    const Dense<Scalar> change = inverse_.apply_twice(team_, [&](int column) {
      return precise_sum(
                 Number{}, a_.rows, [&](int row) { return conjugate(entry(row, column)); },
                 [&](int row) { return to_number(vector[row]); }) *
             units_[column];
    });
    over_threads(team_, a_.columns, [&](int row) { vector[row] = solution[row] + change[row]; });
    team_.barrier();
  }

  /// Puts scaled columns of B, or of the identity, over zeros. Returns whether this group's are finite.
  ORTHOBATCH_INLINE bool load(const Dense<const Scalar>& b, int first, const Dense<Scalar>& vectors,
                              const Dense<Real>& scales) const {
    bool finite = true;
    over_groups(team_, 0, vectors.columns, [&](int column) {
      MatrixScale<Real> scale{true, 1};
      if (b.given) scale = moderate_scale(column_power(team_, b, first + column));
      over_lanes(team_, 0, vectors.rows, [&](int row) {
        const Number entry = row < b.rows ? scale.apply(to_number(b(row, first + column)))
                                          : from_real<Number>(!b.given && row == first + column ? 1 : 0);
        vectors(row, column) = to_scalar<Scalar>(select(wide_, conjugate(entry), entry));
      });
      if (team_.lane() == 0) scales[column] = scale.factor;
      finite &= scale.finite;
    });
    team_.barrier();
    return finite;
  }

  /// Where the two powers' ratio is out of range, both move the entry the same way.
  static ORTHOBATCH_INLINE Number unscaled(const Number& entry, Real multiplier, Real divisor) {
    const Real inverse = power_reciprocal(divisor);
    const Real ratio = multiplier * inverse;
    const bool in_range = ratio >= Limits<Real>::smallest_normal && ratio <= Limits<Real>::largest;
    return in_range ? entry * ratio : entry * multiplier * inverse;
  }

  const Team& team_;
  Dense<const Scalar> a_;
  bool wide_;
  Work<Scalar> work_;  ///< What the members after it leave.
  PackedFactors<Scalar> qr_;
  Dense<Real> factors_;  ///< A column is multiplied by its power of two, and then by its unit.
  Dense<Real> units_;
  TriangleInverse<Scalar> inverse_;
};

}  // namespace orthobatch::detail
