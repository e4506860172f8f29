// Loops that deal a range to the lanes, the groups or all threads of a team. None has a barrier.
#pragma once

#include "orthobatch/backend/team.hpp"

namespace orthobatch::detail {

/// Calls `visit(index)` for this lane's share of a range.
template <LaneTeam Team, class Visit>
ORTHOBATCH_INLINE void over_lanes(const Team& team, int first, int end, const Visit& visit) {
  for (int index = first + team.lane(); index < end; index += team.lanes()) visit(index);
}

template <LaneTeam Team, class Visit>
ORTHOBATCH_INLINE void over_groups(const Team& team, int first, int end, const Visit& visit) {
  for (int index = first + team.group(); index < end; index += team.groups()) visit(index);
}

template <LaneTeam Team, class Visit>
ORTHOBATCH_INLINE void over_threads(const Team& team, int count, const Visit& visit) {
  for (int index = thread_index(team); index < count; index += thread_count(team)) visit(index);
}

}  // namespace orthobatch::detail
