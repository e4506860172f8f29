#include <KokkosBatched_QR_Decl.hpp>
#include <KokkosBatched_SVD_Decl.hpp>

#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

/// It gives a matrix one thread and full bases, so a larger one would take minutes or all memory.
bool is_small(const Case& timed) { return std::max(timed.rows, timed.columns) <= 128; }

template <class Real>
struct SerialSvdKernel {
  using Matrices = Kokkos::View<Real***, Kokkos::LayoutStride>;

  Matrices a;
  Matrices u;
  Kokkos::View<Real**, Kokkos::LayoutStride> s;
  Matrices vh;
  Kokkos::View<Real**, Kokkos::LayoutRight> work;
  Kokkos::View<int*> info;
  bool vectors;

  KOKKOS_FUNCTION void operator()(int index) const {
    const auto matrix = Kokkos::subview(a, index, Kokkos::ALL, Kokkos::ALL);
    const auto values = Kokkos::subview(s, index, Kokkos::ALL);
    const auto own_work = Kokkos::subview(work, index, Kokkos::ALL);
    info(index) =
        vectors
            ? KokkosBatched::SerialSVD::invoke(KokkosBatched::SVD_USV_Tag(), matrix,
                                               Kokkos::subview(u, index, Kokkos::ALL, Kokkos::ALL), values,
                                               Kokkos::subview(vh, index, Kokkos::ALL, Kokkos::ALL), own_work)
            : KokkosBatched::SerialSVD::invoke(KokkosBatched::SVD_S_Tag(), matrix, values, own_work);
  }
};

/// One thread to a matrix. It has real scalars and full bases only, and no useful cap on its iterations.
template <class Scalar>
class SerialSvd : public Peer<Scalar> {
 public:
  static bool takes(const Case& timed) {
    return timed.is_svd() && !ComplexScalar<Scalar> && timed.input == "random" && is_small(timed);
  }

  SerialSvd(const Case& timed, const Matrices& input)
      : Peer<Scalar>(timed, input, SvdVectors::All, RightFactor::Adjoint),
        work_("work", timed.batch, std::max(timed.rows, timed.columns)) {}

  bool run() override {
    if constexpr (!ComplexScalar<Scalar>) {
      const auto& arrays = this->arrays;
      Kokkos::parallel_for(
          "SerialSVD", this->count,
          SerialSvdKernel<Scalar>{arrays.a.matrices(), arrays.u.matrices(), arrays.s.vectors(),
                                  arrays.vh.matrices(), work_, this->info, this->vectors});
    }
    return true;
  }

 private:
  Kokkos::View<Scalar**, Kokkos::LayoutRight> work_;
};

template <class Real>
struct SerialQrKernel {
  Kokkos::View<Real***, Kokkos::LayoutStride> a;
  Kokkos::View<Real**, Kokkos::LayoutStride> tau;
  Kokkos::View<Real**, Kokkos::LayoutRight> work;

  KOKKOS_FUNCTION void operator()(int index) const {
    KokkosBatched::SerialQR<KokkosBatched::Algo::QR::Unblocked>::invoke(
        Kokkos::subview(a, index, Kokkos::ALL, Kokkos::ALL), Kokkos::subview(tau, index, Kokkos::ALL),
        Kokkos::subview(work, index, Kokkos::ALL));
  }
};

template <class Scalar>
class SerialQr : public QrSolver<Scalar> {
 public:
  static bool takes(const Case& timed) {
    return timed.job == Job::Qr && !ComplexScalar<Scalar> && timed.rows >= timed.columns && is_small(timed);
  }

  SerialQr(const Case& timed, const Matrices& input)
      : QrSolver<Scalar>(timed, input), work_("work", timed.batch, timed.columns) {}

  bool run() override {
    if constexpr (!ComplexScalar<Scalar>) {
      Kokkos::parallel_for(
          "SerialQR", this->count,
          SerialQrKernel<Scalar>{this->arrays.input.matrices(), this->arrays.tau.vectors(), work_});
    }
    return true;
  }

  /// Its tau is the reciprocal of LAPACK's.
  [[nodiscard]] std::vector<testing::QrResult> read(const Indices& indices) const override {
    std::vector<testing::QrResult> results = this->arrays.read(indices);
    for (testing::QrResult& result : results) {
      for (int i = 0; i < result.tau.rows(); ++i) result.tau(i, 0) = testing::Entry(1) / result.tau(i, 0);
    }
    return results;
  }

 private:
  Kokkos::View<Scalar**, Kokkos::LayoutRight> work_;
};

}  // namespace

void add_kokkos_kernels(std::vector<Library>& libraries) {
  libraries.push_back(either(library<SerialSvd>("kokkos_kernels"), library<SerialQr>("kokkos_kernels")));
}

}  // namespace orthobatch::perf
