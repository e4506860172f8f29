// Fits a line to each of many sets of points: Q^H b by `apply_q`, then a back substitution with R.
#include <cstdio>
#include <orthobatch/orthobatch.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const int batch = 1000;
  const int points = 10;
  const Kokkos::View<double***> a("A", batch, points, 2);
  const Kokkos::View<double**> b("b", batch, points);
  const Kokkos::View<double**> tau("tau", batch, 2);
  Kokkos::parallel_for(
      batch, KOKKOS_LAMBDA(int set) {
        for (int x = 0; x < points; ++x) {
          a(set, x, 0) = 1;
          a(set, x, 1) = x;
          b(set, x) = 3 + set * x;
        }
      });

  orthobatch::qr(exec, a, tau);
  orthobatch::apply_q(exec, orthobatch::Side::Left, orthobatch::Op::Adjoint, a, tau, b);

  const auto r = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), a);
  const auto c = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), b);
  const double slope = c(7, 1) / r(7, 1, 1);
  const double offset = (c(7, 0) - r(7, 0, 1) * slope) / r(7, 0, 0);
  std::printf("y = %g + %g x\n", offset, slope);  // 3 + 7 x
  return std::abs(offset - 3) < 1e-12 && std::abs(slope - 7) < 1e-12 ? 0 : 1;
}
