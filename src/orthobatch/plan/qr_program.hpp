// Whole calls as chains of kernels, for one part of the batch at a time.
#pragma once

#include "orthobatch/core/qr_problem.hpp"
#include "orthobatch/core/svd_problem.hpp"
#include "orthobatch/plan/qr_routines.hpp"
#include "orthobatch/plan/staging.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, class Sink>
void emit_qr(Steps<Scalar, Sink>& steps, std::int64_t first, const QrShape& shape,
             const QrArrays<Scalar>& arrays) {
  using enum QrRoutine;
  if (shape.rows == 0 || shape.output_columns == 0) {
    if (arrays.status.wanted()) steps.run(RemoveScales<Scalar>{.status = arrays.status.from(first)});
    return;
  }
  const int thin = at_most(shape.rows, shape.columns);
  const bool reflects = shape.routine == Form || shape.routine == Apply;
  const Operand<const Scalar> inputs{arrays.input.from(first), shape.rows, reflects ? thin : shape.columns};
  const Operand<Scalar> outputs{arrays.output.from(first), shape.rows, shape.output_columns};
  const Operand<Scalar> triangles{arrays.triangle.from(first), shape.routine == Orthonormalize ? thin : 0,
                                  shape.columns};
  const auto emit = [&](std::int64_t part, Staging<Scalar, Sink>& staging) {
    const Operand<const Scalar> input = inputs.from(part);
    const Operand<Scalar> output = staging.room_for(outputs.from(part));
    const BatchReference<Scalar> taus = arrays.taus.from(first + part);
    const BatchReference<Status> status = arrays.status.from(first + part);
    QrRoutines<Scalar, Sink> routines(steps);
    if (shape.routine == Factor) {
      routines.factor(staging.load_into(input, output), output, taus, status);
    } else if (shape.routine == Form) {
      routines.form({staging.load(input), taus}, output);
    } else if (shape.routine == Apply) {
      staging.load_into(outputs.from(part), output);
      routines.apply({staging.load(input), taus}, output, arrays.adjoint, arrays.conjugated);
    } else {
      const Operand<Scalar> triangle = staging.room_for(triangles.from(part));
      routines.orthonormalize(staging.load(input), output, triangle, status);
      staging.store(triangle, triangles.from(part));
    }
    staging.store(output, outputs.from(part));
  };
  with_staging(steps, shape.interleaved,
               {shape.routine == Factor ? Operand<const Scalar>{} : inputs, outputs, triangles}, emit);
}

/// The SVD of R, which has A's values and right vectors. `jacobi(shape, arrays, workspace)` enqueues it.
/// The tree's errors are small in each column on its own, so the relative accuracy survives.
template <SupportedScalar Scalar, class Sink, class Jacobi>
void emit_tall_svd(Steps<Scalar, Sink>& steps, std::int64_t first, const SvdShape& shape,
                   const SvdArrays<Scalar>& arrays, const Jacobi& jacobi) {
  using Real = RealOf<Scalar>;
  const int order = shape.columns;
  const Operand<const Scalar> inputs{arrays.input.from(first), shape.rows, order};
  const Operand<Scalar> lefts{arrays.left.from(first), shape.rows, shape.left_columns};
  const Operand<Scalar> thins = lefts.some_columns(0, order);
  const bool with_left = shape.left_columns > 0;
  const auto emit = [&](std::int64_t part, Staging<Scalar, Sink>& staging) {
    const BatchReference<Status> status = arrays.status.from(first + part);
    const Operand<Scalar> thin = staging.room_for(thins.from(part));
    QrTree<Scalar, Sink> tree(steps, staging.load_into(inputs.from(part), thin), thin, Scaling::WholeMatrix,
                              false);
    const SvdShape square = reduced_shape(shape, steps.batch, first + part);
    const Operand<Scalar> square_left = steps.take(order, square.left_columns);
    Operand<Real> values = steps.template take<Real>(order, 1);
    if (arrays.values.wanted()) values.data = arrays.values.from(first + part);
    jacobi(square,
           SvdArrays<Scalar>{tree.root().data, square_left.data, values.data, arrays.right.from(first + part),
                             status},
           nullptr);
    steps.run(RemoveScales<Real>{values, tree.factors(), order, false, status, false});
    if (!with_left) return;
    tree.expand(square_left);
    staging.store(thin, thins.from(part));
  };
  // For the values alone, the input is read only once.
  with_staging(steps, shape.interleaved && with_left,
               {steps.interleaved(thins) ? Operand<const Scalar>(thins) : inputs}, emit);
  if (shape.left_columns > order) QrRoutines<Scalar, Sink>(steps).complete(lefts, order);
}

}  // namespace orthobatch::detail
