#include "orthobatch/arguments/cluster_checks.hpp"

#include <bit>

#include "orthobatch/arguments/checks.hpp"

namespace orthobatch::detail {

using std::to_string;

void check_cluster(std::int64_t rows, std::int64_t columns, int blocks, int most_blocks) {
  constexpr std::string_view routine = "cluster::QrConfiguration";
  // Far more than any shared memory holds, and few enough for every offset to be an int.
  constexpr std::int64_t most_entries = std::int64_t{1} << 24U;
  const std::string shape = "m x n is " + to_string(rows) + " x " + to_string(columns);
  if (rows < 1 || columns < 1 || rows > most_entries / columns) {
    refuse(routine, shape + ", but must have from 1 to " + to_string(most_entries) + " entries");
  }
  if (blocks < 1 || blocks > most_blocks || !std::has_single_bit(static_cast<unsigned>(blocks))) {
    refuse(routine,
           "blocks is " + to_string(blocks) + ", but must be a power of two up to " + to_string(most_blocks));
  }
  if (blocks > 1 && rows < columns * blocks) {
    refuse(routine, shape + ", but " + to_string(blocks) +
                        " blocks need m >= n x blocks = " + to_string(columns * blocks));
  }
}

void check_cluster_memory(int tile_rows, int columns, std::size_t bytes, std::size_t extra_bytes,
                          std::size_t limit) {
  if (bytes <= limit && extra_bytes <= limit - bytes) return;
  refuse("cluster::launch", "a tile of " + to_string(tile_rows) + " x " + to_string(columns) + " needs " +
                                to_string(bytes) + " bytes of shared memory and the kernel " +
                                to_string(extra_bytes) + " more, but the device gives a block " +
                                to_string(limit));
}

}  // namespace orthobatch::detail
