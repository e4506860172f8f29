#pragma once

#include <cstddef>
#include <cstdint>

namespace orthobatch {

/// The largest batch, the largest max(m, n) and the largest min(m, n) of a call.
inline constexpr std::int64_t max_batch = (std::int64_t{1} << 31U) - 1;
inline constexpr std::int64_t max_long_side = std::int64_t{1} << 30U;
inline constexpr std::int64_t max_short_side = std::int64_t{1} << 20U;

/// The largest max(m, n) of `gebrd`.
inline constexpr std::int64_t max_reduced_side = std::int64_t{1} << 28U;

inline constexpr std::size_t default_max_workspace_bytes = std::size_t{1} << 31U;

/// The largest workspace that a GPU keeps from one one-shot call for the next.
inline constexpr std::size_t max_kept_workspace_bytes = std::size_t{1} << 27U;

}  // namespace orthobatch
