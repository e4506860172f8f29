// Thread block clusters, which Kokkos can neither launch nor address.
#pragma once

#include "orthobatch/backend/team.hpp"

#if defined(KOKKOS_ENABLE_CUDA) && (defined(KOKKOS_ARCH_HOPPER) || defined(KOKKOS_ARCH_BLACKWELL))
/// Defined where `orthobatch::cluster` exists: CUDA, sm_90 and later.
#define ORTHOBATCH_HAS_CLUSTER

#include <stdexcept>
#include <string>

namespace orthobatch::detail {

#ifdef ORTHOBATCH_DEVICE_PASS

/// A thread block of any shape, with its warps as the lane groups.
struct BlockTeam : GpuTeam {
  static ORTHOBATCH_INLINE int thread() {
    return static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
  }
  static ORTHOBATCH_INLINE int threads() { return static_cast<int>(blockDim.x * blockDim.y * blockDim.z); }
  static ORTHOBATCH_INLINE int lane() { return thread() % lanes(); }
  static ORTHOBATCH_INLINE int lanes() { return warp_width(); }
  static ORTHOBATCH_INLINE int group() { return thread() / lanes(); }
  static ORTHOBATCH_INLINE int groups() { return threads() / lanes(); }
};

struct ClusterExchange {
  static ORTHOBATCH_INLINE int rank() { return static_cast<int>(__clusterRelativeBlockRank()); }
  static ORTHOBATCH_INLINE int teams() { return static_cast<int>(__clusterSizeInBlocks()); }
  template <class Value>
  static ORTHOBATCH_INLINE Value* in_team(int other, Value* pointer) {
    return static_cast<Value*>(__cluster_map_shared_rank(pointer, other));
  }
  static ORTHOBATCH_INLINE void barrier() {
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
  }
};

#else

// Only so that a kernel's text compiles in the host pass.
struct BlockTeam : SoloTeam {
  static ORTHOBATCH_INLINE int threads() { return 1; }
};

struct ClusterExchange {
  static ORTHOBATCH_INLINE int rank() { return 0; }
  static ORTHOBATCH_INLINE int teams() { return 1; }
  template <class Value>
  static ORTHOBATCH_INLINE Value* in_team(int /*other*/, Value* pointer) {
    return pointer;
  }
  static ORTHOBATCH_INLINE void barrier() {}
};

#endif

inline constexpr int cluster_threads = 256;
/// The largest cluster that every card of these architectures runs.
inline constexpr int most_cluster_blocks = 8;

template <class Value, class Kernel>
__global__ __launch_bounds__(cluster_threads, 2) void cluster_kernel(const Kernel kernel) {
  extern __shared__ __align__(16) unsigned char cluster_shared[];
  kernel(static_cast<int>(blockIdx.x) / ClusterExchange::teams(), reinterpret_cast<Value*>(cluster_shared));
}

inline void require_success(cudaError_t result) {
  if (result != cudaSuccess)
    throw std::runtime_error(std::string("orthobatch::cluster: ") + cudaGetErrorString(result));
}

/// Lets the kernel's blocks ask for the most dynamic shared memory, and returns that. With less, launches
/// from other host threads could undo each other's setting.
template <class Value, class Kernel>
std::size_t raise_cluster_shared_limit(const Kokkos::Cuda& exec) {
  require_success(cudaSetDevice(exec.cuda_device()));
  cudaFuncAttributes attributes{};
  require_success(cudaFuncGetAttributes(&attributes, cluster_kernel<Value, Kernel>));
  const std::size_t limit = exec.cuda_device_prop().sharedMemPerBlockOptin - attributes.sharedSizeBytes;
  require_success(cudaFuncSetAttribute(cluster_kernel<Value, Kernel>,
                                       cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(limit)));
  return limit;
}

/// Calls `kernel(index of the cluster, shared memory)` on every thread, on the stream of `exec`.
template <class Value, class Kernel>
void launch_clusters(const Kokkos::Cuda& exec, int clusters, int blocks, std::size_t shared_bytes,
                     const Kernel& kernel) {
  cudaLaunchAttribute size{};
  size.id = cudaLaunchAttributeClusterDimension;
  size.val.clusterDim = {static_cast<unsigned>(blocks), 1, 1};
  const cudaLaunchConfig_t launch{
      dim3(clusters * blocks), dim3(cluster_threads), shared_bytes, exec.cuda_stream(), &size, 1};
  require_success(cudaLaunchKernelEx(&launch, cluster_kernel<Value, Kernel>, kernel));
}

}  // namespace orthobatch::detail

#endif
