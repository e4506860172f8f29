#pragma once

#include <cstddef>

namespace orthobatch::detail {

/// What a plan needs to know of a device. It is plain data, so that tests can plan for any device.
struct DeviceLimits {
  int lanes = 1;                  ///< Threads of a warp or wavefront; 1 on a CPU.
  int concurrency = 1;            ///< Threads that the device runs at once.
  std::size_t scratch_bytes = 0;  ///< Level-0 scratch that one team may ask for.
  int pack_bytes = 0;             ///< Width of a CPU's SIMD register; 0 on a GPU.
};

/// Compiled into the library, whose flags decide the width of a pack.
template <class Exec>
DeviceLimits device_limits(const Exec& exec);

}  // namespace orthobatch::detail
