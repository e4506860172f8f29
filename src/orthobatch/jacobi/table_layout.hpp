// What a team of the blocked kernel holds.
#pragma once

#include "orthobatch/jacobi/rotation.hpp"

namespace orthobatch::detail {

inline constexpr int table_threads = 256;

struct TableRung {
  int block;  ///< A power of two, and no more than a warp's lanes.
  int rows;
};

template <class Number, int Block>
struct TableScratch {
  alignas(16) Rotation<Number> log[Block][Block];
  Number products[table_threads / 32][Block];
  ColumnState<RealOf<Number>> states[2 * Block];
  RealOf<Number> lifts[2 * Block];
};

constexpr std::size_t table_scratch_bytes(ScalarKind scalar, const TableRung& rung) {
  return rung.block * ((2 * rung.block + table_threads / 32) * scalar.bytes() + 6 * scalar.real_bytes);
}

}  // namespace orthobatch::detail
