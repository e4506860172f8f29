// Whole calls as chains of kernels, for one part of the batch at a time.
#pragma once

#include "orthobatch/core/qr_problem.hpp"
#include "orthobatch/core/svd_problem.hpp"
#include "orthobatch/plan/qr_routines.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, class Sink>
void emit_qr(Steps<Scalar, Sink>& steps, std::int64_t first, const QrShape& shape,
             const QrArrays<Scalar>& arrays) {
  const int thin = at_most(shape.rows, shape.columns);
  const Operand<const Scalar> input{arrays.input.from(first), shape.rows, shape.columns};
  const Operand<Scalar> output{arrays.output.from(first), shape.rows, shape.output_columns};
  const BatchReference<Scalar> taus = arrays.taus.from(first);
  const BatchReference<Status> status = arrays.status.from(first);
  QrRoutines<Scalar, Sink> routines(steps);
  if (output.rows == 0 || output.columns == 0) {
    if (status.wanted()) steps.run(RemoveScales<Scalar>{.status = status});
  } else if (shape.routine == QrRoutine::Factor) {
    routines.factor(input, output, taus, status);
  } else if (shape.routine == QrRoutine::Form) {
    routines.form({input.some_columns(0, thin), taus}, output);
  } else if (shape.routine == QrRoutine::Apply) {
    routines.apply({input.some_columns(0, thin), taus}, output, arrays.adjoint, arrays.conjugated);
  } else {
    routines.orthonormalize(input, output, {arrays.triangle.from(first), thin, shape.columns}, status);
  }
}

/// The SVD of R, which has A's values and right vectors. `jacobi(shape, arrays, workspace)` enqueues it.
/// The tree's errors are small in each column on its own, so the relative accuracy survives.
template <SupportedScalar Scalar, class Sink, class Jacobi>
void emit_tall_svd(Steps<Scalar, Sink>& steps, std::int64_t first, const SvdShape& shape,
                   const SvdArrays<Scalar>& arrays, const Jacobi& jacobi) {
  using Real = RealOf<Scalar>;
  const int order = shape.columns;
  const Operand<Scalar> left{arrays.left.from(first), shape.rows, shape.left_columns};
  const BatchReference<Status> status = arrays.status.from(first);
  {
    QrTree<Scalar, Sink> tree(steps, {arrays.input.from(first), shape.rows, order},
                              left.some_columns(0, order), Scaling::WholeMatrix, false);
    const SvdShape square = reduced_shape(shape, steps.batch);
    const Operand<Scalar> square_left = steps.take(order, square.left_columns);
    Operand<Real> values = steps.template take<Real>(order, 1);
    if (arrays.values.wanted()) values.data = arrays.values.from(first);
    jacobi(
        square,
        SvdArrays<Scalar>{tree.root().data, square_left.data, values.data, arrays.right.from(first), status},
        nullptr);
    steps.run(RemoveScales<Real>{values, tree.factors(), order, false, status, false});
    if (shape.left_columns > 0) tree.expand(square_left);
  }
  if (shape.left_columns > order) QrRoutines<Scalar, Sink>(steps).complete(left, order);
}

}  // namespace orthobatch::detail
