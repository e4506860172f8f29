#include "orthobatch/distributed/rank_tree.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace orthobatch::detail {
namespace {

constexpr int columns = 8;

struct Walk {
  std::vector<std::int64_t> rows;
  std::vector<int> order;
  int most_messages = 0;  ///< That follow each other on the way up.

  /// Returns the rows of the rank's subtree.
  std::int64_t visit(int rank, std::optional<int> parent, int messages_above) {
    const TreePlace place = place_in_tree(rows, columns, rank);
    EXPECT_EQ(place.parent, parent);
    order.push_back(rank);
    most_messages = std::max(most_messages, messages_above);
    std::int64_t total = rows[rank];
    auto later = static_cast<int>(place.children.size());
    for (const TreePlace::Child& child : place.children) {
      const std::int64_t below = visit(child.rank, rank, messages_above + later--);
      EXPECT_EQ(child.rows, std::min<std::int64_t>(below, columns));
      total += below;
    }
    return total;
  }
};

TEST(RankTree, JoinsTheRanksThatHaveRowsInOrderAndInLogarithmicDepth) {
  for (const int ranks : {2, 3, 5, 8, 13, 100, 4096}) {
    Walk walk{std::vector<std::int64_t>(ranks)};
    std::vector<int> members;
    for (int rank = 0; rank < ranks; ++rank) {
      walk.rows[rank] = ranks == 4096 ? std::int64_t{1} << 30U : rank * 7 % 5;
      if (walk.rows[rank] > 0) members.push_back(rank);
    }
    const TreePlace last = place_in_tree(walk.rows, columns, ranks - 1);
    EXPECT_EQ(last.total_rows, std::accumulate(walk.rows.begin(), walk.rows.end(), std::int64_t{0}));
    EXPECT_EQ(walk.visit(last.root, std::nullopt, 0), last.total_rows);
    EXPECT_EQ(walk.order, members);
    EXPECT_EQ(walk.most_messages, std::bit_width(members.size() - 1));
  }
}

}  // namespace
}  // namespace orthobatch::detail
