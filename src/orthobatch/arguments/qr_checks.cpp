#include "orthobatch/arguments/qr_checks.hpp"

#include <algorithm>

#include "orthobatch/arguments/checks.hpp"

namespace orthobatch::detail {
namespace {

/// Whether the elements that two arrays share by index are the same in memory.
bool start_together(const Array& first, const Array& second) {
  for (int axis = 0; axis < 3; ++axis) {
    if (std::min(first.extents[axis], second.extents[axis]) > 1 &&
        first.strides[axis] != second.strides[axis])
      return false;
  }
  return first.data == second.data;
}

}  // namespace

void require_in_place_or_apart(std::string_view routine, const Array& input, const Array& q) {
  require_disjoint(routine, start_together(input, q) ? Array{} : input, {&q});
}

QrRequest infer_request(QrRoutine routine, const QrArguments& arguments, Side side, Op op) {
  const auto [batch, rows, columns] = arguments.input.extents;
  return {routine,
          batch,
          rows,
          columns,
          arguments.output.extents[vectors_are_rows(side, arguments.output) ? 1 : 2],
          side,
          op};
}

QrShape check_request(std::string_view routine, const QrRequest& request, bool interleaved) {
  const auto& [kind, batch, rows, columns, count, side, op] = request;
  require_sizes(routine, batch, rows, columns);
  const std::int64_t thin = std::min(rows, columns);
  if (kind == QrRoutine::Form && (count < thin || count > rows)) {
    refuse(routine, "Q has " + std::to_string(count) + " columns, but needs from min(m, n) = " +
                        std::to_string(thin) + " to m = " + std::to_string(rows));
  }
  require_count(routine, "the number of vectors in C", count, max_long_side);
  require_option(routine, side == Side::Left || side == Side::Right, "side", static_cast<int>(side),
                 "Left or Right");
  require_option(routine, op == Op::None || op == Op::Adjoint, "op", static_cast<int>(op), "None or Adjoint");
  const std::int64_t written = kind == QrRoutine::Factor           ? columns
                               : kind == QrRoutine::Orthonormalize ? thin
                                                                   : count;
  return {kind,       batch, static_cast<int>(rows), static_cast<int>(columns), static_cast<int>(written),
          interleaved};
}

void check_arguments(std::string_view routine, const QrRequest& request, const QrArguments& arguments,
                     const Array& workspace) {
  const auto& [input, output, tau, r, status] = arguments;
  const auto& [kind, batch, rows, columns, count, side, op] = request;
  const std::int64_t thin = std::min(rows, columns);
  require_input(routine, input, {batch, rows, columns});
  require_extents(routine, tau, "min(m, n)", {batch, thin, 1});
  require_extents(routine, r, "min(m, n), n", {batch, thin, columns});
  require_extents(routine, status, "", {batch, 1, 1});
  if (kind == QrRoutine::Factor) {
    require_disjoint(routine, {}, {&input, &tau, &status, &workspace});
  } else if (kind == QrRoutine::Orthonormalize) {
    require_extents(routine, output, "m, min(m, n)", {batch, rows, thin});
    require_in_place_or_apart(routine, input, output);
    require_disjoint(routine, input, {&r, &status, &workspace});
    require_disjoint(routine, output, {&r, &status, &workspace});
  } else {
    if (vectors_are_rows(side, output)) {
      require_extents(routine, output, "vectors, m", {batch, count, rows});
    } else if (output.first_axis + output.rank == 3) {
      require_extents(routine, output, kind == QrRoutine::Form ? "m, columns" : "m, vectors",
                      {batch, rows, count});
    } else if (count == 1) {
      require_extents(routine, output, "m", {batch, rows, 1});
    } else {
      refuse(routine, "C is one vector, but the plan is for " + std::to_string(count));
    }
    if (kind == QrRoutine::Form) {
      require_in_place_or_apart(routine, input, output);
    } else {
      require_disjoint(routine, input, {&output});
    }
    require_disjoint(routine, input, {&workspace});
    require_disjoint(routine, tau, {&output, &workspace});
  }
}

EachShape each_shape(const QrShape& shape) {
  constexpr std::array routines{EachRoutine::Qr, EachRoutine::FormQ, EachRoutine::ApplyQ,
                                EachRoutine::Orthonormalize};
  return {.routine = routines.at(static_cast<std::size_t>(shape.routine)),
          .batch = shape.batch,
          .rows = shape.rows,
          .columns = shape.columns,
          .vectors = shape.output_columns,
          .binned = true};
}

EachArguments each_arguments(const QrRequest& request, const QrArguments& arguments, const Array& shapes) {
  Array first = arguments.output;
  if (vectors_are_rows(request.side, first)) {
    std::swap(first.extents[1], first.extents[2]);
    std::swap(first.strides[1], first.strides[2]);
  }
  return {arguments.input, shapes, first,
          request.routine == QrRoutine::Orthonormalize ? arguments.r : arguments.tau, arguments.status};
}

}  // namespace orthobatch::detail
