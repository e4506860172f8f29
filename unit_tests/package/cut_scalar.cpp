#include <orthobatch/orthobatch.hpp>

void factor(const Kokkos::View<float***>& a, const Kokkos::View<float**>& tau) {
  orthobatch::qr(Kokkos::DefaultExecutionSpace(), a, tau);
}
