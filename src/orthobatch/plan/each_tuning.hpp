// The tables of the calls that take each matrix on its own.
#pragma once

#include <cstddef>

namespace orthobatch::detail {

/// A GPU gives a matrix one thread up to this size, and otherwise one for about this many entries.
inline constexpr int most_solo_side = 4;
inline constexpr int entries_to_a_thread = 16;

/// A team of several matrices, and the largest team of one.
inline constexpr int shared_each_threads = 128;
inline constexpr int each_threads = 256;
inline constexpr int each_registers = 128;

/// `lstsq`, `pinv` and `polar` start with the kernels of `qr` or `svd` above this max(m, n).
inline constexpr int most_unfactored_side = 64;

/// What a CPU thread takes of its stack.
inline constexpr std::size_t each_stack_bytes = std::size_t{1024} * 1024;

}  // namespace orthobatch::detail
