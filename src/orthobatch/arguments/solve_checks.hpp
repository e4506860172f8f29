// The run-time checks of `qr_pivoted`, `lstsq`, `pinv` and `polar`, and of `varying`.
#pragma once

#include <optional>
#include <string_view>

#include "orthobatch/arguments/array.hpp"
#include "orthobatch/core/each_problem.hpp"

namespace orthobatch::detail {

/// What a plan is built for, in the user's terms. Without `vectors`, `Lstsq` is the pseudo-inverse.
struct SolveRequest {
  EachRoutine routine;
  std::int64_t batch;
  std::int64_t rows;
  std::int64_t columns;
  EachOptions options;
  std::size_t max_workspace_bytes;
  std::optional<std::int64_t> vectors;
};

/// In the roles that `EachRoutine` gives them. One that a routine lacks is not given.
struct EachArguments {
  Array a;
  Array shapes;
  Array first;
  Array second;
  Array status;
  Array rank;
  Array permutation;
  Array values;
};

/// Checks the sizes against the rules and the limits, and the options against their ranges.
EachShape check_request(std::string_view routine, const SolveRequest& request, ScalarKind scalar);

void check_arguments(std::string_view routine, const SolveRequest& request, const EachArguments& arguments,
                     const Array& workspace);

/// `shapes` must have two entries for each matrix, and lie apart from all that is written.
void check_shapes(std::string_view routine, EachRoutine kind, const EachArguments& arguments,
                  const Array& workspace);

template <class Value>
Slots<Value> slots_of(const Array& array) {
  return {array.reference<Value>(), static_cast<int>(array.extents[1]), static_cast<int>(array.extents[2]),
          array.given};
}

template <SupportedScalar Scalar>
EachArrays<Scalar> canonical_arrays(const EachArguments& arguments) {
  return {slots_of<Scalar>(arguments.a),        slots_of<Scalar>(arguments.first),
          slots_of<Scalar>(arguments.second),   slots_of<RealOf<Scalar>>(arguments.values),
          slots_of<int>(arguments.permutation), arguments.shapes.reference<const int>(),
          arguments.rank.reference<int>(),      arguments.status.reference<Status>()};
}

}  // namespace orthobatch::detail
