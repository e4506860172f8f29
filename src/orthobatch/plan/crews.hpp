#pragma once

#include <algorithm>
#include <bit>

#include "orthobatch/backend/device_limits.hpp"
#include "orthobatch/backend/launch_shape.hpp"
#include "orthobatch/core/integers.hpp"
#include "orthobatch/plan/each_tuning.hpp"

namespace orthobatch::detail {

/// How a kernel that takes each matrix on its own divides its teams.
struct Crews {
  int threads = 1;  ///< Of one matrix: a power of two within a warp, or the whole team.
  int count = 1;    ///< Of a team.
  int lanes = 1;
  std::size_t scratch_bytes = 0;
  int most_groups = each_threads;  ///< Into which a crew may divide itself.

  /// For that many crews.
  [[nodiscard]] LaunchShape launch(std::int64_t places) const {
    return {static_cast<int>(divide_up(places, count)), threads * count / lanes, lanes,
            static_cast<int>(scratch_bytes)};
  }
};

/// Crews of about `wanted` threads, each with `bytes` of scratch, in teams of up to `shared` threads if there
/// are several. A CPU's crew is one thread.
inline Crews make_crews(const DeviceLimits& limits, std::uint64_t wanted, std::size_t bytes = 0,
                        int shared = shared_each_threads) {
  if (limits.lanes == 1) return {};
  const auto threads = static_cast<int>(std::bit_floor(std::clamp<std::uint64_t>(wanted, 1, each_threads)));
  const std::size_t count = std::min<std::size_t>(at_least(shared, limits.lanes) / threads,
                                                  limits.scratch_bytes / at_least(bytes, 1));
  const int crews = threads > limits.lanes ? 1 : static_cast<int>(std::bit_floor(at_least(count, 1)));
  return {threads, crews, at_most(threads, limits.lanes), crews * bytes};
}

}  // namespace orthobatch::detail
