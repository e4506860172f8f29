#include "orthobatch/arguments/bidiagonal_checks.hpp"

#include <algorithm>

#include "orthobatch/arguments/checks.hpp"

namespace orthobatch::detail {

BidiagonalRequest infer_request(BidiagonalRoutine routine, const BidiagonalArguments& arguments) {
  const Array::Extents& d = arguments.d.extents;
  const auto [batch, rows, columns] =
      routine == BidiagonalRoutine::Gebrd ? arguments.a.extents : Array::Extents{d[0], d[1], d[1]};
  return {routine, batch, rows, columns, arguments.left.given, arguments.right.given};
}

BidiagonalShape check_request(std::string_view routine, const BidiagonalRequest& request) {
  const auto& [kind, batch, rows, columns, with_left, with_right] = request;
  if (kind != BidiagonalRoutine::Gebrd) require_count(routine, "n", rows, max_short_side);
  require_sizes(routine, batch, rows, columns);
  require_count(routine, "max(m, n)", std::max(rows, columns), max_reduced_side);
  return {kind,
          batch,
          static_cast<int>(std::max(rows, columns)),
          static_cast<int>(std::min(rows, columns)),
          with_left,
          with_right};
}

void check_arguments(std::string_view routine, const BidiagonalRequest& request,
                     const BidiagonalArguments& arguments, const Array& workspace) {
  const auto& [d, e, status, a, tauq, taup, left, values, right] = arguments;
  const auto& [kind, batch, rows, columns, with_left, with_right] = request;
  const std::int64_t order = std::min(rows, columns);
  const std::int64_t couplings = std::max<std::int64_t>(order - 1, 0);
  if (kind == BidiagonalRoutine::Gebrd) {
    require_input(routine, a, {batch, rows, columns});
    for (const Array* vector : {&d, &tauq, &taup})
      require_extents(routine, *vector, "min(m, n)", {batch, order, 1});
    require_extents(routine, e, "min(m, n) - 1", {batch, couplings, 1});
    require_extents(routine, status, "", {batch, 1, 1});
    return require_disjoint(routine, {}, {&a, &d, &e, &tauq, &taup, &status, &workspace});
  }
  require_input(routine, d, {batch, order, 1}, "n");
  require_extents(routine, e, "n - 1", {batch, couplings, 1});
  require_presence(routine, left, with_left);
  require_presence(routine, right, with_right);
  require_extents(routine, left, "n, n", {batch, order, order});
  require_extents(routine, values, "n", {batch, order, 1});
  require_extents(routine, right, "n, n", {batch, order, order});
  require_extents(routine, status, "", {batch, 1, 1});
  for (const Array* input : {&d, &e})
    require_disjoint(routine, *input, {&left, &values, &right, &status, &workspace});
}

}  // namespace orthobatch::detail
