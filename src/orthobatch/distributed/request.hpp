// What a distributed plan is built for, and the checks that all ranks pass or fail together.
#pragma once

#include <cstdint>
#include <string_view>

#include "orthobatch/arguments/svd_checks.hpp"
#include "orthobatch/distributed/communicator.hpp"
#include "orthobatch/distributed/rank_tree.hpp"

namespace orthobatch {
namespace mpi {

/// How a message in a GPU's memory travels. `Auto` is `Direct` where the MPI says that it takes such memory.
enum class Transfer { Auto, Staged, Direct };

struct Options {
  Transfer transfer = Transfer::Auto;
  SvdOptions svd;  ///< For the SVD at the root of the tree.
};

/// The most that R or Vh may take for the whole batch. MPI counts in int.
inline constexpr std::int64_t max_message_bytes = (std::int64_t{1} << 31U) - 1;

}  // namespace mpi

namespace detail {

struct DistributedRequest {
  bool is_svd;
  ScalarKind scalar;
  std::int64_t batch;
  std::int64_t rows;  ///< This rank's.
  std::int64_t columns;
  SvdVectors left;
  SvdVectors right;
  mpi::Options options;
};

/// Q stands in the place of U, and R in that of Vh.
using DistributedArguments = SvdArguments;

/// Collective.
TreePlace check_request(std::string_view routine, const Communicator& ranks,
                        const DistributedRequest& request);

/// Collective. `thin` is the lesser of all ranks' rows and the columns.
void check_arguments(std::string_view routine, const Communicator& ranks, const DistributedRequest& request,
                     std::int64_t thin, const DistributedArguments& arguments);

}  // namespace detail
}  // namespace orthobatch
