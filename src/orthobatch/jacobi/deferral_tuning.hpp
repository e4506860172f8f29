// The constants of deferral.hpp, fitted to the sweeps that matrices of 8 to 64 columns take. The sizes are
// ratios of a column's norm to the smallest starting norm.
#pragma once

namespace orthobatch::detail::deferral_tuning {

inline constexpr int least_columns = 9;
inline constexpr float gap_top = 0x1p-7F;
/// The first level, and the factor by which each deferring sweep lowers it.
inline constexpr float level_step = 0x1p-9F;
/// In units of eps. A column this small has no further to sink.
inline constexpr float bottom = 0x1p7F;

}  // namespace orthobatch::detail::deferral_tuning
