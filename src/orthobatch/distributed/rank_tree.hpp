// Who sends to whom. It is a pure function, so that tests can plan for any number of ranks.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace orthobatch::detail {

/// One rank's place in a binomial tree of the ranks that have rows. A rank without rows has neither a parent
/// nor children.
struct TreePlace {
  struct Child {
    int rank;
    int rows;  ///< What it sends: those of its subtree, or their R if they outnumber the columns.
  };

  int root = 0;
  std::optional<int> parent;
  std::vector<Child> children;  ///< In the order of their rows, which follow the rank's own.
  std::int64_t total_rows = 0;
};

/// `rows` holds each rank's count.
TreePlace place_in_tree(std::span<const std::int64_t> rows, int columns, int rank);

}  // namespace orthobatch::detail
