#pragma once

#include "orthobatch/backend/async_copy.hpp"
#include "orthobatch/backend/team.hpp"
#include "orthobatch/householder/register_layout.hpp"

namespace orthobatch::detail {

/// Brings a team's reflectors into scratch, with their ones and zeros written out. One chunk arrives while
/// the team applies the one before.
template <SupportedScalar Scalar, QrRung rung, LaneTeam Team>
struct ReflectorStream {
  const Team& team;
  const Pass<Scalar>& pass;
  const PassPart& part;
  const QrLayout& layout;
  Scalar* lines;

  [[nodiscard]] ORTHOBATCH_INLINE int chunk() const { return 1 << layout.chunk_bits; }

  [[nodiscard]] ORTHOBATCH_INLINE Scalar* line(int step, int matrix) const {
    return lines + ((step & (2 * chunk() - 1)) * layout.split.matrices + matrix) * rung.line();
  }

  /// Starts on the chunk that begins with this step. Called by the whole team.
  ORTHOBATCH_INLINE void fetch(int first_step) const {
    // Some threads share each reflector. Neighbouring threads take what lies together in memory.
    const BatchReference<const Scalar>& vectors = pass.vectors.data;
    const bool by_rows = vectors.row_stride <= vectors.column_stride &&
                         (part.matrices == 1 || vectors.row_stride <= vectors.matrix_stride);
    const int threads = thread_count(team);
    const int count = part.matrices << layout.chunk_bits;
    const int wanted = by_rows ? at_most(rung.height(), team.warp_width()) : 1;
    const int sharing = at_most(at_least(threads / count, wanted), threads);
    const int together = threads / sharing;
    const int thread = thread_index(team);
    const int share = by_rows ? thread % sharing : thread / together;
    const int first = by_rows ? thread / sharing : thread % together;
    if (share >= sharing || first >= together) return;
    ORTHOBATCH_KEEP_LOOP
    for (int index = first; index < count; index += together) {
      const int step = first_step + (index & (chunk() - 1));
      if (step < part.steps) fetch_line(step, index >> layout.chunk_bits, share, sharing);
    }
  }

  /// Returns once the chunk that begins with this step has arrived, and starts on the next.
  ORTHOBATCH_INLINE void advance(int first_step) const {
    wait_for_copies();
    team.barrier();
    if (first_step + chunk() < part.steps) fetch(first_step + chunk());
  }

  ORTHOBATCH_INLINE void fetch_line(int step, int matrix, int share, int sharing) const {
    constexpr int band_height = rung.band * rung.lanes;
    const int reflector = reflector_at(pass, part, step);
    const int pivot = part.first_pivot + reflector;
    const MatrixReference<const Scalar> column =
        pass.vectors.tile(part.first_matrix + matrix, part.tile, reflector);
    Scalar* target = line(step, matrix);
    if (share == 0 && pass.shape.action == Action::Reflect) {
      start_copy(&tau_at(pass, part.first_matrix + matrix, part.tile, reflector), target + rung.height());
    }
    int row = at_least(pivot, 0) / band_height * band_height + share;
    ORTHOBATCH_KEEP_LOOP
    for (; row <= pivot && row < part.rows; row += sharing) target[row] = row == pivot ? 1 : 0;
    const Scalar* source = &column(row, 0);
    for (; row < part.rows; row += sharing, source += sharing * column.row_stride)
      start_copy(source, target + row);
    ORTHOBATCH_KEEP_LOOP
    for (; row < round_up(part.rows, band_height); row += sharing) target[row] = 0;
  }
};

}  // namespace orthobatch::detail
