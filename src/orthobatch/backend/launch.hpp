// Launching team kernels, and asking a device for its limits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>

#include "orthobatch/backend/device_limits.hpp"
#include "orthobatch/backend/pack.hpp"
#include "orthobatch/backend/team.hpp"

namespace orthobatch::detail {

/// The widest access to scratch. Kokkos aligns its base to 8 bytes only, so a launch asks for this much more.
inline constexpr int scratch_alignment = 16;

struct LaunchShape {
  int teams;
  int groups;
  int lanes;
  int scratch_bytes;
};

/// Calls `kernel(team, index of the team, scratch)` on every thread of a GPU's team.
template <class Kernel>
struct GpuFunctor {
  Kernel kernel;
  int scratch_bytes;

  template <class Member>
  ORTHOBATCH_INLINE void operator()(const Member& member) const {
    void* scratch = member.team_scratch(0).get_shmem_aligned(scratch_bytes, scratch_alignment);
    kernel(GpuTeam{}, member.league_rank(), static_cast<std::byte*>(scratch));
  }
};

template <class Kernel>
struct CpuFunctor {
  Kernel kernel;

  KOKKOS_INLINE_FUNCTION void operator()(int team_index) const { kernel(SoloTeam{}, team_index, nullptr); }
};

/// On a GPU, `Threads` bounds the team's size, and `Registers` is how many each thread should be held to.
template <int Threads, int Registers, class Exec, class Kernel>
void launch_teams(const std::string& label, const Exec& exec, const LaunchShape& shape,
                  const Kernel& kernel) {
  if constexpr (is_gpu<Exec>) {
#ifdef KOKKOS_ENABLE_HIP
    constexpr int occupancy = 1;  // Waves per execution unit, which LDS limits before registers do.
#else
    constexpr int occupancy = std::max(1, 65536 / (Threads * Registers));  // Blocks per multiprocessor.
#endif
    Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<Threads, occupancy>> policy(exec, shape.teams, shape.groups,
                                                                              shape.lanes);
    policy.set_scratch_size(0, Kokkos::PerTeam(shape.scratch_bytes + scratch_alignment));
    // Without the hint, a functor of 512 bytes goes through constant memory and makes the host wait.
    Kokkos::parallel_for(
        label, Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
        GpuFunctor<Kernel>{kernel, shape.scratch_bytes});
  } else {
    // A CPU's team is one thread. A team policy would do the same, but allocates in its first launch.
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>(exec, 0, shape.teams),
                         CpuFunctor<Kernel>{kernel});
  }
}

/// `launch_teams` as a value, for which tests substitute one that emulates the teams.
template <class Exec>
struct Launcher {
  static constexpr bool on_gpu = is_gpu<Exec>;

  const std::string& label;
  const Exec& exec;

  template <int Threads, int Registers, class Kernel>
  void launch(const LaunchShape& shape, const Kernel& kernel) const {
    launch_teams<Threads, Registers>(label, exec, shape, kernel);
  }
};

template <class Exec>
DeviceLimits device_limits(const Exec& exec) {
  if constexpr (is_gpu<Exec>) {
    using Policy = Kokkos::TeamPolicy<Exec>;
    return {.lanes = Policy::vector_length_max(),
            .concurrency = exec.concurrency(),
            .scratch_bytes = static_cast<std::size_t>(Policy::scratch_size_max(0) - scratch_alignment)};
  } else {
    return {.concurrency = exec.concurrency(), .pack_bytes = pack_bytes};
  }
}

/// Calls `use(memory)` with `bytes` of the calling CPU thread's stack, aligned for a pack.
template <class Use>
KOKKOS_INLINE_FUNCTION void with_stack_memory([[maybe_unused]] std::size_t bytes,
                                              [[maybe_unused]] const Use& use) {
#ifndef ORTHOBATCH_DEVICE_PASS
  std::size_t space = bytes + pack_bytes;
  void* memory = __builtin_alloca(space);
  use(static_cast<std::byte*>(std::align(pack_bytes, bytes, memory, space)));
#endif
}

}  // namespace orthobatch::detail
