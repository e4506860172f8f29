// The few messages that a distributed call needs. All but `send` and `receive` are collective.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

namespace orthobatch::detail {

/// A duplicate of the caller's, so that our messages never meet theirs. An error of MPI is thrown as
/// std::runtime_error, if the caller's error handler lets MPI return.
class Communicator {
 public:
  /// A value that must be the same on all ranks.
  struct Fact {
    std::string_view name;
    double value;
  };

  Communicator(std::string_view routine, MPI_Comm given);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] int rank() const { return rank_; }

  /// Runs `step` on each rank, and then returns on all or throws on all: the error of the first rank whose
  /// step threw, or else std::invalid_argument for the first fact that differs.
  void agree(const std::function<void()>& step, std::initializer_list<Fact> facts = {}) const;

  /// Each rank's value, in the ranks' order.
  [[nodiscard]] std::vector<std::int64_t> gather(std::int64_t value) const;

  /// Replaces each value by the least over the ranks.
  void minimise(std::span<float> values) const;
  void minimise(std::span<double> values) const;

  void send(std::span<const char> bytes, int target) const;
  void receive(std::span<char> bytes, int source) const;
  void broadcast(std::span<char> bytes, int root) const;

 private:
  void require(int result) const;

  std::string_view routine_;
  MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace orthobatch::detail
