#pragma once

#include "orthobatch/bidiagonal/chase.hpp"
#include "orthobatch/core/line.hpp"

namespace orthobatch::detail {

/// The iteration forms no squares, so it takes the largest entry near the top of the range.
template <std::floating_point Real>
inline constexpr Real iteration_target = static_cast<Real>(sizeof(Real) == 4 ? 0x1p96 : 0x1p992);

/// The SVD of a bidiagonal matrix by QR iteration. One thread chases, and the team rotates the vectors.
template <std::floating_point Real>
struct QrIteration {
  static constexpr Crew crew = Crew::Team;

  Diagonals<Real> problem;
  SingularVectors<Real> vectors;
  /// V over U, each with `side_rows`, which is whole lines. Column-major.
  Operand<Real> work;
  int side_rows;
  BatchReference<PlaneRotation<Real>> rotations;  ///< Two columns.
  BatchReference<Sweep> sweeps;
  int most_sweeps;   ///< For each value, counted in sweeps of the whole matrix.
  bool is_fallback;  ///< It then takes only the matrices that have failed.

  static ORTHOBATCH_INLINE std::int64_t items() { return 1; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t /*item*/) const {
    bool& failed = problem.states[matrix](0, 0).failed;
    if (!team.any(!is_fallback || failed)) return;
    const int order = problem.order;
    over_groups(team, 0, order, [&](int column) {
      over_lanes(team, 0, work.rows, [&](int row) {
        work[matrix](row, column) = row == column || row == side_rows + column ? 1 : 0;
      });
    });
    Chase<Real> chase(problem.rows[matrix].data, order, &rotations[matrix](0, 0), &rotations[matrix](0, 1));
    Sweep& sweep = sweeps[matrix](0, 0);
    std::int64_t budget = std::int64_t{most_sweeps} * order * order;
    for (bool more = true; more;) {
      if (thread_index(team) == 0) {
        failed = chase.find_block();
        sweep = failed && budget > 0 ? chase.sweep() : Sweep{};
        budget -= sweep.length;
      }
      team.barrier();
      more = sweep.length > 0;
      if (more) rotate_vectors(team, matrix, sweep);
      team.barrier();
    }
    store(team, matrix);
  }

 private:
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void rotate_vectors(const Team& team, std::int64_t matrix, Sweep sweep) const {
    using Line = LineOf<Real, Team>;
    over_threads(team, work.rows / Line::size, [&](int line) {
      const bool is_right = line * Line::size < side_rows;
      const PlaneRotation<Real>* own = &rotations[matrix](0, is_right == (sweep.direction > 0) ? 0 : 1);
      const std::int64_t stride = sweep.direction * work.data.column_stride;
      Real* place = &work[matrix](line * Line::size, sweep.start);
      Line held = Line::load(place);
      for (int i = 0; i < sweep.length; ++i, place += stride) {
        const Line next = Line::load(place + stride);
        const auto combined = [&](Real of_held, Real of_next) ORTHOBATCH_INLINE_LAMBDA {
          Line sum = Line::zero();
          sum.add(next, of_next);
          sum.add(held, of_held);
          return sum;
        };
        const PlaneRotation<Real> rotation = own[i];
        combined(rotation.cosine, rotation.sine).store(place);
        held = combined(-rotation.sine, rotation.cosine);
      }
      held.store(place);
    });
  }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void store(const Team& team, std::int64_t matrix) const {
    const DiagonalRow<Real>* rows = problem.rows[matrix].data;
    over_threads(team, problem.order, [&](int index) {
      const int place =
          rank_among(0, problem.order, index, [&](int other) { return -absolute(rows[other].diagonal); });
      problem.values[matrix](place, 0) = absolute(rows[index].diagonal);
      const Real sign = rows[index].diagonal < 0 ? -1 : 1;
      for (int row = 0; row < vectors.right.rows; ++row)
        vectors.right[matrix](row, place) = work[matrix](row, index);
      for (int row = 0; row < vectors.left.rows; ++row)
        vectors.left[matrix](row, place) = sign * work[matrix](side_rows + row, index);
    });
  }
};

}  // namespace orthobatch::detail
