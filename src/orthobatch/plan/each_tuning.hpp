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

/// Above this max(m, n), `lstsq` and `pinv` start with the kernels of `qr`, and `polar` with those of `svd`.
inline constexpr int most_unfactored_lstsq = 64;
inline constexpr int most_unfactored_polar = 4;

/// What a CPU thread takes of its stack, or of a workspace for matrices that are factored together.
inline constexpr std::size_t each_stack_bytes = std::size_t{1024} * 1024;

}  // namespace orthobatch::detail
