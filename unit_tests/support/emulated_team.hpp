// A GPU team on one CPU thread: each of its threads is a coroutine that runs until a collective blocks it.
// Threads therefore drift as far apart as the collectives allow, which exposes a missing barrier.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "orthobatch/backend/real.hpp"

namespace orthobatch::testing {

class TeamScheduler;

class EmulatedTeam {
 public:
  EmulatedTeam(TeamScheduler& scheduler, int lanes, int groups, int thread)
      : scheduler_(scheduler), lanes_(lanes), groups_(groups), thread_(thread) {}

  [[nodiscard]] int lane() const { return thread_ % lanes_; }
  [[nodiscard]] int lanes() const { return lanes_; }
  [[nodiscard]] int group() const { return thread_ / lanes_; }
  [[nodiscard]] int groups() const { return groups_; }
  [[nodiscard]] int warp_width() const;
  [[nodiscard]] bool any(bool vote) const;
  [[nodiscard]] std::uint64_t ballot(bool vote) const;
  void barrier() const { static_cast<void>(any(false)); }
  void sync_lanes() const { static_cast<void>(shuffle_bits(0, 0)); }

  template <class Value>
  [[nodiscard]] Value shuffle_xor(Value value, int distance) const {
    return static_cast<Value>(
        detail::cast_bits<double>(shuffle_bits(detail::cast_bits<std::uint64_t>(double{value}), distance)));
  }

 private:
  [[nodiscard]] std::uint64_t shuffle_bits(std::uint64_t bits, int distance) const;

  TeamScheduler& scheduler_;
  int lanes_;
  int groups_;
  int thread_;
};

/// Runs `body` on every thread. Shuffles wait for a whole warp of `warp_width` threads, as a GPU's do.
/// \throws std::logic_error if the threads disagree on their collectives, which would hang a GPU.
void run_team(int warp_width, int lanes, int groups, const std::function<void(const EmulatedTeam&)>& body);

}  // namespace orthobatch::testing
