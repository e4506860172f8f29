// Whole calls of the bidiagonal path as chains of kernels, for one part of the batch at a time.
#pragma once

#include <optional>

#include "orthobatch/plan/bidiagonal_schedule.hpp"
#include "orthobatch/plan/reduction_program.hpp"
#include "orthobatch/plan/spectrum_program.hpp"

namespace orthobatch::detail {

/// The left vectors can't be had without the right ones.
inline int sides_for(bool with_left, bool with_right) { return with_left ? 2 : with_right ? 1 : 0; }

template <SupportedScalar Scalar, class Sink>
void emit_gebrd(Steps<Scalar, Sink>& steps, const BidiagonalTuning& tuning, const Operand<Scalar>& matrix,
                const Bidiagonalisation<Scalar>& results, BatchReference<Status> status) {
  using Real = RealOf<Scalar>;
  Reduction<Scalar, Sink> reduction(steps, tuning, matrix);
  const BatchReference<const Real> factors = QrRoutines<Scalar, Sink>(steps).scale(
      reduction.matrix(), reduction.matrix(), Scaling::WholeMatrix, reduction_target);
  reduction.reduce(results);
  steps.template copy<Scalar, Scalar>(reduction.matrix(), matrix);
  for (const int offset : {0, 1}) {
    const Operand<Real> diagonal{offset == 0 ? results.diagonal : results.off_diagonal,
                                 matrix.columns - offset, 1};
    if (diagonal.rows == 0) return;
    steps.run(RemoveScales<Real>{diagonal, factors, matrix.columns, false, status, offset == 0});
    steps.template copy<Scalar, Real>(diagonal,
                                      {matrix.data.from(0, 0, offset).diagonal(), diagonal.rows, 1});
  }
}

template <SupportedScalar Scalar, class Sink>
void emit_bidiagonal(Steps<Scalar, Sink>& steps, std::int64_t first, const BidiagonalTuning& tuning,
                     const BidiagonalShape& shape, const BidiagonalArrays<Scalar>& arrays) {
  const int order = shape.columns;
  const BatchReference<Status> status = arrays.status.from(first);
  Bidiagonalisation<Scalar> reduced = arrays.reduced;
  for (auto* part : {&reduced.diagonal, &reduced.off_diagonal}) *part = part->from(first);
  for (auto* part : {&reduced.left_taus, &reduced.right_taus}) *part = part->from(first);
  if (order == 0) {
    if (status.wanted()) steps.run(RemoveScales<Scalar>{.status = status});
  } else if (shape.routine == BidiagonalRoutine::Gebrd) {
    emit_gebrd<Scalar>(steps, tuning, {arrays.matrix.from(first), shape.rows, order}, reduced, status);
  } else if constexpr (!ComplexScalar<Scalar>) {
    const auto solve = [&]<Form form>() {
      return SpectrumSolver<form, Scalar, Sink>(steps, tuning, order,
                                                sides_for(shape.with_left, shape.with_right))
          .solve(reduced, shape.routine == BidiagonalRoutine::Bdsqr, arrays.values.from(first), status);
    };
    const SingularVectors<Scalar> vectors = shape.routine == BidiagonalRoutine::Stedc
                                                ? solve.template operator()<Form::Tridiagonal>()
                                                : solve.template operator()<Form::Bidiagonal>();
    if (shape.with_left)
      steps.template copy<Scalar, Scalar>(vectors.left, {arrays.left.from(first), order, order});
    if (shape.with_right)
      steps.template copy<Scalar, Scalar>(vectors.right, {arrays.right.from(first), order, order});
  }
}

/// The SVD of a copy in the workspace, by way of QR if it is tall. `jacobi(shape, arrays, workspace)`
/// enqueues that method's kernels on R.
template <SupportedScalar Scalar, class Sink, class Jacobi>
class LargeSvdProgram {
  using Real = RealOf<Scalar>;
  using Matrices = Operand<Scalar>;
  using Scope = typename Steps<Scalar, Sink>::Scope;

 public:
  LargeSvdProgram(Steps<Scalar, Sink>& steps, std::int64_t first, const LargeSvd& recipe,
                  const SvdShape& shape, const SvdArrays<Scalar>& arrays, const Jacobi& jacobi)
      : steps_(steps),
        first_(first),
        recipe_(recipe),
        shape_(shape),
        jacobi_(jacobi),
        order_(shape.columns),
        input_(arrays.input.from(first), shape.rows, order_),
        left_(arrays.left.from(first), shape.rows, shape.left_columns),
        values_(
            arrays.values.wanted() ? arrays.values.from(first) : steps.template take<Real>(order_, 1).data,
            order_, 1),
        right_(arrays.right.from(first), order_, shape.with_right ? order_ : 0),
        status_(arrays.status.from(first)) {}

  void run() {
    const Matrices thin = left_.some_columns(0, at_most(left_.columns, order_));
    const BatchReference<Scalar> taus = steps_.take(order_, 1).data;
    std::optional<Reduction<Scalar, Sink>> reduction;
    if (!recipe_.qr_first) reduction.emplace(steps_, recipe_.tuning, input_);
    const Matrices copy = reduction ? reduction->matrix() : steps_.take(input_.rows, order_);
    if (!reduction) steps_.copy(input_, copy);
    QrRoutines<Scalar, Sink> routines(steps_);
    const BatchReference<const Real> factors =
        routines.scale(copy, copy, Scaling::WholeMatrix, reduction_target);
    if (reduction) {
      bidiagonalise(*reduction, taus, thin);
    } else {
      routines.factor(copy, copy, taus, {});
      const Matrices square = steps_.take(order_, thin.columns);
      solve_triangle(copy.block(0, 0, order_, order_), square);
      // Two halves keep a tall matrix's workspace within twice its size.
      build<Scalar>(square, thin, 2, [&](const Matrices& part) {
        routines.apply({copy, taus}, part, false, false);
      });
    }
    steps_.run(RemoveScales<Real>{values_, factors, order_, false, status_, false});
    if (left_.columns > order_)
      routines.form({copy, taus}, left_.some_columns(order_, left_.columns - order_), order_);
  }

 private:
  /// Writes `seed` over zeros and has `reflect` work on it. That is fastest on column-major matrices, so
  /// other outputs are built in the workspace, in `parts`.
  template <class Value, class Reflect>
  void build(const Operand<const Value>& seed, const Matrices& output, int parts, const Reflect& reflect) {
    const bool direct = output.data.row_stride == 1;
    const int width = divide_up(output.columns, direct ? 1 : parts);
    for (int first = 0; first < output.columns; first += width) {
      const Scope scope(steps_);
      const Matrices target = output.some_columns(first, at_most(width, output.columns - first));
      const Matrices built = direct ? target : steps_.take(target.rows, target.columns);
      steps_.copy(seed.some_columns(first, target.columns), built);
      reflect(built);
      if (!direct) steps_.template copy<Scalar, Scalar>(built, target);
    }
  }

  void solve_triangle(const Matrices& packed, const Matrices& left) {
    const Scope scope(steps_);
    if (recipe_.method == SvdMethod::Jacobi) {
      const Matrices triangle = steps_.take(order_, order_);
      steps_.run(CopyTriangle<Scalar>{packed.data, triangle, false});
      jacobi_(reduced_shape(shape_, steps_.batch, first_),
              SvdArrays<Scalar>{triangle.data, left.data, values_.data, right_.data, status_},
              steps_.take_bytes(recipe_.jacobi_bytes * steps_.batch));
    } else {
      Reduction<Scalar, Sink> triangle(steps_, recipe_.tuning, packed);
      steps_.run(CopyTriangle<Scalar>{packed.data, triangle.matrix(), false});
      bidiagonalise(triangle, steps_.take(order_, 1).data, left);
    }
  }

  void bidiagonalise(Reduction<Scalar, Sink>& reduction, BatchReference<Scalar> left_taus,
                     const Matrices& left) {
    const Scope scope(steps_);
    const auto reals = [&] { return steps_.template take<Real>(order_, 1).data; };
    const Bidiagonalisation<Scalar> reduced{reals(), reals(), left_taus, steps_.take(order_, 1).data};
    reduction.reduce(reduced);
    const SingularVectors<Real> vectors =
        SpectrumSolver<Form::Bidiagonal, Scalar, Sink>(steps_, recipe_.tuning, order_,
                                                       sides_for(left.columns > 0, shape_.with_right))
            .solve(reduced, recipe_.method == SvdMethod::BidiagonalQr, values_.data, status_);
    build<Real>(vectors.left, left, 1, [&](const Matrices& part) { reduction.apply_left(part); });
    build<Real>(vectors.right, right_, 1, [&](const Matrices& part) { reduction.apply_right(part); });
  }

  Steps<Scalar, Sink>& steps_;
  std::int64_t first_;
  const LargeSvd& recipe_;
  const SvdShape& shape_;
  const Jacobi& jacobi_;
  int order_;
  Operand<const Scalar> input_;
  Matrices left_;
  Operand<Real> values_;
  Matrices right_;
  BatchReference<Status> status_;
};

}  // namespace orthobatch::detail
