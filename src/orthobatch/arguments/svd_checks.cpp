#include "orthobatch/arguments/svd_checks.hpp"

#include <algorithm>
#include <cmath>

#include "orthobatch/arguments/checks.hpp"

namespace orthobatch::detail {
namespace {

void require_job(std::string_view routine, std::string_view name, SvdVectors job) {
  require_option(routine, job == SvdVectors::None || job == SvdVectors::Thin || job == SvdVectors::All, name,
                 static_cast<int>(job), "None, Thin or All");
}

/// `count` vectors of length `length`, of which `thin` make the thin factor.
SvdVectors infer_job(std::string_view routine, const Array& factor, std::string_view counted,
                     std::int64_t count, std::int64_t length, std::int64_t thin) {
  if (!factor.given) return SvdVectors::None;
  if (count == thin) return SvdVectors::Thin;
  if (count == length) return SvdVectors::All;
  refuse(routine, std::string(factor.name) + " has " + std::to_string(count) + " " + std::string(counted) +
                      ", but needs min(m, n) = " + std::to_string(thin) + " for Thin or " +
                      std::to_string(length) + " for All");
}

}  // namespace

void check_request(std::string_view routine, const SvdRequest& request, ScalarKind scalar) {
  require_sizes(routine, request.batch, request.rows, request.columns);
  require_job(routine, "the job for U", request.left);
  require_job(routine, "the job for Vh", request.right);

  const SvdOptions& options = request.options;
  require_option(routine, options.method >= SvdMethod::Auto && options.method <= SvdMethod::BidiagonalQr,
                 "options.method", static_cast<int>(options.method),
                 "Auto, Jacobi, DivideAndConquer or BidiagonalQr");
  require_proper(routine, options.proper, scalar, request.rows, request.columns);
  require_option(routine, options.tolerance >= 0 && options.tolerance < 1, "options.tolerance",
                 options.tolerance, "at least 0 and below 1");
  require_option(routine, options.max_sweeps >= 0, "options.max_sweeps", options.max_sweeps, "at least 0");
  require_option(routine, options.zero_multiplier >= 0 && std::isfinite(options.zero_multiplier),
                 "options.zero_multiplier", options.zero_multiplier, "finite and at least 0");
}

SvdRequest infer_request(std::string_view routine, const SvdArguments& arguments, const SvdOptions& options) {
  const auto [batch, rows, columns] = arguments.a.extents;
  const std::int64_t thin = std::min(rows, columns);
  return {batch,
          rows,
          columns,
          infer_job(routine, arguments.u, "columns", arguments.u.extents[2], rows, thin),
          infer_job(routine, arguments.vh, "rows", arguments.vh.extents[1], columns, thin),
          options};
}

void check_arguments(std::string_view routine, const SvdRequest& request, const SvdArguments& arguments,
                     const Array& workspace) {
  const auto& [a, u, s, vh, status] = arguments;
  const auto& [batch, rows, columns, left, right, options] = request;
  const std::int64_t thin = std::min(rows, columns);
  require_input(routine, a, {batch, rows, columns});
  require_presence(routine, u, left != SvdVectors::None);
  require_presence(routine, vh, right != SvdVectors::None);
  const bool all_left = left == SvdVectors::All;
  const bool all_right = right == SvdVectors::All;
  require_extents(routine, u, all_left ? "m, m" : "m, min(m, n)", {batch, rows, all_left ? rows : thin});
  require_extents(routine, s, "min(m, n)", {batch, thin, 1});
  require_extents(routine, vh, all_right ? "n, n" : "min(m, n), n",
                  {batch, all_right ? columns : thin, columns});
  require_extents(routine, status, "", {batch, 1, 1});
  require_disjoint(routine, a, {&u, &s, &vh, &status, &workspace});
}

}  // namespace orthobatch::detail
