// The tables of the calls that take each matrix on its own.
#pragma once

#include <cstddef>
#include <cstdint>

namespace orthobatch::detail {

/// A GPU gives a matrix one thread up to this size, and otherwise one for about this many entries.
inline constexpr int most_solo_side = 4;
inline constexpr int entries_to_a_thread = 16;
inline constexpr int panel_entries_to_a_thread = 64;

/// A team of several matrices, and the largest team of one.
inline constexpr int shared_each_threads = 128;
inline constexpr int each_threads = 256;
inline constexpr int each_registers = 128;

/// Above this max(m, n), `lstsq` and `pinv` start with the kernels of `qr`, and `polar` with those of `svd`.
inline constexpr int most_unfactored_lstsq = 64;
inline constexpr int most_unfactored_polar = 3;

/// The kernel for plain matrices gives each the fewest threads that keep a warp within this much scratch. On
/// factors in a workspace, it gives each a thread for this many entries of R.
inline constexpr std::size_t plain_warp_bytes = std::size_t{20} * 1024;
inline constexpr int plain_entries_to_a_thread = 128;
inline constexpr int plain_team_threads = 32;
inline constexpr int plain_threads = 128;
inline constexpr int plain_registers = 168;

/// A varying SVD is sorted into bins if its slots are larger than this, and have this many entries in all.
inline constexpr int most_unbinned_side = 3;
inline constexpr std::int64_t least_binned_entries = std::int64_t{1} << 17;
/// A bin's copies give a thread this many entries of a slot.
inline constexpr int binned_entries_to_a_thread = 4;
inline constexpr int bin_registers = 128;

/// What a CPU thread takes of its stack, or of a workspace for matrices that are factored together.
inline constexpr std::size_t each_stack_bytes = std::size_t{1024} * 1024;

}  // namespace orthobatch::detail
