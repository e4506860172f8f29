// Launching team kernels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "orthobatch/backend/device_limits.hpp"
#include "orthobatch/backend/gemm.hpp"
#include "orthobatch/backend/launch_shape.hpp"
#include "orthobatch/backend/pack.hpp"
#include "orthobatch/backend/range.hpp"
#include "orthobatch/backend/team.hpp"

namespace orthobatch::detail {

/// The widest access to scratch. Kokkos aligns its base to 8 bytes only, so a launch asks for this much more.
inline constexpr int scratch_alignment = 16;

/// Calls `kernel(team, index of the team, scratch)` on every thread of a GPU's team.
template <class Kernel>
struct GpuFunctor {
  Kernel kernel;
  int scratch_bytes;

  template <class Member>
  ORTHOBATCH_INLINE void operator()(const Member& member) const {
    // `get_shmem_aligned` would cost a 64-bit division.
    auto* scratch =
        static_cast<std::byte*>(member.team_scratch(0).get_shmem(scratch_bytes + scratch_alignment));
    kernel(GpuTeam{}, member.league_rank(),
           scratch + (-reinterpret_cast<std::uintptr_t>(scratch) % scratch_alignment));
  }
};

template <class Kernel>
struct CpuFunctor {
  Kernel kernel;

  KOKKOS_INLINE_FUNCTION void operator()(int team_index) const { kernel(SoloTeam{}, team_index, nullptr); }
};

/// The lanes of a warp or wavefront on the GPU that Kokkos was built for.
#ifdef KOKKOS_ENABLE_HIP
inline constexpr int gpu_lanes = Kokkos::Impl::HIPTraits::WarpSize;
#else
inline constexpr int gpu_lanes = 32;
#endif

/// On a GPU, `Threads` bounds the team's size. CUDA holds each thread to `Registers`, and HIP to what lets a
/// SIMD unit keep `Waves` wavefronts.
template <int Threads, int Registers, int Waves = 1, class Exec, class Kernel>
void launch_teams(const std::string& label, const Exec& exec, const LaunchShape& shape, const Kernel& kernel,
                  [[maybe_unused]] bool nested = false) {
  if constexpr (is_gpu<Exec>) {
#ifdef KOKKOS_ENABLE_HIP
    using Bounds = Kokkos::LaunchBounds<Threads, Waves>;
#else
    // One team that fills the registers. Asking for several resident teams would hold the compiler to the
    // same, but Kokkos then refuses a launch whose scratch doesn't fit that many times.
    using Bounds =
        Kokkos::LaunchBounds<Threads * std::max(1, std::min(65536 / Registers, 1024) / Threads), 1>;
#endif
    Kokkos::TeamPolicy<Exec, Bounds> policy(exec, shape.teams, shape.groups, shape.lanes);
    policy.set_scratch_size(0, Kokkos::PerTeam(shape.scratch_bytes + scratch_alignment));
    // Without the hint, a functor of 512 bytes goes through constant memory and makes the host wait.
    Kokkos::parallel_for(
        label, Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
        GpuFunctor<Kernel>{kernel, shape.scratch_bytes});
  } else {
    // A CPU's team is one thread. A team policy would do the same, but allocates in its first launch.
    launch_range(label, exec, shape.teams, CpuFunctor<Kernel>{kernel}, nested);
  }
}

template <class Tag>
struct IdleKernel {
  KOKKOS_INLINE_FUNCTION void operator()(int /*index*/) const {}
};

/// Kokkos's first launch from each source file waits for a copy to the device, which would spoil the capture
/// of a graph. This gets it over with, for the one file that uses this `Tag`.
template <class Tag, class Exec>
void make_first_launch(const Exec& exec) {
  static std::once_flag once;
  if constexpr (is_gpu<Exec>) {
    std::call_once(once, [&] {
      Kokkos::parallel_for("orthobatch::prepare", Kokkos::RangePolicy<Exec>(exec, 0, 1), IdleKernel<Tag>{});
    });
  }
}

/// `launch_teams` as a value, for which tests substitute one that emulates the teams.
template <class Exec>
struct Launcher {
  static constexpr bool on_gpu = is_gpu<Exec>;

  const std::string& label;
  const Exec& exec;
  bool nested = false;  ///< As for `launch_range`.

  /// Calls `use(the lanes of a warp, as a type)`, which selects the tables of rungs.
  template <class Use>
  static void with_lanes(const Use& use) {
    use(std::integral_constant<int, gpu_lanes>{});
  }

  template <int Threads, int Registers, int Waves = 1, class Kernel>
  void launch(const LaunchShape& shape, const Kernel& kernel) const {
    launch_teams<Threads, Registers, Waves>(label, exec, shape, kernel, nested);
  }

  template <class Scalar>
  void multiply(const Gemm<Scalar>& product) const {
    gemm(exec, product, nested);
  }

  /// Calls `work(launcher, worker)` on a CPU thread for each worker, whose launcher keeps to that thread.
  template <class Work>
  void for_workers(int workers, const Work& work) const {
    launch_range(label, exec, workers, [&](int worker) { work(Launcher{label, exec, true}, worker); });
  }
};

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
