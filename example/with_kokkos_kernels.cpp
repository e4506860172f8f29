// Our thin factors are ordinary Views, so Kokkos Kernels' batched GEMM and triangular solve take them as they
// are: X = R^-1 Q^T B.
#include <cmath>
#include <cstdio>
#include <orthobatch/orthobatch.hpp>
// Its older versions need Kokkos first.
#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_Trsm_Decl.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const int batch = 1000;
  const int points = 10;
  const Kokkos::View<double***> a("A", batch, points, 2);
  const Kokkos::View<double***> b("B", batch, points, 1);
  const Kokkos::View<double***> r("R", batch, 2, 2);
  const Kokkos::View<double***> x("X", batch, 2, 1);
  Kokkos::parallel_for(
      batch, KOKKOS_LAMBDA(int set) {
        for (int i = 0; i < points; ++i) {
          a(set, i, 0) = 1;
          a(set, i, 1) = i;
          b(set, i, 0) = 3 + 0.01 * set * i;
        }
      });

  orthobatch::orthonormalize(Kokkos::DefaultExecutionSpace(), a, a, r);

  double total = 0;
  Kokkos::parallel_reduce(
      batch,
      KOKKOS_LAMBDA(int set, double& error) {
        using namespace KokkosBatched;
        const auto own = [set](const auto& view) {
          return Kokkos::subview(view, set, Kokkos::ALL, Kokkos::ALL);
        };
        SerialGemm<Trans::Transpose, Trans::NoTranspose, Algo::Gemm::Unblocked>::invoke(1.0, own(a), own(b),
                                                                                        0.0, own(x));
        SerialTrsm<Side::Left, Uplo::Upper, Trans::NoTranspose, Diag::NonUnit, Algo::Trsm::Unblocked>::invoke(
            1.0, own(r), own(x));
        error += std::fabs(x(set, 0, 0) - 3) + std::fabs(x(set, 1, 0) - 0.01 * set);
      },
      total);
  std::printf("mean error %.1e\n", total / batch);
  return total / batch < 1e-13 ? 0 : 1;
}
