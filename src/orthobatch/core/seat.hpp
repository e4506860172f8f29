#pragma once

#include <cstddef>

#include "orthobatch/core/reductions.hpp"

namespace orthobatch::detail {

/// A thread's place in a team that holds several matrices, and the collectives over one matrix's threads.
/// Every thread of the team calls those, whatever its own matrix needs.
template <LaneTeam Team>
struct Seat {
  const Team& team;
  std::byte* scratch;  ///< Starts with the buffer of the collectives: a real for each group of the team.
  int groups;          ///< Of one matrix. A constant in the kernels that have one.
  bool in_lockstep;    ///< Makes the team iterate as one, so that the choice of barrier is a constant.
  int matrix = groups == 1 ? team.group() : team.group() / groups;  ///< Within the team.
  int group = team.group() - matrix * groups;                       ///< Within the matrix.
  /// Whether each warp can iterate on its own matrices without the others. None straddles two warps if its
  /// threads are a power of two, or the team is one warp.
  bool within_warp = !in_lockstep && ((groups & (groups - 1)) == 0 ? groups : team.groups()) * team.lanes() <=
                                         team.warp_width();

  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE Value* at(int offset = 0) const {
    return reinterpret_cast<Value*>(scratch + offset);
  }

  /// The thread with this lane in another group of this matrix.
  [[nodiscard]] ORTHOBATCH_INLINE int thread_in(int other_group) const {
    return (matrix * groups + other_group) * team.lanes() + team.lane();
  }

  /// A barrier among the threads of each matrix. That of a warp is much cheaper than the team's.
  ORTHOBATCH_INLINE void sync_matrix() const {
    if (within_warp) {
      team.sync_lanes();
    } else {
      team.barrier();
    }
  }

  /// Whether any of the threads that iterate together votes yes: the warp's, or else the team's.
  [[nodiscard]] ORTHOBATCH_INLINE bool any_in_step(bool vote) const {
    return within_warp ? team.ballot(vote) != 0 : team.any(vote);
  }

  /// Whether any thread of the matrix votes yes. The buffer must be free, and is left free.
  [[nodiscard]] ORTHOBATCH_INLINE bool any_in_matrix(bool vote) const {
    const int threads = groups * team.lanes();
    if (threads == 1) return vote;
    if (within_warp) {
      const std::uint64_t own = ~std::uint64_t{0} >> (64 - threads) << (matrix * threads % team.warp_width());
      return (team.ballot(vote) & own) != 0;
    }
    if (groups == team.groups()) return team.any(vote);
    float votes[1] = {vote ? 1.0F : 0.0F};
    reduce_lanes(team, votes, Largest{});
    return reduce_groups(votes[0], Largest{}) > 0;
  }

  /// Combines a value that each group's lanes agree on. The buffer must be free, and is left free.
  template <class Real, class Combine>
  ORTHOBATCH_INLINE Real reduce_groups(Real value, const Combine& combine) const {
    if (groups == 1) return value;
    Real* values = at<Real>() + matrix * groups;
    if (team.lane() == 0) values[group] = value;
    team.barrier();
    value = values[0];
    ORTHOBATCH_KEEP_LOOP
    for (int other = 1; other < groups; ++other) value = combine(value, values[other]);
    team.barrier();
    return value;
  }
};

}  // namespace orthobatch::detail
