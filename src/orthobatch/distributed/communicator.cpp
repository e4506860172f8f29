#include "orthobatch/distributed/communicator.hpp"

#include <array>
#include <sstream>
#include <stdexcept>
#include <string>

#include "orthobatch/arguments/checks.hpp"

namespace orthobatch::detail {
namespace {

constexpr int tag = 0;

/// An exception as it travels. The text is cut to fit.
struct Failure {
  bool is_refusal = false;
  std::array<char, 1023> text{};
};

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

template <class Value>
int count_of(std::span<Value> values) {
  return static_cast<int>(values.size());
}

}  // namespace

Communicator::Communicator(std::string_view routine, MPI_Comm given) : routine_(routine) {
  if (!mpi_is_running()) refuse(routine, "it must be called between MPI_Init and MPI_Finalize");
  if (given == MPI_COMM_NULL) refuse(routine, "the communicator is MPI_COMM_NULL");
  int joins_groups = 0;
  require(MPI_Comm_test_inter(given, &joins_groups));
  if (joins_groups != 0) refuse(routine, "the communicator must not be an intercommunicator");
  require(MPI_Comm_rank(given, &rank_));
  require(MPI_Comm_size(given, &size_));
  require(MPI_Comm_dup(given, &own_));
}

Communicator::~Communicator() {
  if (mpi_is_running()) MPI_Comm_free(&own_);
}

void Communicator::agree(const std::function<void()>& step, std::initializer_list<Fact> facts) const {
  // One minimum finds the first rank that failed and, from each fact and its negative, both ends of its
  // range.
  std::vector<double> least{static_cast<double>(size_)};
  for (const Fact& fact : facts) least.insert(least.end(), {fact.value, -fact.value});
  Failure failure;
  try {
    step();
  } catch (const std::exception& error) {
    least[0] = rank_;
    failure.is_refusal = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
    std::string_view(error.what()).copy(failure.text.data(), failure.text.size() - 1);
  }
  minimise(least);

  if (const auto failed = static_cast<int>(least[0]); failed < size_) {
    broadcast({reinterpret_cast<char*>(&failure), sizeof(failure)}, failed);
    const std::string message =
        std::string(failure.text.data()) + " (on rank " + std::to_string(failed) + ")";
    if (failure.is_refusal) throw std::invalid_argument(message);
    throw std::runtime_error(message);
  }
  for (std::size_t index = 0; index < facts.size(); ++index) {
    const double lowest = least[1 + 2 * index];
    const double highest = -least[2 + 2 * index];
    if (lowest == highest) continue;
    std::ostringstream reason;
    reason.precision(15);
    reason << facts.begin()[index].name << " must be the same on all ranks, but ranges from " << lowest
           << " to " << highest;
    refuse(routine_, reason.str());
  }
}

std::vector<std::int64_t> Communicator::gather(std::int64_t value) const {
  std::vector<std::int64_t> values(size_);
  require(MPI_Allgather(&value, 1, MPI_INT64_T, values.data(), 1, MPI_INT64_T, own_));
  return values;
}

void Communicator::minimise(std::span<float> values) const {
  require(MPI_Allreduce(MPI_IN_PLACE, values.data(), count_of(values), MPI_FLOAT, MPI_MIN, own_));
}

void Communicator::minimise(std::span<double> values) const {
  require(MPI_Allreduce(MPI_IN_PLACE, values.data(), count_of(values), MPI_DOUBLE, MPI_MIN, own_));
}

void Communicator::send(std::span<const char> bytes, int target) const {
  require(MPI_Send(bytes.data(), count_of(bytes), MPI_BYTE, target, tag, own_));
}

void Communicator::receive(std::span<char> bytes, int source) const {
  require(MPI_Recv(bytes.data(), count_of(bytes), MPI_BYTE, source, tag, own_, MPI_STATUS_IGNORE));
}

void Communicator::broadcast(std::span<char> bytes, int root) const {
  require(MPI_Bcast(bytes.data(), count_of(bytes), MPI_BYTE, root, own_));
}

void Communicator::require(int result) const {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(result, text.data(), &length);
  throw std::runtime_error("orthobatch::" + std::string(routine_) + ": MPI: " + text.data());
}

}  // namespace orthobatch::detail
