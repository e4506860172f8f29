// Teams of any size, for the routines that take run-time sizes.
#pragma once

#include "orthobatch/backend/team.hpp"

namespace orthobatch::detail {

/// Keeps the compiler from moving accesses across it, where memory is reused for another type.
ORTHOBATCH_INLINE void reuse_memory() { asm volatile("" : : : "memory"); }

/// Who makes the same collective calls. A GPU's are cheapest where a whole warp does.
enum class InStep { Group, Warp };

/// A team whose lanes are fixed stays as it is.
template <LaneTeam Team, class Doubles>
ORTHOBATCH_INLINE Team regrouped(const Team& team, const Doubles& /*doubles*/) {
  return team;
}

#ifdef ORTHOBATCH_DEVICE_PASS

/// Adjacent threads of a block: all of them, or an aligned power of two within a warp.
template <InStep in_step>
class SliceTeam {
 public:
  /// Its lanes double while they can and `doubles(lanes, its threads in one warp)`.
  template <class Doubles>
  ORTHOBATCH_INLINE SliceTeam(int threads, const Doubles& doubles)
      : threads_(threads),
        is_block_(threads == static_cast<int>(blockDim.x * blockDim.y)),
        thread_(is_block_ ? in_block() : in_block() & (threads - 1)) {
    const int in_warp = threads < GpuTeam::warp_width() ? threads : GpuTeam::warp_width();
    while ((threads & (2 * lanes() - 1)) == 0 && lanes() < in_warp && doubles(lanes(), in_warp)) ++shift_;
  }

  /// Makes about `tasks` groups, with no more lanes than `rows` keep busy.
  ORTHOBATCH_INLINE SliceTeam(int threads, int rows, int tasks)
      : SliceTeam(threads, [=](int lanes, int) {
          return 2 * lanes <= rows && std::int64_t{2} * lanes * tasks <= threads;
        }) {}

  [[nodiscard]] ORTHOBATCH_INLINE int lane() const { return thread_ & (lanes() - 1); }
  [[nodiscard]] ORTHOBATCH_INLINE int lanes() const { return 1 << shift_; }
  [[nodiscard]] ORTHOBATCH_INLINE int group() const { return thread_ >> shift_; }
  [[nodiscard]] ORTHOBATCH_INLINE int groups() const { return threads_ >> shift_; }
  [[nodiscard]] ORTHOBATCH_INLINE int warp_width() const {
    return in_step == InStep::Warp ? GpuTeam::warp_width() : lanes();
  }

  [[nodiscard]] ORTHOBATCH_INLINE bool any(bool vote) const {
    if (is_block_) return GpuTeam::any(vote);
    sync(threads_);
    return votes(threads_, vote) != 0;
  }
  ORTHOBATCH_INLINE void barrier() const { is_block_ ? GpuTeam::barrier() : sync(threads_); }
  [[nodiscard]] ORTHOBATCH_INLINE std::uint64_t ballot(bool vote) const {
    return in_step == InStep::Warp ? GpuTeam::ballot(vote) : votes(lanes(), vote) >> first_of(lanes());
  }
  ORTHOBATCH_INLINE void sync_lanes() const { sync(lanes()); }

  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE Value shuffle_xor(Value value, int distance) const {
#ifdef __CUDA_ARCH__
    return __shfl_xor_sync(callers(lanes()), value, distance);
#else
    return __shfl_xor(value, distance);
#endif
  }

 private:
  static ORTHOBATCH_INLINE int in_block() { return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); }
  static ORTHOBATCH_INLINE int first_of(int count) { return in_block() % GpuTeam::warp_width() & -count; }
#ifdef __CUDA_ARCH__
  static ORTHOBATCH_INLINE unsigned mask_of(int count) { return ~0U >> (32 - count) << first_of(count); }
  /// A mask may name threads that have ended, or that the block lacks.
  static ORTHOBATCH_INLINE unsigned callers(int count) {
    return in_step == InStep::Warp ? ~0U : mask_of(count);
  }
  static ORTHOBATCH_INLINE void sync(int count) { __syncwarp(callers(count)); }
  static ORTHOBATCH_INLINE std::uint64_t votes(int count, bool vote) {
    return __ballot_sync(callers(count), vote) & mask_of(count);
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
struct MemberTeam : SliceTeam<InStep::Group> {};

template <class Member>
ORTHOBATCH_INLINE MemberTeam team_of(const Member& /*member*/, int rows, int tasks) {
  return {{static_cast<int>(blockDim.x * blockDim.y), rows, tasks}};
}

/// The same threads with other lanes, for code in which all their groups make the same calls.
template <InStep in_step, class Doubles>
ORTHOBATCH_INLINE SliceTeam<in_step> regrouped(const SliceTeam<in_step>& team, const Doubles& doubles) {
  return {thread_count(team), doubles};
}

template <class Doubles>
ORTHOBATCH_INLINE SliceTeam<InStep::Warp> regrouped(const MemberTeam& /*team*/, const Doubles& doubles) {
  return {static_cast<int>(blockDim.x * blockDim.y), doubles};
}

#else

// Only so that a GPU kernel's text compiles in the host pass.
template <InStep>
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
