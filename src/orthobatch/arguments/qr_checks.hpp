// The run-time checks of a call of the QR family.
#pragma once

#include <string_view>

#include "orthobatch/arguments/solve_checks.hpp"
#include "orthobatch/core/qr_problem.hpp"

namespace orthobatch::detail {

/// What a plan is built for, in the user's terms.
struct QrRequest {
  QrRoutine routine;
  std::int64_t batch;
  std::int64_t rows;  ///< Of A or QR.
  std::int64_t columns;
  std::int64_t count = 0;  ///< The columns of Q to form, or the vectors in C.
  Side side = Side::Left;
  Op op = Op::None;
};

struct QrArguments {
  Array input;   ///< A or QR.
  Array output;  ///< Q or C. `qr` has none.
  Array tau;
  Array r;
  Array status;
};

/// Q may be the input or, where one has more columns, share its leading ones.
void require_in_place_or_apart(std::string_view routine, const Array& input, const Array& q);

/// The request that the extents make.
QrRequest infer_request(QrRoutine routine, const QrArguments& arguments, Side side, Op op);

/// Checks the sizes against the rules and the limits, and returns them as kernels see them.
QrShape check_request(std::string_view routine, const QrRequest& request, bool interleaved = true);

void check_arguments(std::string_view routine, const QrRequest& request, const QrArguments& arguments,
                     const Array& workspace);

/// The same call for the kernel that takes each matrix on its own.
EachShape each_shape(const QrShape& shape);
EachArguments each_arguments(const QrRequest& request, const QrArguments& arguments, const Array& shapes);

/// Whether C's rows are its vectors. A C that is one vector has only one index, from either side.
inline bool vectors_are_rows(Side side, const Array& c) {
  return side == Side::Right && c.first_axis + c.rank == 3;
}

template <SupportedScalar Scalar>
QrArrays<Scalar> canonical_arrays(const QrRequest& request, const QrArguments& arguments) {
  const BatchReference<Scalar> output =
      (request.routine == QrRoutine::Factor ? arguments.input : arguments.output).reference<Scalar>();
  QrArrays<Scalar> arrays{
      .input = arguments.input.reference<const Scalar>(),
      .output = vectors_are_rows(request.side, arguments.output) ? output.transposed() : output,
      .taus = arguments.tau.reference<Scalar>(),
      .triangle = arguments.r.reference<Scalar>(),
      .status = arguments.status.reference<Status>()};
  arrays.multiply_from(request.side, request.op);
  return arrays;
}

}  // namespace orthobatch::detail
