// The processes of a run. There is one, unless the build has MPI and a launcher started the program.
#pragma once

#include <string>
#include <vector>

namespace orthobatch::perf {

/// Starts and ends MPI. It must outlive Kokkos.
class RanksGuard {
 public:
  RanksGuard(int& argc, char**& argv);
  RanksGuard(const RanksGuard&) = delete;
  RanksGuard& operator=(const RanksGuard&) = delete;
  ~RanksGuard();
};

bool uses_mpi();
int own_rank();
int rank_count();

/// Collective, as are the next two.
bool on_all_ranks(bool holds);
void wait_for_ranks();

/// Gives the first rank each rank's text, in their order.
std::vector<std::string> gather_texts(const std::string& text);

/// Ends all ranks, of which others may be waiting for this one. It returns if there are no others.
void abort_ranks(int code);

}  // namespace orthobatch::perf
