#include "orthobatch/jacobi/ordering.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <vector>

namespace orthobatch::detail {
namespace {

using Pairs = std::set<std::pair<int, int>>;

template <int Block>
void expect_rounds_pair_all_slots() {
  Pairs pairs;
  for (int round = 0; round < Rounds<Block>::all; ++round) {
    std::set<int> busy;
    for (int pair = 0; pair < Rounds<Block>::pairs(round); ++pair) {
      const auto [first, second] = Rounds<Block>::slots(round, pair);
      EXPECT_TRUE(first < second && second < 2 * Block);
      EXPECT_TRUE(pairs.emplace(first, second).second && busy.insert(first).second &&
                  busy.insert(second).second);
    }
  }
  EXPECT_EQ(std::ssize(pairs), Block * (2 * Block - 1));
}

TEST(Ordering, RoundsPairAllSlotsOnce) {
  expect_rounds_pair_all_slots<1>();
  expect_rounds_pair_all_slots<2>();
  expect_rounds_pair_all_slots<3>();
  expect_rounds_pair_all_slots<4>();
}

TEST(Ordering, TheRingPairsAllBlocks) {
  for (int groups = 1; groups <= 64; ++groups) {
    std::vector<Pair> held(groups);
    for (int group = 0; group < groups; ++group) held[group] = {group, groups + group};
    Pairs pairs;
    for (int step = 0; step < 2 * groups - 1; ++step) {
      for (const Pair& pair : held) pairs.insert(std::minmax(pair.first, pair.second));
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
        const Pair pair = tournament_pair(step, table, blocks);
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
