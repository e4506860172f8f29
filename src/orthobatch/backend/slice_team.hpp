// Teams of any size, for the routines that take run-time sizes. Their lane groups needn't stay in step, so
// each counts as a warp of its own.
#pragma once

#include "orthobatch/backend/team.hpp"

namespace orthobatch::detail {

/// Keeps the compiler from moving accesses across it, where memory is reused for another type.
ORTHOBATCH_INLINE void reuse_memory() { asm volatile("" : : : "memory"); }

#ifdef ORTHOBATCH_DEVICE_PASS

/// Adjacent threads of a block: all of them, or an aligned power of two within a warp.
class SliceTeam {
 public:
  /// Makes about `tasks` groups, with no more lanes than `rows` keep busy.
  ORTHOBATCH_INLINE SliceTeam(int threads, int rows, int tasks)
      : threads_(threads),
        is_block_(threads == static_cast<int>(blockDim.x * blockDim.y)),
        thread_(is_block_ ? in_block() : in_block() & (threads - 1)) {
    while (threads % (2 * lanes()) == 0 && lanes() < GpuTeam::warp_width() && 2 * lanes() <= rows &&
           lanes() <= threads / 2 / (tasks > 1 ? tasks : 1))
      ++shift_;
  }

  [[nodiscard]] ORTHOBATCH_INLINE int lane() const { return thread_ & (lanes() - 1); }
  [[nodiscard]] ORTHOBATCH_INLINE int lanes() const { return 1 << shift_; }
  [[nodiscard]] ORTHOBATCH_INLINE int group() const { return thread_ >> shift_; }
  [[nodiscard]] ORTHOBATCH_INLINE int groups() const { return threads_ >> shift_; }
  [[nodiscard]] ORTHOBATCH_INLINE int warp_width() const { return lanes(); }

  [[nodiscard]] ORTHOBATCH_INLINE bool any(bool vote) const {
    if (is_block_) return GpuTeam::any(vote);
    sync(threads_);
    return votes(threads_, vote) != 0;
  }
  ORTHOBATCH_INLINE void barrier() const { is_block_ ? GpuTeam::barrier() : sync(threads_); }
  [[nodiscard]] ORTHOBATCH_INLINE std::uint64_t ballot(bool vote) const {
    return votes(lanes(), vote) >> first_of(lanes());
  }
  ORTHOBATCH_INLINE void sync_lanes() const { sync(lanes()); }

  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE Value shuffle_xor(Value value, int distance) const {
#ifdef __CUDA_ARCH__
    return __shfl_xor_sync(mask_of(lanes()), value, distance);
#else
    return __shfl_xor(value, distance);
#endif
  }

 private:
  static ORTHOBATCH_INLINE int in_block() { return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); }
  static ORTHOBATCH_INLINE int first_of(int count) { return in_block() % GpuTeam::warp_width() & -count; }
#ifdef __CUDA_ARCH__
  static ORTHOBATCH_INLINE unsigned mask_of(int count) { return ~0U >> (32 - count) << first_of(count); }
  static ORTHOBATCH_INLINE void sync(int count) { __syncwarp(mask_of(count)); }
  static ORTHOBATCH_INLINE std::uint64_t votes(int count, bool vote) {
    return __ballot_sync(mask_of(count), vote) & mask_of(count);
  }
#else
  static ORTHOBATCH_INLINE void sync(int /*count*/) { GpuTeam::sync_lanes(); }
  static ORTHOBATCH_INLINE std::uint64_t votes(int count, bool vote) {
    return __ballot(vote) & (~std::uint64_t{0} >> (64 - count) << first_of(count));
  }
#endif

  int threads_;
  bool is_block_;
  int thread_;
  int shift_ = 0;
};

/// All threads and vector lanes of a Kokkos team.
template <class Member>
ORTHOBATCH_INLINE SliceTeam team_of(const Member& /*member*/, int rows, int tasks) {
  return {static_cast<int>(blockDim.x * blockDim.y), rows, tasks};
}

#else

// Only so that a GPU kernel's text compiles in the host pass.
struct SliceTeam : SoloTeam {
  ORTHOBATCH_INLINE SliceTeam(int /*threads*/, int /*rows*/, int /*tasks*/) {}
};

/// A CPU's team, whose threads are groups of one lane.
template <class Member>
struct HostTeam : SoloTeam {
  const Member& member;

  [[nodiscard]] ORTHOBATCH_INLINE int group() const { return member.team_rank(); }
  [[nodiscard]] ORTHOBATCH_INLINE int groups() const { return member.team_size(); }
  ORTHOBATCH_INLINE void barrier() const {
    if (groups() > 1) member.team_barrier();
  }
  [[nodiscard]] ORTHOBATCH_INLINE bool any(bool vote) const {
    int votes = vote ? 1 : 0;
    barrier();
    if (groups() > 1) member.team_reduce(Kokkos::Max<int>(votes));
    return votes > 0;
  }
};

template <class Member>
ORTHOBATCH_INLINE HostTeam<Member> team_of(const Member& member, int /*rows*/, int /*tasks*/) {
  return {{}, member};
}

#endif

}  // namespace orthobatch::detail
