// `gemm` on a GPU, by cuBLAS or rocBLAS.
#pragma once

#include <Kokkos_Core.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#else
#include <rocblas/rocblas.h>
#endif

#include "orthobatch/backend/gemm.hpp"

namespace orthobatch::detail {

/// A vendor's handle. Each product brings its own stream and workspace, so one handle serves all plans.
class BlasHandle {
 public:
  BlasHandle(const BlasHandle&) = delete;
  BlasHandle& operator=(const BlasHandle&) = delete;

#ifdef KOKKOS_ENABLE_CUDA
  BlasHandle() { require(cublasCreate(&handle_)); }
  ~BlasHandle() { cublasDestroy(handle_); }

  static int select_device(const Kokkos::Cuda& exec) {
    if (cudaSetDevice(exec.cuda_device()) != cudaSuccess) require(CUBLAS_STATUS_NOT_INITIALIZED);
    return exec.cuda_device();
  }

  /// The default math mode never rounds to TF32.
  template <class Scalar>
  void multiply(const Kokkos::Cuda& exec, const Gemm<Scalar>& product) const {
    void* workspace = product.workspace;
    std::size_t bytes = gemm_workspace_bytes;
    std::align(256, 1, workspace, bytes);
    require(cublasSetStream(handle_, exec.cuda_stream()));
    require(cublasSetWorkspace(handle_, workspace, gemm_workspace_bytes - 256));
    require(call(for_scalar<Scalar>(cublasSgemmStridedBatched, cublasDgemmStridedBatched,
                                    cublasCgemmStridedBatched, cublasZgemmStridedBatched),
                 CUBLAS_OP_N, for_scalar<Scalar>(1.0F, 1.0, cuComplex{1, 0}, cuDoubleComplex{1, 0}),
                 product));
  }

 private:
  static void require(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
      throw std::runtime_error(std::string("orthobatch: cuBLAS: ") + cublasGetStatusString(status));
  }

  cublasHandle_t handle_ = nullptr;
#else
  BlasHandle() {
    require(rocblas_create_handle(&handle_));
    // Atomics would change the bits from run to run. rocBLAS deprecates this call ahead of making it the
    // default.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
    require(rocblas_set_atomics_mode(handle_, rocblas_atomics_not_allowed));
#pragma clang diagnostic pop
  }
  ~BlasHandle() { rocblas_destroy_handle(handle_); }

  static int select_device(const Kokkos::HIP& exec) {
    if (hipSetDevice(exec.hip_device()) != hipSuccess) require(rocblas_status_internal_error);
    return exec.hip_device();
  }

  template <class Scalar>
  void multiply(const Kokkos::HIP& exec, const Gemm<Scalar>& product) const {
    require(rocblas_set_stream(handle_, exec.hip_stream()));
    require(rocblas_set_workspace(handle_, product.workspace, gemm_workspace_bytes));
    require(call(for_scalar<Scalar>(rocblas_sgemm_strided_batched, rocblas_dgemm_strided_batched,
                                    rocblas_cgemm_strided_batched, rocblas_zgemm_strided_batched),
                 rocblas_operation_none,
                 for_scalar<Scalar>(1.0F, 1.0, rocblas_float_complex{1, 0}, rocblas_double_complex{1, 0}),
                 product));
  }

 private:
  static void require(rocblas_status status) {
    if (status != rocblas_status_success)
      throw std::runtime_error(std::string("orthobatch: rocBLAS: ") + rocblas_status_to_string(status));
  }

  rocblas_handle handle_ = nullptr;
#endif

  /// Both vendors take the same arguments, in their own types.
  template <class Routine, class Operation, class Own, class Scalar>
  auto call(Routine routine, Operation plain, Own one, const Gemm<Scalar>& product) const {
    const auto& [batch, rows, columns, depth, left, right, target, accumulates, workspace, each, used] =
        product;
    const Own kept = accumulates ? one : Own{};
    return routine(handle_, plain, plain, rows, columns, depth, &one, reinterpret_cast<const Own*>(left.data),
                   left.pitch, left.matrix_stride, reinterpret_cast<const Own*>(right.data), right.pitch,
                   right.matrix_stride, &kept, reinterpret_cast<Own*>(target.data), target.pitch,
                   target.matrix_stride, static_cast<int>(batch));
  }
};

inline std::mutex blas_mutex;

/// That of the device, until Kokkos finalises. The caller holds `blas_mutex`.
template <class Exec>
const BlasHandle& blas_handle(const Exec& exec) {
  static std::map<int, BlasHandle> handles;
  if (handles.empty()) Kokkos::push_finalize_hook([] { handles.clear(); });
  return handles[BlasHandle::select_device(exec)];
}

template <class Exec>
void prepare_gemm(const Exec& exec) {
  const std::scoped_lock lock(blas_mutex);
  blas_handle(exec);
}

template <class Scalar, class Exec>
void gemm(const Exec& exec, const Gemm<Scalar>& product, bool /*nested*/) {
  const std::scoped_lock lock(blas_mutex);
  blas_handle(exec).multiply(exec, product);
}

}  // namespace orthobatch::detail
