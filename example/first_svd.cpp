#include <cstdio>
#include <orthobatch/orthobatch.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const int batch = 1000;
  const Kokkos::View<double***> a("A", batch, 8, 2);
  const Kokkos::View<double***> u("U", batch, 8, 2);
  const Kokkos::View<double**> s("S", batch, 2);
  const Kokkos::View<double***> vh("Vh", batch, 2, 2);
  Kokkos::deep_copy(a, 1.0);

  orthobatch::svd(Kokkos::DefaultExecutionSpace(), a, u, s, vh);

  const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), s);
  std::printf("S = %g, %g\n", values(0, 0), values(0, 1));  // 4, 0
  return std::abs(values(0, 0) - 4) < 1e-14 && values(0, 1) < 1e-14 ? 0 : 1;
}
