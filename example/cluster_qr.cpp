// The QR of a 1023 x 32 matrix inside a kernel, with its rows spread over the four blocks of a cluster.
#include <cstdio>
#include <orthobatch/orthobatch.hpp>

int main(int argc, char** argv) {
#ifdef ORTHOBATCH_HAS_CLUSTER
  namespace cluster = orthobatch::cluster;
  const Kokkos::ScopeGuard guard(argc, argv);
  const Kokkos::Cuda exec;
  const Kokkos::View<double**> a("A", 1023, 32);
  const Kokkos::View<double*> tau("tau", 32);
  const Kokkos::View<double**> packed("QR", 1023, 32);
  const Kokkos::View<orthobatch::Status> status("status");
  Kokkos::parallel_for(
      Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {1023, 32}),
      KOKKOS_LAMBDA(int i, int j) { a(i, j) = sin(1.0 + i * (j + 1)); });

  const cluster::QrConfiguration<double> configuration(1023, 32, 4);
  cluster::launch("example", exec, configuration, 1, [=] __device__(int /*cluster*/, double* tile) {
    double* own_tau = tile + configuration.tile_size();
    cluster::load(configuration, a, tile);
    const orthobatch::Status result =
        cluster::qr(configuration, tile, own_tau, own_tau + configuration.tau_size());
    cluster::store(configuration, tile, packed);
    if (cluster::block_rank() == 0 && threadIdx.x < 32) tau(threadIdx.x) = own_tau[threadIdx.x];
    if (cluster::block_rank() == 0 && threadIdx.x == 0) status() = result;
  });

  // The factors are the ordinary ones, so Q^H A must be R.
  orthobatch::apply_q(exec, orthobatch::Side::Left, orthobatch::Op::Adjoint, packed, tau, a);
  const auto product = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), a);
  const auto r = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), packed);
  double squares = 0;
  for (int i = 0; i < 1023; ++i) {
    for (int j = 0; j < 32; ++j) squares += std::pow(product(i, j) - (i <= j ? r(i, j) : 0), 2);
  }
  std::printf("%zu bytes of shared memory in each block; |Q^H A - R| = %g\n",
              configuration.shared_memory_bytes(), std::sqrt(squares));
  const bool ok =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), status)() == orthobatch::Status::Ok;
  return ok && std::sqrt(squares) < 1e-12 ? 0 : 1;
#else
  std::printf("%s needs CUDA and sm_90 or later.\n", argc > 0 ? argv[0] : "This example");
  return 77;
#endif
}
