#include "orthobatch/distributed/request.hpp"

#include <algorithm>

#include "orthobatch/arguments/checks.hpp"
#include "orthobatch/arguments/qr_checks.hpp"

namespace orthobatch::detail {
namespace {

template <class Value>
Communicator::Fact fact(std::string_view name, Value value) {
  return {name, static_cast<double>(value)};
}

void check_own(std::string_view routine, const DistributedRequest& request) {
  const auto& [is_svd, scalar, batch, rows, columns, left, right, options] = request;
  SvdOptions svd = options.svd;
  svd.proper = false;  // That needs all ranks' rows.
  check_request(routine, SvdRequest{batch, rows, columns, left, right, svd}, scalar);
  if (left == SvdVectors::All || right == SvdVectors::All)
    refuse(routine, "a job is All, but distributed factors are Thin or None");
  require_option(routine,
                 options.transfer >= mpi::Transfer::Auto && options.transfer <= mpi::Transfer::Direct,
                 "options.transfer", static_cast<int>(options.transfer), "Auto, Staged or Direct");
}

}  // namespace

TreePlace check_request(std::string_view routine, const Communicator& ranks,
                        const DistributedRequest& request) {
  const SvdOptions& svd = request.options.svd;
  ranks.agree(
      [&] { check_own(routine, request); },
      {fact("whether the routine is the SVD", request.is_svd),
       fact("whether the scalar is complex", request.scalar.is_complex),
       fact("the size of the scalar", request.scalar.bytes()), fact("batch", request.batch),
       fact("n", request.columns), fact("the job for U", request.left), fact("the job for Vh", request.right),
       fact("options.svd.method", svd.method), fact("options.svd.tolerance", svd.tolerance),
       fact("options.svd.max_sweeps", svd.max_sweeps),
       fact("options.svd.zero_multiplier", svd.zero_multiplier), fact("options.svd.proper", svd.proper)});
  TreePlace place =
      place_in_tree(ranks.gather(request.rows), static_cast<int>(request.columns), ranks.rank());

  // All ranks now have the same numbers, so they refuse together.
  require_proper(routine, request.is_svd && svd.proper, request.scalar, place.total_rows, request.columns);
  const std::int64_t thin = std::min(place.total_rows, request.columns);
  const auto bytes = static_cast<std::int64_t>(request.scalar.bytes());
  if (request.batch > 0 && thin * request.columns > mpi::max_message_bytes / bytes / request.batch) {
    refuse(routine, "a message of " + std::to_string(request.batch) + " matrices of " + std::to_string(thin) +
                        " x " + std::to_string(request.columns) + " would pass " +
                        std::to_string(mpi::max_message_bytes) + " bytes");
  }
  return place;
}

void check_arguments(std::string_view routine, const Communicator& ranks, const DistributedRequest& request,
                     std::int64_t thin, const DistributedArguments& arguments) {
  const auto check = [&] {
    const auto& [a, left, values, right, status] = arguments;
    require_input(routine, a, {request.batch, request.rows, request.columns}, "local rows, n");
    if (request.is_svd) {
      require_presence(routine, left, request.left != SvdVectors::None);
      require_presence(routine, right, request.right != SvdVectors::None);
    }
    require_extents(routine, left, "local rows, min(total rows, n)", {request.batch, request.rows, thin});
    require_extents(routine, values, "min(total rows, n)", {request.batch, thin, 1});
    require_extents(routine, right, "min(total rows, n), n", {request.batch, thin, request.columns});
    require_extents(routine, status, "", {request.batch, 1, 1});
    require_in_place_or_apart(routine, a, left);
    for (const Array* rows : {&a, &left}) require_disjoint(routine, *rows, {&values, &right, &status});
  };
  ranks.agree(check,
              {fact("whether Q is given", arguments.u.given), fact("whether S is given", arguments.s.given),
               fact("whether R is given", arguments.vh.given),
               fact("whether status is given", arguments.status.given)});
}

}  // namespace orthobatch::detail
