#include <rocsolver/rocsolver.h>

#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

rocblas_handle handle() {
  static const rocblas_handle shared = [] {
    rocblas_handle created = nullptr;
    if (rocblas_create_handle(&created) != rocblas_status_success)
      throw std::runtime_error("rocblas_create_handle failed");
    rocblas_set_stream(created, Exec().hip_stream());
    return created;
  }();
  return shared;
}

template <class Scalar>
class Geqrf : public QrSolver<Scalar> {
 public:
  static bool takes(const Case& timed) { return timed.job == Job::Qr; }

  using QrSolver<Scalar>::QrSolver;

  bool run() override {
    const auto routine = pick<Scalar>(rocsolver_sgeqrf_strided_batched, rocsolver_dgeqrf_strided_batched,
                                      rocsolver_cgeqrf_strided_batched, rocsolver_zgeqrf_strided_batched);
    return routine(handle(), this->m, this->n, this->a(), this->m, this->m * this->n, this->tau(),
                   std::min(this->m, this->n), this->count) == rocblas_status_success;
  }
};

template <class Scalar>
class Gesvdj : public Peer<Scalar> {
 public:
  static bool takes(const Case& timed) { return timed.is_svd(); }

  Gesvdj(const Case& timed, const Matrices& input)
      : Peer<Scalar>(timed, input, SvdVectors::Thin, RightFactor::Adjoint),
        residuals_("residuals", timed.batch),
        sweeps_("sweeps", timed.batch) {}

  bool run() override {
    const rocblas_svect job = this->vectors ? rocblas_svect_singular : rocblas_svect_none;
    const int m = this->m;
    const int n = this->n;
    const int k = this->k;
    const auto routine = pick<Scalar>(rocsolver_sgesvdj_strided_batched, rocsolver_dgesvdj_strided_batched,
                                      rocsolver_cgesvdj_strided_batched, rocsolver_zgesvdj_strided_batched);
    return routine(handle(), job, job, m, n, this->a(), m, m * n, 0, residuals_.data(), 100, sweeps_.data(),
                   this->s(), k, this->u(), m, m * k, this->v(), k, k * n, this->info.data(),
                   this->count) == rocblas_status_success;
  }

 private:
  Kokkos::View<RealOf<Scalar>*> residuals_;
  Kokkos::View<int*> sweeps_;
};

}  // namespace

void add_rocsolver(std::vector<Library>& libraries) {
  libraries.push_back(library<Gesvdj>("rocsolver_gesvdj"));
  libraries.push_back(library<Geqrf>("rocsolver_geqrf"));
}

}  // namespace orthobatch::perf
