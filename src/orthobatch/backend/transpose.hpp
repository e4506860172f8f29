// Transposing in a CPU's vector registers.
#pragma once

#include <cstdint>
#include <utility>

#include "orthobatch/backend/pack.hpp"

namespace orthobatch::detail {

#ifndef ORTHOBATCH_DEVICE_PASS
/// Exchanges the blocks of `Side` x `Side` off the diagonal of each square twice as large, then smaller ones.
template <int Side, class Values, int... Index>
ORTHOBATCH_PACK_INLINE void exchange_blocks(Values (&rows)[sizeof...(Index)],
                                            std::integer_sequence<int, Index...> indices) {
  constexpr int width = sizeof...(Index);
  ORTHOBATCH_UNROLL
  for (int row = 0; row < width; ++row) {
    if ((row & Side) != 0) continue;
    const Values upper = rows[row];
    const Values lower = rows[row + Side];
    rows[row] = Values{((Index & Side) != 0 ? lower : upper)[Index & ~Side]...};
    rows[row + Side] = Values{((Index & Side) != 0 ? lower : upper)[Index | Side]...};
  }
  if constexpr (Side > 1) exchange_blocks<Side / 2>(rows, indices);
}
#endif

/// Transposes a square whose side is a pack's width. Its rows start a `step` of reals apart.
template <std::floating_point Float>
ORTHOBATCH_INLINE void transpose_square([[maybe_unused]] const Float* source,
                                        [[maybe_unused]] std::int64_t source_step,
                                        [[maybe_unused]] Float* target,
                                        [[maybe_unused]] std::int64_t target_step) {
#ifndef ORTHOBATCH_DEVICE_PASS
  constexpr int width = Pack<Float>::width;
  typename NativeVectors<Float>::Values rows[width];
  ORTHOBATCH_UNROLL
  for (int row = 0; row < width; ++row) __builtin_memcpy(&rows[row], source + row * source_step, pack_bytes);
  exchange_blocks<width / 2>(rows, std::make_integer_sequence<int, width>{});
  ORTHOBATCH_UNROLL
  for (int row = 0; row < width; ++row) __builtin_memcpy(target + row * target_step, &rows[row], pack_bytes);
#endif
}

}  // namespace orthobatch::detail
