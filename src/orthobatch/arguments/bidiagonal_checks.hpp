// The run-time checks of `gebrd`, `stedc`, `bdsdc` and `bdsqr`.
#pragma once

#include <string_view>

#include "orthobatch/arguments/array.hpp"
#include "orthobatch/core/bidiagonal_problem.hpp"

namespace orthobatch::detail {

/// What a plan is built for, in the user's terms.
struct BidiagonalRequest {
  BidiagonalRoutine routine;
  std::int64_t batch;
  std::int64_t rows;
  std::int64_t columns;
  bool with_left = false;
  bool with_right = false;
};

/// One that a routine lacks is not given.
struct BidiagonalArguments {
  Array d;
  Array e;
  Array status;
  Array a;
  Array tauq;
  Array taup;
  Array left;    ///< U.
  Array values;  ///< S or W.
  Array right;   ///< Vh or Z.
};

/// The request that the extents make.
BidiagonalRequest infer_request(BidiagonalRoutine routine, const BidiagonalArguments& arguments);

/// Checks the sizes against the limits, and returns them as kernels see them.
BidiagonalShape check_request(std::string_view routine, const BidiagonalRequest& request);

void check_arguments(std::string_view routine, const BidiagonalRequest& request,
                     const BidiagonalArguments& arguments, const Array& workspace);

template <SupportedScalar Scalar>
BidiagonalArrays<Scalar> canonical_arrays(const BidiagonalRequest& request,
                                          const BidiagonalArguments& arguments) {
  using Real = RealOf<Scalar>;
  const bool wide = request.rows < request.columns;
  const auto oriented = [](const Array& array, bool transposes) {
    return transposes ? array.reference<Scalar>().transposed() : array.reference<Scalar>();
  };
  return {oriented(arguments.a, wide),
          {arguments.d.reference<Real>(), arguments.e.reference<Real>(),
           (wide ? arguments.taup : arguments.tauq).reference<Scalar>(),
           (wide ? arguments.tauq : arguments.taup).reference<Scalar>(), wide, !wide},
          arguments.left.reference<Scalar>(),
          arguments.values.reference<Real>(),
          oriented(arguments.right, request.routine != BidiagonalRoutine::Stedc),
          arguments.status.reference<Status>()};
}

}  // namespace orthobatch::detail
