// The SVD of one matrix with any strides, under the terms of householder/dense_qr.hpp.
#pragma once

#include "orthobatch/backend/slice_team.hpp"
#include "orthobatch/core/panel_tuning.hpp"
#include "orthobatch/jacobi/memory_jacobi.hpp"
#include "orthobatch/jacobi/small_jacobi.hpp"

namespace orthobatch::detail {

ORTHOBATCH_INLINE constexpr MemoryLayout dense_layout(int rows, int columns, bool with_right) {
  return memory_layout(ElementSizes{1, 1, 1, 0, 1, 1}, {1, rows, columns, rows, with_right}, 1, dense_block);
}

/// With rows >= columns.
ORTHOBATCH_INLINE constexpr std::size_t jacobi_cells(int rows, int columns, bool with_right) {
  return dense_layout(rows, columns, with_right).bytes;
}

/// For a caller that hides the SVD, and so needs no room for the small ones.
ORTHOBATCH_INLINE constexpr std::size_t inner_jacobi_cells(int rows, int columns) {
  return rows <= most_small_order ? 0 : jacobi_cells(rows, columns, true);
}

template <class Value>
ORTHOBATCH_INLINE BatchReference<Value> as_batch(const Dense<Value>& matrix) {
  return {matrix.data, 0, matrix.row_stride, matrix.column_stride};
}

/// An output may be the input. Without `reported`, an unfinished iterate becomes NaN.
template <int Bound, LaneTeam Team, SupportedScalar Scalar>
ORTHOBATCH_INLINE Status dense_jacobi(const Team& team, const Input<Scalar>& a, const Dense<Scalar>& u,
                                      const Dense<RealOf<Scalar>>& s, const Dense<Scalar>& vh,
                                      const Work<Scalar>& work, const SvdOptions& options = {},
                                      bool reported = true) {
  const bool wide = a.rows < a.columns;
  const Dense<Scalar> left = wide ? vh.transposed() : u;
  const Dense<Scalar> right = wide ? u : vh.transposed();
  const SvdShape shape{1, at_least(a.rows, a.columns), a.order(), left.columns, right.given};
  if (shape.columns == 0) {
    assign(team, left,
           [](int row, int column) { return from_real<NumberOf<Scalar>>(row == column ? 1 : 0); });
    team.barrier();
    return Status::Ok;
  }
  JacobiProblem<Scalar> problem{
      shape,
      {as_batch(wide ? a.transposed() : a), as_batch(left), as_batch(s), as_batch(right)},
      jacobi_settings<RealOf<Scalar>>(shape, options),
      reported};
  constexpr bool always_small = is_tiny<Bound>;
  if constexpr (!always_small) {
    if (shape.rows > most_small_order) {
      using Memory = CellMemory<Scalar>;
      const MemoryLayout layout = dense_layout(shape.rows, shape.columns, shape.with_right);
      reuse_memory();
      const Status status = MemoryJacobi<Scalar, RealOf<Scalar>, dense_block, Team, Memory>(
                                problem, layout, team, Memory{work.data, work.stride}, 0)
                                .run();
      reuse_memory();
      return status;
    }
  }
  // Every thread does it all, which is quicker than sharing it out.
  SmallJacobi<Scalar, always_small ? at_least(Bound, 2) : most_small_order> small(problem);
  team.barrier();
  const Status status = small.run(thread_index(team) == 0);
  team.barrier();
  return status;
}

}  // namespace orthobatch::detail
