#pragma once

#include "orthobatch/backend/async_copy.hpp"
#include "orthobatch/core/seat.hpp"
#include "orthobatch/householder/register_columns.hpp"

namespace orthobatch::detail {

/// Brings a matrix's reflectors into scratch, with their ones and zeros written out. Its groups take them in
/// turn, and one chunk arrives while the one before is applied.
template <SupportedScalar Scalar, QrRung rung, LaneTeam Team>
struct ReflectorStream {
  using Number = NumberOf<Scalar>;
  using Line = ReflectorLine<Scalar, rung>;
  static constexpr int lanes = rung.lanes;
  static constexpr int rows = rung.rows;
  static constexpr int stride = rung.line(sizeof(Scalar));

  Seat<Team> seat;
  const Pass<Scalar>& pass;
  PassPart part;
  const QrLayout& layout;
  Scalar* lines;
  /// This group's next steps to fetch and to complete. A place without a matrix has none.
  int fetched;
  int completed;

  [[nodiscard]] ORTHOBATCH_INLINE int chunk() const { return 1 << layout.chunk_bits; }

  [[nodiscard]] ORTHOBATCH_INLINE Line line(int step) const {
    return {lines + ((step & (2 * chunk() - 1)) * layout.split.matrices + seat.matrix) * stride};
  }

  /// Starts on the steps before `end`.
  ORTHOBATCH_INLINE void fetch(int end) {
    const std::int64_t matrix = part.first_matrix + seat.matrix;
    const int lane = seat.team.lane();
    ORTHOBATCH_KEEP_LOOP
    for (; fetched < at_most(end, part.steps); fetched += seat.groups) {
      const int reflector = reflector_at(pass, part, fetched);
      const Line target = line(fetched);
      if (lane == 0 && pass.shape.action == Action::Reflect)
        start_copy(&tau_at(pass, matrix, part.tile, reflector), target.last());
      const MatrixReference<const Scalar> column = pass.vectors.tile(matrix, part.tile, reflector);
      const int first = at_least(part.first_pivot + reflector + 1, 0);
      const auto count = static_cast<unsigned>(at_least(part.rows - first, 0));
      const Scalar* source = &column(lane, 0);
      with_entry_step<lanes>(column.row_stride, [&](std::int64_t step) ORTHOBATCH_INLINE_LAMBDA {
        ORTHOBATCH_UNROLL
        for (int i = 0; i < rows; ++i, source += step) {
          start_copy(source, target.entry(lane, i), static_cast<unsigned>(i * lanes + lane - first) < count);
        }
      });
    }
  }

  /// Returns once the steps before `end` have arrived, and all of the matrix's threads are done with the
  /// chunk before them. Collective.
  ORTHOBATCH_INLINE void wait(int end) {
    wait_for_copies();
    ORTHOBATCH_KEEP_LOOP
    for (; completed < end; completed += seat.groups) {
      const Line own = line(completed);
      const int pivot = part.first_pivot + reflector_at(pass, part, completed);
      if (pivot >= 0 && pivot < part.rows && pivot % lanes == seat.team.lane())
        own.set_row(pivot, from_real<Number>(1));
      if (seat.team.lane() == 0)
        own.set_coefficient(coefficient_of(own.coefficient(), !pass.given_taus.wanted(), pass.adjoint));
    }
    seat.sync_matrix();
  }
};

}  // namespace orthobatch::detail
