#include <cublas_v2.h>
#include <cusolverDn.h>

#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

/// Creating a handle takes longer than most cases do, so all share one.
cusolverDnHandle_t handle() {
  static const cusolverDnHandle_t shared = [] {
    cusolverDnHandle_t created = nullptr;
    if (cusolverDnCreate(&created) != CUSOLVER_STATUS_SUCCESS)
      throw std::runtime_error("cusolverDnCreate failed");
    cusolverDnSetStream(created, Exec().cuda_stream());
    return created;
  }();
  return shared;
}

cusolverEigMode_t mode(bool vectors) {
  return vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

template <class Scalar>
class Gesvdj : public Peer<Scalar> {
 public:
  static bool takes(const Case& timed) { return timed.is_svd() && timed.rows <= 32 && timed.columns <= 32; }

  Gesvdj(const Case& timed, const Matrices& input)
      : Peer<Scalar>(timed, input, SvdVectors::All, RightFactor::Plain) {
    cusolverDnCreateGesvdjInfo(&parameters_);
    int size = 0;
    call(pick<Scalar>(cusolverDnSgesvdjBatched_bufferSize, cusolverDnDgesvdjBatched_bufferSize,
                      cusolverDnCgesvdjBatched_bufferSize, cusolverDnZgesvdjBatched_bufferSize),
         &size);
    work_ = Kokkos::View<Scalar*>("work", size);
  }
  ~Gesvdj() override { cusolverDnDestroyGesvdjInfo(parameters_); }

  bool run() override {
    return call(pick<Scalar>(cusolverDnSgesvdjBatched, cusolverDnDgesvdjBatched, cusolverDnCgesvdjBatched,
                             cusolverDnZgesvdjBatched),
                AnyPointer{work_.data()}, static_cast<int>(work_.size()), this->info.data());
  }

 private:
  template <class Routine, class... Work>
  bool call(Routine routine, Work... work) {
    return routine(handle(), mode(this->vectors), this->m, this->n, this->a(), this->m, this->s(), this->u(),
                   this->m, this->v(), this->n, work..., parameters_, this->count) == CUSOLVER_STATUS_SUCCESS;
  }

  gesvdjInfo_t parameters_ = nullptr;
  Kokkos::View<Scalar*> work_;
};

/// Approximate: it works on A^H A, so it loses the small values of ill-conditioned input.
template <class Scalar>
class Gesvda : public Peer<Scalar> {
 public:
  static bool takes(const Case& timed) { return timed.is_svd() && timed.rows >= timed.columns; }

  Gesvda(const Case& timed, const Matrices& input)
      : Peer<Scalar>(timed, input, SvdVectors::Thin, RightFactor::Plain) {
    int size = 0;
    call(pick<Scalar>(cusolverDnSgesvdaStridedBatched_bufferSize, cusolverDnDgesvdaStridedBatched_bufferSize,
                      cusolverDnCgesvdaStridedBatched_bufferSize, cusolverDnZgesvdaStridedBatched_bufferSize),
         &size);
    work_ = Kokkos::View<Scalar*>("work", size);
  }

  bool run() override {
    return call(pick<Scalar>(cusolverDnSgesvdaStridedBatched, cusolverDnDgesvdaStridedBatched,
                             cusolverDnCgesvdaStridedBatched, cusolverDnZgesvdaStridedBatched),
                AnyPointer{work_.data()}, static_cast<int>(work_.size()), this->info.data(), nullptr);
  }

 private:
  template <class Routine, class... Work>
  bool call(Routine routine, Work... work) {
    const int m = this->m;
    const int n = this->n;
    return routine(handle(), mode(this->vectors), n, m, n, this->a(), m, m * n, this->s(), n, this->u(), m,
                   m * n, this->v(), n, n * n, work..., this->count) == CUSOLVER_STATUS_SUCCESS;
  }

  Kokkos::View<Scalar*> work_;
};

/// A call for each matrix, so it is only worth timing on a few.
template <class Scalar>
class GeqrfLoop : public QrSolver<Scalar> {
 public:
  static bool takes(const Case& timed) { return timed.job == Job::Qr && timed.batch <= 16; }

  GeqrfLoop(const Case& timed, const Matrices& input) : QrSolver<Scalar>(timed, input), info_("info") {
    int size = 0;
    pick<Scalar>(cusolverDnSgeqrf_bufferSize, cusolverDnDgeqrf_bufferSize, cusolverDnCgeqrf_bufferSize,
                 cusolverDnZgeqrf_bufferSize)(handle(), this->m, this->n, this->a(), this->m, &size);
    work_ = Kokkos::View<Scalar*>("work", size);
  }

  bool run() override {
    bool accepted = true;
    for (int matrix = 0; matrix < this->count; ++matrix) {
      accepted &= pick<Scalar>(cusolverDnSgeqrf, cusolverDnDgeqrf, cusolverDnCgeqrf, cusolverDnZgeqrf)(
                      handle(), this->m, this->n, this->a(matrix), this->m, this->tau(matrix),
                      AnyPointer{work_.data()}, static_cast<int>(work_.size()),
                      info_.data()) == CUSOLVER_STATUS_SUCCESS;
    }
    return accepted;
  }

 private:
  Kokkos::View<int> info_;
  Kokkos::View<Scalar*> work_;
};

template <class Scalar>
class GeqrfBatched : public QrSolver<Scalar> {
 public:
  static bool takes(const Case& timed) { return timed.job == Job::Qr; }

  GeqrfBatched(const Case& timed, const Matrices& input) : QrSolver<Scalar>(timed, input) {
    if (cublasCreate(&handle_) != CUBLAS_STATUS_SUCCESS) throw std::runtime_error("cublasCreate failed");
    cublasSetStream(handle_, Exec().cuda_stream());
  }
  ~GeqrfBatched() override { cublasDestroy(handle_); }

  bool run() override {
    int info = 0;
    return pick<Scalar>(cublasSgeqrfBatched, cublasDgeqrfBatched, cublasCgeqrfBatched, cublasZgeqrfBatched)(
               handle_, this->m, this->n, AnyPointer{a_.data()}, this->m, AnyPointer{tau_.data()}, &info,
               this->count) == CUBLAS_STATUS_SUCCESS;
  }

 private:
  cublasHandle_t handle_ = nullptr;
  Kokkos::View<AnyPointer*> a_ = pointers_to(this->count, [this](int matrix) { return this->a(matrix); });
  Kokkos::View<AnyPointer*> tau_ = pointers_to(this->count, [this](int matrix) { return this->tau(matrix); });
};

}  // namespace

void add_cusolver(std::vector<Library>& libraries) {
  libraries.push_back(library<Gesvdj>("cusolver_gesvdj"));
  libraries.push_back(library<Gesvda>("cusolver_gesvda"));
  libraries.push_back(library<GeqrfLoop>("cusolver_geqrf"));
  libraries.push_back(library<GeqrfBatched>("cublas_geqrf"));
}

}  // namespace orthobatch::perf
