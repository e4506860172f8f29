#include "orthobatch/distributed/rank_tree.hpp"

#include <algorithm>

namespace orthobatch::detail {

TreePlace place_in_tree(std::span<const std::int64_t> rows, int columns, int rank) {
  std::vector<int> members;
  std::vector<std::int64_t> rows_before{0};
  for (int other = 0; other < std::ssize(rows); ++other) {
    if (rows[other] == 0) continue;
    members.push_back(other);
    rows_before.push_back(rows_before.back() + rows[other]);
  }
  TreePlace place{.root = members.empty() ? 0 : members.front(), .total_rows = rows_before.back()};
  if (rows[rank] == 0) return place;

  const auto own = static_cast<std::size_t>(std::ranges::find(members, rank) - members.begin());
  for (std::size_t reach = 1; reach < members.size() && !place.parent; reach *= 2) {
    if ((own & reach) != 0) {
      place.parent = members[own - reach];
    } else if (const std::size_t child = own + reach; child < members.size()) {
      const std::int64_t below = rows_before[std::min(child + reach, members.size())] - rows_before[child];
      place.children.push_back({members[child], static_cast<int>(std::min<std::int64_t>(below, columns))});
    }
  }
  return place;
}

}  // namespace orthobatch::detail
