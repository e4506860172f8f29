#pragma once

#include <mpi.h>

#include <Kokkos_Macros.hpp>
#include <cstdlib>
#include <string_view>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace orthobatch::detail {

/// Whether the MPI says that it takes pointers to this build's GPU memory. The standard has no way to ask.
inline bool mpi_takes_device_memory() {
#if defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT)
  return MPIX_Query_rocm_support() == 1;
#elif defined(CRAY_MPICH_VERSION)
  const char* const setting = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return setting != nullptr && std::string_view(setting) == "1";
#else
  return false;
#endif
}

}  // namespace orthobatch::detail
