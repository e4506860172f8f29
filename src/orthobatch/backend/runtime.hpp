// Starting Kokkos, and meeting the streams and pointers of a caller who doesn't use it.
#pragma once

#include <Kokkos_Core.hpp>
#include <optional>
#include <stdexcept>
#include <string>

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

#ifdef ORTHOBATCH_HAS_GPU

/// The calling thread's device. Selecting it again gives a new thread the context that Kokkos asks for.
inline int select_current_device() {
  int device = 0;
#ifdef KOKKOS_ENABLE_CUDA
  cudaError_t result = cudaGetDevice(&device);
  if (result == cudaSuccess) result = cudaSetDevice(device);
  if (result != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(result));
#else
  hipError_t result = hipGetDevice(&device);
  if (result == hipSuccess) result = hipSetDevice(device);
  if (result != hipSuccess) throw std::runtime_error(std::string("HIP: ") + hipGetErrorString(result));
#endif
  return device;
}

inline int device_of(const Kokkos::DefaultExecutionSpace& exec) {
#ifdef KOKKOS_ENABLE_CUDA
  return exec.cuda_device();
#else
  return exec.hip_device();
#endif
}

/// Left to itself, Kokkos would pick a device and make it the caller's current one.
inline void start_kokkos() {
  Kokkos::initialize(Kokkos::InitializationSettings().set_device_id(select_current_device()));
}

/// Making and dropping an instance allocates and frees device memory, so it should be kept.
inline std::optional<Kokkos::DefaultExecutionSpace> space_on_stream(void* stream) {
  select_current_device();
#ifdef KOKKOS_ENABLE_CUDA
  return Kokkos::Cuda(static_cast<cudaStream_t>(stream));
#else
  return Kokkos::HIP(static_cast<hipStream_t>(stream));
#endif
}

#else

inline int device_of(const Kokkos::DefaultExecutionSpace& /*exec*/) { return 0; }

inline void start_kokkos() { Kokkos::initialize(); }

inline std::optional<Kokkos::DefaultExecutionSpace> space_on_stream(void* /*stream*/) { return std::nullopt; }

#endif

/// Kokkos 3.4 can't tell.
inline bool kokkos_has_ended() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;
#endif
}

/// True only where the runtime says that a kernel would fault on the address.
template <class Exec>
bool is_out_of_reach(const Exec& /*exec*/, const void* /*address*/) {
  return false;
}

#ifdef KOKKOS_ENABLE_CUDA
inline bool is_out_of_reach(const Kokkos::Cuda& exec, const void* address) {
  cudaPointerAttributes attributes{};
  return exec.cuda_device_prop().pageableMemoryAccess == 0 &&
         cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
         attributes.type == cudaMemoryTypeUnregistered;
}
#endif

}  // namespace orthobatch::detail
