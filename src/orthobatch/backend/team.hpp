// The collectives that Kokkos lacks. A team is `groups()` lane groups of `lanes()` threads each: Kokkos's
// team size and vector length.
#pragma once

#include <concepts>

#include "orthobatch/backend/real.hpp"

namespace orthobatch::detail {

/// `barrier` and `any` are called by all of the team, and both order its memory accesses. `ballot`,
/// `shuffle_xor` and `sync_lanes` are called by all lane groups that share a warp. `lanes()` is a power of
/// two.
template <class Team>
concept LaneTeam = requires(const Team& team, float value) {
  { team.lane() } -> std::same_as<int>;
  { team.lanes() } -> std::same_as<int>;
  { team.group() } -> std::same_as<int>;
  { team.groups() } -> std::same_as<int>;
  { team.warp_width() } -> std::same_as<int>;
  { team.any(true) } -> std::same_as<bool>;
  { team.ballot(true) } -> std::same_as<std::uint64_t>;
  { team.shuffle_xor(value, 1) } -> std::same_as<float>;
  team.sync_lanes();
  team.barrier();
};

/// A team of one thread: a CPU core.
struct SoloTeam {
  static ORTHOBATCH_INLINE int lane() { return 0; }
  static ORTHOBATCH_INLINE int lanes() { return 1; }
  static ORTHOBATCH_INLINE int group() { return 0; }
  static ORTHOBATCH_INLINE int groups() { return 1; }
  static ORTHOBATCH_INLINE int warp_width() { return 1; }
  static ORTHOBATCH_INLINE bool any(bool vote) { return vote; }
  static ORTHOBATCH_INLINE std::uint64_t ballot(bool vote) { return vote ? 1 : 0; }
  template <class Value>
  static ORTHOBATCH_INLINE Value shuffle_xor(Value value, int /*distance*/) {
    return value;
  }
  static ORTHOBATCH_INLINE void sync_lanes() {}
  static ORTHOBATCH_INLINE void barrier() {}
};

#ifdef ORTHOBATCH_DEVICE_PASS

/// The thread block of a Kokkos team kernel, whose shape is (vector length, team size).
struct GpuTeam {
  static ORTHOBATCH_INLINE int lane() { return static_cast<int>(threadIdx.x); }
  static ORTHOBATCH_INLINE int lanes() { return static_cast<int>(blockDim.x); }
  static ORTHOBATCH_INLINE int group() { return static_cast<int>(threadIdx.y); }
  static ORTHOBATCH_INLINE int groups() { return static_cast<int>(blockDim.y); }
  static ORTHOBATCH_INLINE void barrier() { __syncthreads(); }
#ifdef __CUDA_ARCH__
  static ORTHOBATCH_INLINE bool any(bool vote) { return __syncthreads_or(vote) != 0; }
  static ORTHOBATCH_INLINE int warp_width() { return 32; }
  static ORTHOBATCH_INLINE std::uint64_t ballot(bool vote) { return __ballot_sync(0xffffffffU, vote); }
  template <class Value>
  static ORTHOBATCH_INLINE Value shuffle_xor(Value value, int distance) {
    return __shfl_xor_sync(0xffffffffU, value, distance);
  }
  static ORTHOBATCH_INLINE void sync_lanes() { __syncwarp(); }
#else
  /// HIP's vote is a bare reduction, which has no fence in a block of one wavefront.
  static ORTHOBATCH_INLINE bool any(bool vote) {
    barrier();
    return __syncthreads_or(vote) != 0;
  }
  static ORTHOBATCH_INLINE int warp_width() { return warpSize; }
  static ORTHOBATCH_INLINE std::uint64_t ballot(bool vote) { return __ballot(vote); }
  template <class Value>
  static ORTHOBATCH_INLINE Value shuffle_xor(Value value, int distance) {
    return __shfl_xor(value, distance);
  }
  static ORTHOBATCH_INLINE void sync_lanes() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }
#endif
};

#else

// Only so that a GPU kernel's text compiles in the host pass.
using GpuTeam = SoloTeam;

#endif

/// A team whose groups are known to have `Lanes` lanes, so that loops over them unroll. 0 is any number.
template <LaneTeam Team, int Lanes>
struct FixedLanes : Team {
  [[nodiscard]] ORTHOBATCH_INLINE int lane() const { return Lanes == 1 ? 0 : Team::lane(); }
  [[nodiscard]] ORTHOBATCH_INLINE int lanes() const { return Lanes > 0 ? Lanes : Team::lanes(); }
};

/// One group of a team, as a team of its own. The group must be a whole warp.
template <LaneTeam Team>
struct WarpTeam : Team {
  static ORTHOBATCH_INLINE int group() { return 0; }
  static ORTHOBATCH_INLINE int groups() { return 1; }
  [[nodiscard]] ORTHOBATCH_INLINE bool any(bool vote) const {
    barrier();
    return Team::ballot(vote) != 0;
  }
  ORTHOBATCH_INLINE void barrier() const { Team::sync_lanes(); }
};

template <class Exec>
inline constexpr bool is_gpu = !std::same_as<typename Exec::memory_space, Kokkos::HostSpace>;

template <LaneTeam Team>
ORTHOBATCH_INLINE int thread_index(const Team& team) {
  return team.group() * team.lanes() + team.lane();
}

template <LaneTeam Team>
ORTHOBATCH_INLINE int thread_count(const Team& team) {
  return team.groups() * team.lanes();
}

}  // namespace orthobatch::detail
