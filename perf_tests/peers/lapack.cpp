#include <lapacke.h>

#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

enum class Driver { Gesdd, Gesvd };

/// A loop over the batch on one thread, with the workspace allocated once.
template <class Scalar>
class Lapack : public Peer<Scalar, Kokkos::HostSpace> {
 public:
  static bool takes(const Case& timed) { return timed.is_svd(); }

  Lapack(const Case& timed, const Matrices& input, Driver driver)
      : Peer<Scalar, Kokkos::HostSpace>(timed, input, timed.jobs().left, RightFactor::Adjoint),
        driver_(driver),
        work_(1),
        real_work_(std::size_t{7} * this->k * (std::max(this->m, this->n) + 1)),
        integer_work_(std::size_t{8} * this->k) {
    factor(0, -1);
    work_.resize(static_cast<std::size_t>(testing::to_entry(work_[0]).real()));
  }

  bool run() override {
    for (int matrix = 0; matrix < this->count; ++matrix)
      this->info(matrix) = factor(matrix, static_cast<int>(work_.size()));
    return true;
  }

 private:
  int factor(int matrix, int work_size) {
    const char job = this->vectors ? 'S' : 'N';
    const auto call = [&](const auto& routine, auto... last) {
      return routine(this->m, this->n, this->a(matrix), this->m, this->s(matrix), this->u(matrix), this->m,
                     this->v(matrix), this->k, AnyPointer{work_.data()}, work_size, last...);
    };
    const auto gesdd = [&](auto... arguments) {
      return pick<Scalar>(LAPACKE_sgesdd_work, LAPACKE_dgesdd_work, LAPACKE_cgesdd_work, LAPACKE_zgesdd_work)(
          LAPACK_COL_MAJOR, job, arguments..., integer_work_.data());
    };
    const auto gesvd = [&](auto... arguments) {
      return pick<Scalar>(LAPACKE_sgesvd_work, LAPACKE_dgesvd_work, LAPACKE_cgesvd_work, LAPACKE_zgesvd_work)(
          LAPACK_COL_MAJOR, job, job, arguments...);
    };
    if constexpr (ComplexScalar<Scalar>) {
      return driver_ == Driver::Gesdd ? call(gesdd, real_work_.data()) : call(gesvd, real_work_.data());
    } else {
      return driver_ == Driver::Gesdd ? call(gesdd) : call(gesvd);
    }
  }

  Driver driver_;
  std::vector<Scalar> work_;
  std::vector<RealOf<Scalar>> real_work_;
  std::vector<lapack_int> integer_work_;
};

template <class Scalar>
class Geqrf : public QrSolver<Scalar, Kokkos::HostSpace> {
 public:
  static bool takes(const Case& timed) { return timed.job == Job::Qr; }

  Geqrf(const Case& timed, const Matrices& input)
      : QrSolver<Scalar, Kokkos::HostSpace>(timed, input), work_(1) {
    factor(0, -1);
    work_.resize(static_cast<std::size_t>(testing::to_entry(work_[0]).real()));
  }

  bool run() override {
    bool accepted = true;
    for (int matrix = 0; matrix < this->count; ++matrix)
      accepted &= factor(matrix, static_cast<int>(work_.size())) == 0;
    return accepted;
  }

 private:
  int factor(int matrix, int work_size) {
    return pick<Scalar>(LAPACKE_sgeqrf_work, LAPACKE_dgeqrf_work, LAPACKE_cgeqrf_work, LAPACKE_zgeqrf_work)(
        LAPACK_COL_MAJOR, this->m, this->n, this->a(matrix), this->m, this->tau(matrix),
        AnyPointer{work_.data()}, work_size);
  }

  std::vector<Scalar> work_;
};

}  // namespace

void add_lapack(std::vector<Library>& libraries) {
  libraries.push_back(library<Lapack>("lapack_gesdd", Driver::Gesdd));
  libraries.push_back(library<Lapack>("lapack_gesvd", Driver::Gesvd));
  libraries.push_back(library<Geqrf>("lapack_geqrf"));
}

}  // namespace orthobatch::perf
