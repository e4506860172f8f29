// The run-time checks of an SVD call.
#pragma once

#include <string_view>

#include "orthobatch/arguments/array.hpp"
#include "orthobatch/core/svd_problem.hpp"

namespace orthobatch::detail {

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
void check_request(std::string_view routine, const SvdRequest& request, ScalarKind scalar);

/// The request whose jobs are those that the extents of U and Vh choose.
SvdRequest infer_request(std::string_view routine, const SvdArguments& arguments, const SvdOptions& options);

void check_arguments(std::string_view routine, const SvdRequest& request, const SvdArguments& arguments,
                     const Array& workspace);

}  // namespace orthobatch::detail
