#include "orthobatch/jacobi/ordering.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <vector>

namespace orthobatch::detail {
namespace {

using Pairs = std::set<std::pair<int, int>>;

TEST(Ordering, RoundsPairAllSlots) {
  for (const int block : {1, 2, 4}) {
    Pairs pairs;
    for (int round = 1; round < 2 * block; ++round) {
      for (int pair = 0; pair < block; ++pair) pairs.emplace(first_slot(round, pair), second_slot(round, pair));
    }
    EXPECT_EQ(std::ssize(pairs), block * (2 * block - 1));
    EXPECT_TRUE(std::ranges::all_of(pairs, [&](auto pair) { return pair.first < pair.second && pair.second < 2 * block; }));
  }
}

TEST(Ordering, TheRingPairsAllBlocks) {
  for (int groups = 1; groups <= 64; ++groups) {
    std::vector<BlockPair> held(groups);
    for (int group = 0; group < groups; ++group) held[group] = {group, groups + group};
    Pairs pairs;
    for (int step = 0; step < 2 * groups - 1; ++step) {
      for (const BlockPair& pair : held) pairs.insert(std::minmax(pair.first, pair.second));
      const auto mover = [&](int group) -> int& {
        return ring_moves_first(step, group, groups) ? held[group].first : held[group].second;
      };
      for (int group = 0; group + 1 < groups; ++group) std::swap(mover(group), mover(group + 1));
    }
    EXPECT_EQ(std::ssize(pairs), groups * (2 * groups - 1)) << groups;
  }
}

TEST(Ordering, TheTournamentPairsAllBlocksAndUsesEachOnceInAStep) {
  for (int blocks = 2; blocks <= 40; blocks += 2) {
    Pairs pairs;
    for (int step = 0; step < blocks - 1; ++step) {
      std::set<int> busy;
      for (int table = 0; table < blocks / 2; ++table) {
        const BlockPair pair = tournament_pair(step, table, blocks);
        pairs.insert(std::minmax(pair.first, pair.second));
        busy.insert({pair.first, pair.second});
      }
      EXPECT_EQ(std::ssize(busy), blocks);
    }
    EXPECT_EQ(std::ssize(pairs), blocks * (blocks - 1) / 2);
  }
}

}  // namespace
}  // namespace orthobatch::detail
