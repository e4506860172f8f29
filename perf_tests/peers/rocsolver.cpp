#include <rocsolver/rocsolver.h>

#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

template <class Scalar>
class Gesvdj : public Peer<Scalar> {
 public:
  static bool takes(const Case& /*timed*/) { return true; }

  Gesvdj(const Case& timed, const Matrices& input)
      : Peer<Scalar>(timed, input, SvdVectors::Thin, RightFactor::Adjoint),
        residuals_("residuals", timed.batch),
        sweeps_("sweeps", timed.batch) {
    if (rocblas_create_handle(&handle_) != rocblas_status_success)
      throw std::runtime_error("rocblas_create_handle failed");
    rocblas_set_stream(handle_, Exec().hip_stream());
  }
  ~Gesvdj() override { rocblas_destroy_handle(handle_); }

  bool run() override {
    const rocblas_svect job = this->vectors ? rocblas_svect_singular : rocblas_svect_none;
    const int m = this->m;
    const int n = this->n;
    const int k = this->k;
    const auto routine = pick<Scalar>(rocsolver_sgesvdj_strided_batched, rocsolver_dgesvdj_strided_batched,
                                      rocsolver_cgesvdj_strided_batched, rocsolver_zgesvdj_strided_batched);
    return routine(handle_, job, job, m, n, this->a(), m, m * n, 0, residuals_.data(), 100, sweeps_.data(),
                   this->s(), k, this->u(), m, m * k, this->v(), k, k * n, this->info.data(),
                   this->count) == rocblas_status_success;
  }

 private:
  rocblas_handle handle_ = nullptr;
  Kokkos::View<RealOf<Scalar>*> residuals_;
  Kokkos::View<int*> sweeps_;
};

}  // namespace

void add_rocsolver(std::vector<Library>& libraries) {
  libraries.push_back(library<Gesvdj>("rocsolver_gesvdj"));
}

}  // namespace orthobatch::perf
