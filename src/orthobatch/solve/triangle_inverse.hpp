#pragma once

#include "orthobatch/jacobi/dense_jacobi.hpp"
#include "orthobatch/solve/plain_solve.hpp"

namespace orthobatch::detail {

/// Applies the pseudo-inverse of R. Where R's rank is certain to be full, that is a substitution, and only
/// otherwise does it take the SVD. The whole team calls each member, which ends with a barrier.
template <SupportedScalar Scalar>
class TriangleInverse {
  using Real = RealOf<Scalar>;
  using Number = NumberOf<Scalar>;

 public:
  static ORTHOBATCH_INLINE constexpr std::size_t cells(std::size_t order) {
    return 2 * Work<Scalar>::cells(order, order) + 2 * order;
  }

  /// Only the upper triangle is read. Its entries are of moderate size.
  ORTHOBATCH_INLINE TriangleInverse(const Dense<const Scalar>& triangle, Work<Scalar>& work)
      : triangle_(triangle),
        order_(triangle.columns),
        left_(work.take(order_, order_)),
        right_(work.take(order_, order_)),
        values_(work.template take_vector<Real>(order_)),
        weights_(work.template take_vector<Real>(order_)) {}

  /// Values up to `ratio` times the largest count as zero. `work` holds `inner_jacobi_cells`.
  template <int Bound, LaneTeam Team>
  ORTHOBATCH_INLINE RankResult prepare(const Team& team, Real ratio, Real damping, const Work<Scalar>& work) {
    if (damping == 0) condition_ = bound_condition(team);
    substitutes_ = damping == 0 && shows_full_rank(condition_, ratio);
    if (substitutes_) return {Status::Ok, order_};
    assign(team, left_, [&](int row, int column) { return row > column ? Number{} : at(row, column); });
    team.barrier();
    const Status status = dense_jacobi<Bound>(team, left_, left_, values_, right_, work);
    int rank = 0;
    while (rank < order_ && values_[rank] > ratio * values_[0]) ++rank;
    over_threads(team, order_, [&](int i) {
      weights_[i] = i < rank ? 1 / (values_[i] + damping * (damping / values_[i])) : 0;
    });
    team.barrier();
    return {status, rank};
  }

  /// Multiplies the vectors by it or its adjoint. `spare` has their shape.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void apply(const Team& team, bool adjoint, const Dense<Scalar>& vectors,
                               const Dense<Scalar>& spare) const {
    if (substitutes_) {
      over_groups(team, 0, vectors.columns,
                  [&](int column) { substitute(team, adjoint, vectors.block(0, column, order_, 1)); });
    } else {
      // R = U S Vh, and its pseudo-inverse is Vh^H weights U^H.
      const auto multiply = [&](bool by_left, int row, const Dense<Scalar>& source, int column) {
        return sum_products<Number>(
            0, order_,
            [&](int i) {
              const Number entry =
                  to_number((by_left ? left_ : right_)(adjoint ? row : i, adjoint ? i : row));
              return select(adjoint, entry, conjugate(entry));
            },
            [&](int i) { return to_number(source(i, column)); });
      };
      assign(team, spare,
             [&](int row, int column) { return multiply(!adjoint, row, vectors, column) * weights_[row]; });
      team.barrier();
      assign(team, vectors, [&](int row, int column) { return multiply(adjoint, row, spare, column); });
    }
    team.barrier();
  }

  /// Whether the fit to that many rows takes a step of refinement.
  [[nodiscard]] ORTHOBATCH_INLINE bool refines(int rows) const {
    return substitutes_ && needs_refinement(condition_, rows, order_);
  }

  /// (R^H R)^-1 times the vector with the entries `entry(row)`, for an R that needs refinement.
  template <LaneTeam Team, class Entry>
  ORTHOBATCH_INLINE Dense<Scalar> apply_twice(const Team& team, const Entry& entry) const {
    const Dense<Scalar> vector = left_.leading(order_);
    over_threads(team, order_, [&](int row) { vector[row] = to_scalar<Scalar>(entry(row)); });
    team.barrier();
    ORTHOBATCH_KEEP_LOOP
    for (int turn = 0; turn < 2 && team.group() == 0; ++turn) substitute(team, turn == 0, vector);
    team.barrier();
    return vector;
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE Number at(int row, int column) const {
    return to_number(triangle_(row, column));
  }

  /// Solves with as much of R, or of its adjoint, as the vector is long. The diagonal is real.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void substitute(const Team& team, bool adjoint, const Dense<Scalar>& vector) const {
    for (int turn = 0; turn < vector.rows; ++turn) {
      const int step = adjoint ? turn : vector.rows - 1 - turn;
      const Real pivot = real_part(at(step, step));
      const Number solved = map_parts(to_number(vector[step]), [pivot](Real part) { return part / pivot; });
      team.sync_lanes();
      if (team.lane() == 0) vector[step] = to_scalar<Scalar>(solved);
      over_lanes(team, adjoint ? step + 1 : 0, adjoint ? vector.rows : step, [&](int row) {
        const Number entry = adjoint ? conjugate(at(step, row)) : at(row, step);
        vector[row] = to_scalar<Scalar>(add_product(to_number(vector[row]), entry, -solved));
      });
      team.sync_lanes();
    }
  }

  /// The Frobenius norms of R and its inverse bound the condition number.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE Real bound_condition(const Team& team) const {
    over_groups(team, 0, order_, [&](int column) {
      const Dense<Scalar> inverse = left_.block(0, column, column + 1, 1);
      over_lanes(team, 0, column + 1, [&](int row) { inverse[row] = row == column ? 1 : 0; });
      team.sync_lanes();
      substitute(team, false, inverse);
      const Real own = sum_squares<Real>(team, 0, column + 1, [&](int row) { return at(row, column); });
      const Real other =
          sum_squares<Real>(team, 0, column + 1, [&](int row) { return to_number(inverse[row]); });
      if (team.lane() != 0) return;
      values_[column] = own;
      weights_[column] = other;
    });
    team.barrier();
    Real squares = 0;
    Real inverse_squares = 0;
    for (int column = 0; column < order_; ++column) {
      squares += values_[column];
      inverse_squares += weights_[column];
    }
    team.barrier();
    return square_root(squares) * square_root(inverse_squares);
  }

  Dense<const Scalar> triangle_;
  int order_;
  Dense<Scalar> left_;
  Dense<Scalar> right_;
  Dense<Real> values_;
  Dense<Real> weights_;
  Real condition_ = 0;
  bool substitutes_ = false;
};

}  // namespace orthobatch::detail
