// One matrix of a host call, through the routine that users' kernels call.
#pragma once

#include "orthobatch/solve/checked.hpp"
#include "orthobatch/solve/each_blocks.hpp"

namespace orthobatch::detail {

ORTHOBATCH_INLINE constexpr std::size_t each_cells(const EachShape& shape) {
  const int rows = shape.rows;
  const int columns = shape.columns;
  switch (shape.routine) {
    case EachRoutine::Svd:
      return svd_cells(rows, columns, true, true);
    case EachRoutine::Qr:
      return columns;
    case EachRoutine::Orthonormalize:
      return orthonormalize_cells(rows, columns);
    case EachRoutine::QrPivoted:
      return pivoted_cells(columns);
    case EachRoutine::Lstsq:
      return least_squares_cells(rows, columns, shape.vectors);
    case EachRoutine::Polar:
      return polar_cells(rows, columns);
    default:
      return 0;
  }
}

template <EachRoutine routine, SupportedScalar Scalar, int Bound = unbounded>
class EachMatrix {
  using enum EachRoutine;

 public:
  ORTHOBATCH_INLINE EachMatrix(const EachArrays<Scalar>& arrays, std::int64_t matrix)
      : own_(routine, arrays, matrix) {}

  [[nodiscard]] ORTHOBATCH_INLINE const Dense<Scalar>& a() const { return own_.a; }
  [[nodiscard]] ORTHOBATCH_INLINE int rows() const {
    return routine == Svd || routine == Lstsq ? long_side(a()) : a().rows;
  }
  [[nodiscard]] ORTHOBATCH_INLINE int tasks() const {
    if (routine == Svd || routine == Polar) return jacobi_tasks(a());
    return routine == ApplyQ  ? own_.arrays.first.columns
           : routine == Lstsq ? solver_tasks(a())
                              : reflector_tasks(a());
  }

  /// With `factored`, the work array starts with the QR factors or the SVD that the routine would find.
  /// Ends with a barrier.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void run(const Team& team, const Work<Scalar>& work, const EachOptions& options,
                             bool factored) const {
    const EachArrays<Scalar>& arrays = own_.arrays;
    const Dense<Scalar> first = own_.first();
    const Dense<Scalar> second = own_.second();
    const Dense<RealOf<Scalar>> values = own_.slot(arrays.values).leading(a().order());
    const Dense<int> permutation = own_.slot(arrays.permutation).leading(a().columns);

    RankResult result{Status::InvalidShape, 0};
    if (own_.fits) result = call(team, first, second, values, permutation, work, options, factored);
    if (result.status != Status::InvalidShape && arrays.shapes.wanted()) {
      if (routine != ApplyQ) clear_padding(team, own_.slot(arrays.first), first);
      if (own_.writes_second()) clear_padding(team, own_.slot(arrays.second), second);
      clear_padding(team, own_.slot(arrays.values), values);
      clear_padding(team, own_.slot(arrays.permutation), permutation);
    }
    own_.report(team, result);
  }

 private:
  template <LaneTeam Team>
  ORTHOBATCH_INLINE RankResult call(const Team& team, const Dense<Scalar>& first, const Dense<Scalar>& second,
                                    [[maybe_unused]] const Dense<RealOf<Scalar>>& values,
                                    [[maybe_unused]] const Dense<int>& permutation, const Work<Scalar>& work,
                                    const EachOptions& options, [[maybe_unused]] bool factored) const {
    if constexpr (routine == Svd) {
      if constexpr (!ComplexScalar<Scalar>) {
        if (options.only_proper) {
          make_proper(team, a(), first, values, second, work);
          return {Status::Ok, 0};
        }
      }
      return {checked_svd<Bound>(team, a(), first, values, second, work, options.svd,
                                 own_.arrays.status.wanted()),
              0};
    } else if constexpr (routine == Qr) {
      return {checked_qr<Bound>(team, a(), second, work, a().columns), 0};
    } else if constexpr (routine == FormQ) {
      return {checked_form_q<Bound>(team, a(), second, first), 0};
    } else if constexpr (routine == ApplyQ) {
      return {checked_apply_q(team, options.side, options.op, a(), second, first), 0};
    } else if constexpr (routine == Orthonormalize) {
      return {checked_orthonormalize<Bound>(team, a(), first, second, work), 0};
    } else if constexpr (routine == QrPivoted) {
      return checked_qr_pivoted(team, a(), second, permutation, work, options.lstsq.rcond);
    } else if constexpr (routine == Lstsq) {
      return checked_lstsq<Bound>(team, a(), second, first, work, options.lstsq, factored);
    } else {
      return {checked_polar<Bound>(team, a(), first, second, work, options.svd.proper, factored), 0};
    }
  }

  EachBlocks<Scalar> own_;
};

}  // namespace orthobatch::detail
