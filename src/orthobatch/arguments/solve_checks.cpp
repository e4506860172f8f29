#include "orthobatch/arguments/solve_checks.hpp"

#include <algorithm>
#include <cmath>

#include "orthobatch/arguments/checks.hpp"

namespace orthobatch::detail {
namespace {

/// B or X, which may drop its last index to be one vector.
void require_vectors(std::string_view routine, const Array& array, std::string_view length,
                     const Array::Extents& expected) {
  const bool is_vector = array.first_axis + array.rank == 2;
  if (is_vector && expected[2] != 1) {
    refuse(routine, std::string(array.name) + " is one vector, but the right-hand sides are " +
                        std::to_string(expected[2]));
  }
  require_extents(routine, array, std::string(length) + (is_vector ? "" : ", right-hand sides"), expected);
}

}  // namespace

EachShape check_request(std::string_view routine, const SolveRequest& request, ScalarKind scalar) {
  const auto& [kind, batch, rows, columns, options, cap, vectors] = request;
  require_sizes(routine, batch, rows, columns);
  require_count(routine, "the number of right-hand sides", vectors.value_or(0), max_long_side);
  const LstsqOptions& lstsq = options.lstsq;
  require_option(routine, !std::isnan(lstsq.rcond), "rcond", lstsq.rcond, "a number");
  require_option(routine, lstsq.damping >= 0 && std::isfinite(lstsq.damping), "options.damping",
                 lstsq.damping, "finite and at least 0");
  if (kind == EachRoutine::Polar && rows < columns)
    refuse(routine, "A is " + std::to_string(rows) + " x " + std::to_string(columns) + ", but needs m >= n");
  require_proper(routine, options.svd.proper, scalar, rows, columns);
  return {kind,
          batch,
          static_cast<int>(rows),
          static_cast<int>(columns),
          static_cast<int>(vectors.value_or(rows)),
          vectors.has_value()};
}

void check_arguments(std::string_view routine, const SolveRequest& request, const EachArguments& arguments,
                     const Array& workspace) {
  const auto& [a, shapes, first, second, status, rank, permutation, values] = arguments;
  const auto& [kind, batch, rows, columns, options, cap, vectors] = request;
  require_input(routine, a, {batch, rows, columns});
  require_extents(routine, status, "", {batch, 1, 1});
  require_extents(routine, rank, "", {batch, 1, 1});
  if (kind == EachRoutine::QrPivoted) {
    require_extents(routine, second, "min(m, n)", {batch, std::min(rows, columns), 1});
    require_extents(routine, permutation, "n", {batch, columns, 1});
    require_disjoint(routine, {}, {&a, &second, &permutation, &rank, &status, &workspace});
  } else if (kind == EachRoutine::Polar) {
    require_extents(routine, first, "m, n", {batch, rows, columns});
    require_extents(routine, second, "n, n", {batch, columns, columns});
    require_disjoint(routine, a, {&first, &second, &status, &workspace});
  } else {
    if (vectors) {
      require_vectors(routine, second, "m", {batch, rows, *vectors});
      require_vectors(routine, first, "n", {batch, columns, *vectors});
    } else {
      require_extents(routine, first, "n, m", {batch, columns, rows});
    }
    for (const Array* input : {&a, &second})
      require_disjoint(routine, *input, {&first, &rank, &status, &workspace});
  }
}

void check_shapes(std::string_view routine, EachRoutine kind, const EachArguments& arguments,
                  const Array& workspace) {
  using enum EachRoutine;
  const auto& [a, shapes, first, second, status, rank, permutation, values] = arguments;
  require_extents(routine, shapes, "2", {a.extents[0], 2, 1});
  for (const Array* output : {&first, &status, &rank, &permutation, &values, &workspace})
    require_disjoint(routine, shapes, {output});
  if (kind == Qr || kind == QrPivoted) require_disjoint(routine, shapes, {&a});
  if (kind != FormQ && kind != ApplyQ && kind != Lstsq) require_disjoint(routine, shapes, {&second});
}

}  // namespace orthobatch::detail
