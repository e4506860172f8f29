// Each value of MISUSE must fail to compile with one sentence. Without one, the file compiles.
#include "orthobatch/orthobatch.hpp"

void misuse() {
  const Kokkos::DefaultExecutionSpace exec;
#if MISUSE == 1
  orthobatch::svd_values(exec, Kokkos::View<double*>(), Kokkos::View<double**>());
#elif MISUSE == 2
  orthobatch::svd_values(exec, Kokkos::View<int***>(), Kokkos::View<int**>());
#elif MISUSE == 3
  orthobatch::svd_values(exec, Kokkos::View<double***>(), Kokkos::View<float**>());
#elif MISUSE == 4
  orthobatch::qr(exec, Kokkos::View<const double***>(), Kokkos::View<double**>());
#elif MISUSE == 5  // With -ffast-math, which host calls don't mind.
  orthobatch::svd_values(exec, Kokkos::View<double***>(), Kokkos::View<double**>());
  const Kokkos::View<double**> a;
  orthobatch::serial::qr(a, Kokkos::View<double*>());
#else
  orthobatch::svd_values(exec, Kokkos::View<double***>(), Kokkos::View<double**>());
#endif
}
