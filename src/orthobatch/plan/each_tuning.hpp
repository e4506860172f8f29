// The tables of the calls that take each matrix on its own.
#pragma once

#include <cstddef>
#include <cstdint>

namespace orthobatch::detail {

/// A GPU gives a matrix one thread up to this size, and otherwise one for about this many entries.
inline constexpr int most_solo_side = 4;
inline constexpr int entries_to_a_thread = 16;
inline constexpr int panel_entries_to_a_thread = 64;

/// Longer columns than this lie in global memory, where fewer lanes would waste its transactions.
inline constexpr int most_narrow_rows = 64;
inline constexpr int least_long_lanes = 16;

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

/// A varying batch is sorted into bins if its slots have a longer side than these.
struct BinTuning {
  int most_direct_svd_side;
  int most_direct_qr_side;
  /// What the whole batch must cost in a bin for it to exist, as bytes of a matrix times (k +
  /// `bin_copy_work`).
  double least_jacobi_work;
  double least_other_work;
};

inline constexpr BinTuning gpu_bin_tuning{3, 8, 0x1p27, 0x1p32};
inline constexpr BinTuning cpu_bin_tuning{3, 32, 0x1p20, 0x1p20};
inline constexpr int bin_copy_work = 16;
inline constexpr int most_bins = 32;

/// What a bin's copies give a thread. A team takes that many entries `copy_turns` times before a second joins
/// it.
inline constexpr int least_copied_entries = 4;
inline constexpr int most_copied_entries = 16;
inline constexpr int copy_turns = 4;
inline constexpr int bin_registers = 128;

/// What a CPU thread takes of its stack, or of a workspace for matrices that are factored together.
inline constexpr std::size_t each_stack_bytes = std::size_t{1024} * 1024;

}  // namespace orthobatch::detail
