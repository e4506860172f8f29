// The run-time checks of an SVD call.
#pragma once

#include <string_view>

#include "orthobatch/arguments/array.hpp"
#include "orthobatch/core/svd_problem.hpp"

namespace orthobatch {

/// The largest batch, the largest max(m, n) and the largest min(m, n) of a call.
inline constexpr std::int64_t max_batch = (std::int64_t{1} << 31U) - 1;
inline constexpr std::int64_t max_long_side = std::int64_t{1} << 30U;
inline constexpr std::int64_t max_short_side = std::int64_t{1} << 20U;

namespace detail {

/// What a plan is built for, in the user's terms.
struct SvdRequest {
  std::int64_t batch;
  std::int64_t rows;
  std::int64_t columns;
  SvdVectors left;
  SvdVectors right;
  SvdOptions options;
};

struct SvdArguments {
  Array a;
  Array u;
  Array s;
  Array vh;
  Array status;
};

/// Checks the sizes against the limits, and the options against their ranges.
void check_request(std::string_view routine, const SvdRequest& request);

/// The request whose jobs are those that the extents of U and Vh choose.
SvdRequest infer_request(std::string_view routine, const SvdArguments& arguments, const SvdOptions& options);

void check_arguments(std::string_view routine, const SvdRequest& request, const SvdArguments& arguments,
                     const Array& workspace);

}  // namespace detail
}  // namespace orthobatch
