// One matrix of a host call: cuts its blocks out of the slots, calls its routine, and reports.
#pragma once

#include "orthobatch/core/each_problem.hpp"
#include "orthobatch/solve/checked.hpp"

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

template <class Value>
ORTHOBATCH_INLINE Dense<Value> slot_of(const Slots<Value>& slots, std::int64_t matrix) {
  if (!slots.given) return {};
  return {slots.data.from(matrix)[0], slots.rows, slots.columns, true};
}

template <EachRoutine routine, SupportedScalar Scalar, int Bound = unbounded>
class EachMatrix {
  using enum EachRoutine;
  static constexpr bool second_is_output = routine != FormQ && routine != ApplyQ && routine != Lstsq;

 public:
  ORTHOBATCH_INLINE EachMatrix(const EachArrays<Scalar>& arrays, std::int64_t matrix)
      : arrays_(arrays), matrix_(matrix), a_(slot(arrays.a)) {
    if (!arrays.shapes.wanted()) return;
    const int rows = arrays.shapes[matrix](0, 0);
    const int columns = arrays.shapes[matrix](1, 0);
    fits_ = rows >= 0 && rows <= a_.rows && columns >= 0 && columns <= a_.columns;
    a_ = a_.leading(fits_ ? rows : 0, fits_ ? columns : 0);
  }

  /// Whether its shape fits its slot. If not, A is empty.
  [[nodiscard]] ORTHOBATCH_INLINE bool fits() const { return fits_; }
  [[nodiscard]] ORTHOBATCH_INLINE const Dense<Scalar>& a() const { return a_; }
  [[nodiscard]] ORTHOBATCH_INLINE int rows() const {
    return routine == Svd || routine == Lstsq ? long_side(a_) : a_.rows;
  }
  [[nodiscard]] ORTHOBATCH_INLINE int tasks() const {
    if (routine == Svd || routine == Polar) return jacobi_tasks(a_);
    return routine == ApplyQ  ? arrays_.first.columns
           : routine == Lstsq ? solver_tasks(a_)
                              : reflector_tasks(a_);
  }

  /// With `factored`, the work array starts with the QR factors or the SVD that the routine would find.
  /// Ends with a barrier.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void run(const Team& team, const Work<Scalar>& work, const EachOptions& options,
                             bool factored) const {
    Dense<Scalar> first = slot(arrays_.first);
    Dense<Scalar> second = slot(arrays_.second);
    const Dense<RealOf<Scalar>> values = slot(arrays_.values).leading(a_.order());
    const Dense<int> permutation = slot(arrays_.permutation).leading(a_.columns);
    if (arrays_.shapes.wanted()) cut(first, second);

    RankResult result{Status::InvalidShape, 0};
    if (fits_) result = call(team, first, second, values, permutation, work, options, factored);
    if (result.status != Status::InvalidShape && arrays_.shapes.wanted()) {
      if (routine != ApplyQ) clear_padding(team, slot(arrays_.first), first);
      if (second_is_output) clear_padding(team, slot(arrays_.second), second);
      clear_padding(team, slot(arrays_.values), values);
      clear_padding(team, slot(arrays_.permutation), permutation);
    }
    report(team, result);
  }

  /// An invalid shape also spoils the whole slots. Ends with a barrier.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void report(const Team& team, const RankResult& result) const {
    if (result.status == Status::InvalidShape) {
      fill_with_nan(team, slot(arrays_.first), second_is_output ? slot(arrays_.second) : Dense<Scalar>{},
                    slot(arrays_.values));
      clear_padding(team, slot(arrays_.permutation), {});
    }
    if (thread_index(team) == 0 && arrays_.rank.wanted()) arrays_.rank[matrix_](0, 0) = result.rank;
    if (thread_index(team) == 0 && arrays_.status.wanted()) arrays_.status[matrix_](0, 0) = result.status;
    team.barrier();
  }

 private:
  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE Dense<Value> slot(const Slots<Value>& slots) const {
    return slot_of(slots, matrix_);
  }

  template <LaneTeam Team, class Value>
  static ORTHOBATCH_INLINE void clear_padding(const Team& team, const Dense<Value>& whole,
                                              const Dense<Value>& used) {
    over_groups(team, 0, whole.columns, [&](int column) {
      over_lanes(team, column < used.columns ? used.rows : 0, whole.rows,
                 [&](int row) { whole(row, column) = Value{}; });
    });
  }

  /// Factors are thin.
  ORTHOBATCH_INLINE void cut(Dense<Scalar>& first, Dense<Scalar>& second) const {
    const int m = a_.rows;
    const int n = a_.columns;
    const int k = a_.order();
    if (routine == Lstsq) {
      first = first.leading(n, second.given ? first.columns : m);
      second = second.leading(m, second.columns);
    } else if (routine == Svd || routine == Orthonormalize || routine == Polar) {
      first = first.leading(m, k);
      second = second.leading(k, n);
    } else {
      first = first.leading(m, routine == ApplyQ ? first.columns : k);
      second = second.leading(k);
    }
  }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE RankResult call(const Team& team, const Dense<Scalar>& first, const Dense<Scalar>& second,
                                    [[maybe_unused]] const Dense<RealOf<Scalar>>& values,
                                    [[maybe_unused]] const Dense<int>& permutation, const Work<Scalar>& work,
                                    const EachOptions& options, [[maybe_unused]] bool factored) const {
    if constexpr (routine == Svd) {
      if constexpr (!ComplexScalar<Scalar>) {
        if (options.only_proper) {
          make_proper(team, a_, first, values, second, work);
          return {Status::Ok, 0};
        }
      }
      return {checked_svd<Bound>(team, a_, first, values, second, work, options.svd, arrays_.status.wanted()),
              0};
    } else if constexpr (routine == Qr) {
      return {checked_qr<Bound>(team, a_, second, work, a_.columns), 0};
    } else if constexpr (routine == FormQ) {
      return {checked_form_q<Bound>(team, a_, second, first), 0};
    } else if constexpr (routine == ApplyQ) {
      return {checked_apply_q(team, options.side, options.op, a_, second, first), 0};
    } else if constexpr (routine == Orthonormalize) {
      return {checked_orthonormalize<Bound>(team, a_, first, second, work), 0};
    } else if constexpr (routine == QrPivoted) {
      return checked_qr_pivoted(team, a_, second, permutation, work, options.lstsq.rcond);
    } else if constexpr (routine == Lstsq) {
      return checked_lstsq<Bound>(team, a_, second, first, work, options.lstsq, factored);
    } else {
      return {checked_polar<Bound>(team, a_, first, second, work, options.svd.proper, factored), 0};
    }
  }

  const EachArrays<Scalar>& arrays_;
  std::int64_t matrix_;
  Dense<Scalar> a_;
  bool fits_ = true;
};

}  // namespace orthobatch::detail
