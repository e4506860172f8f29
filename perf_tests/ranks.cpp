#include "ranks.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <stdexcept>

#ifdef ORTHOBATCH_WITH_MPI
#include <mpi.h>
#endif

namespace orthobatch::perf {

void wait_for_ranks() { on_all_ranks(true); }

#ifdef ORTHOBATCH_WITH_MPI

RanksGuard::RanksGuard(int& argc, char**& argv) {
  // Many sites' MPI can't start without its launcher. These show those of Open MPI, PMI, PMIx, PALS and
  // Slurm.
  constexpr std::array variables{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID",
                                 "SLURM_STEP_ID"};
  if (std::ranges::none_of(variables, [](const char* name) { return std::getenv(name) != nullptr; })) return;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
}

RanksGuard::~RanksGuard() {
  if (uses_mpi()) MPI_Finalize();
}

bool uses_mpi() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
}

int own_rank() {
  int rank = 0;
  if (uses_mpi()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int rank_count() {
  int count = 1;
  if (uses_mpi()) MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

bool on_all_ranks(bool holds) {
  int all = holds ? 1 : 0;
  if (uses_mpi()) MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  return all != 0;
}

std::vector<std::string> gather_texts(const std::string& text) {
  if (!uses_mpi()) return {text};
  const auto length = static_cast<int>(text.size());
  std::vector<int> lengths(rank_count());
  MPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
  std::vector<int> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string joined(starts.back() + lengths.back(), ' ');
  MPI_Gatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(), MPI_CHAR, 0,
              MPI_COMM_WORLD);
  std::vector<std::string> texts(lengths.size());
  for (std::size_t rank = 0; rank < texts.size(); ++rank)
    texts[rank] = joined.substr(starts[rank], lengths[rank]);
  return texts;
}

void abort_ranks(int code) {
  if (rank_count() > 1) MPI_Abort(MPI_COMM_WORLD, code);
}

#else

RanksGuard::RanksGuard(int& /*argc*/, char**& /*argv*/) {
  // Each would take itself for the first, and they would overwrite each other's report.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* const count = std::getenv(name);
    if (count != nullptr && std::atoi(count) > 1)
      throw std::runtime_error("several ranks were started, but the build has no MPI; set ORTHOBATCH_MPI=ON");
  }
}

RanksGuard::~RanksGuard() = default;
bool uses_mpi() { return false; }
int own_rank() { return 0; }
int rank_count() { return 1; }
bool on_all_ranks(bool holds) { return holds; }
std::vector<std::string> gather_texts(const std::string& text) { return {text}; }
void abort_ranks(int /*code*/) {}

#endif

}  // namespace orthobatch::perf
