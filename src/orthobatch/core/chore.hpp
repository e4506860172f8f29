// Chores are the small kernels between passes. They work in place in memory, on a few of the entries.
#pragma once

#include "orthobatch/core/operand.hpp"
#include "orthobatch/core/reductions.hpp"

namespace orthobatch::detail {

/// Who does one item of a chore.
enum class Crew { Warp, Team };

/// Each matrix has `items()` items, and `(team, matrix, item)` does one. The team's groups are whole warps.
template <class Type>
concept Chore = requires(const Type& chore, const SoloTeam& team) {
  { Type::crew } -> std::convertible_to<Crew>;
  { chore.items() } -> std::same_as<std::int64_t>;
  chore(team, std::int64_t{}, std::int64_t{});
};

/// A GPU takes several times longer to divide 64 bits than 32.
ORTHOBATCH_INLINE std::int64_t quotient(std::int64_t count, std::int64_t divisor) {
  const bool is_short = (count | divisor) >> 32 == 0;
  return is_short ? static_cast<std::uint32_t>(count) / static_cast<std::uint32_t>(divisor) : count / divisor;
}

/// Does this team's share of a batch's items. It has no barrier of its own.
template <LaneTeam Team, Chore Work>
ORTHOBATCH_INLINE void do_chore(const Team& team, const Work& chore, std::int64_t batch = 1,
                                int team_index = 0, int teams = 1) {
  const std::int64_t items = chore.items();
  const std::int64_t crews = Work::crew == Crew::Warp ? team.groups() : 1;
  const std::int64_t first = team_index * crews + (Work::crew == Crew::Warp ? team.group() : 0);
  for (std::int64_t index = first; index < batch * items; index += teams * crews) {
    const std::int64_t matrix = quotient(index, items);
    if constexpr (Work::crew == Crew::Warp) {
      chore(WarpTeam<Team>{team}, matrix, index - matrix * items);
    } else {
      chore(team, matrix, index - matrix * items);
    }
  }
}

}  // namespace orthobatch::detail
