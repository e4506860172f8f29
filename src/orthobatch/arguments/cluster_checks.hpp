// The rules of a QR across a thread block cluster. Each check throws std::invalid_argument with the numbers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace orthobatch::detail {

void check_cluster(std::int64_t rows, std::int64_t columns, int blocks, int most_blocks);

void check_cluster_memory(int tile_rows, int columns, std::size_t bytes, std::size_t extra_bytes,
                          std::size_t limit);

}  // namespace orthobatch::detail
