// Proper orthogonal decomposition of snapshots whose grid is spread over the ranks. The field is three
// travelling waves, so it has six modes: a pair for each wave.
#include <cstdio>
#include <numbers>
#include <orthobatch/mpi.hpp>

namespace {

constexpr int grid_points = 20000;
constexpr int snapshots = 24;
constexpr int waves = 3;

bool decompose(MPI_Comm communicator) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm_size(communicator, &ranks);
  const std::int64_t first = std::int64_t{grid_points} * rank / ranks;
  const std::int64_t own_points = std::int64_t{grid_points} * (rank + 1) / ranks - first;

  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double**> field("snapshots", own_points, snapshots);
  const auto written = Kokkos::create_mirror_view(field);
  for (std::int64_t point = 0; point < own_points; ++point) {
    for (int time = 0; time < snapshots; ++time) {
      const double phase =
          2 * std::numbers::pi * (static_cast<double>(first + point) / grid_points - 1.0 * time / snapshots);
      for (int wave = 1; wave <= waves; ++wave) written(point, time) += std::sin(wave * phase) / wave;
    }
  }
  Kokkos::deep_copy(exec, field, written);

  // Each rank gets its points of the modes. All get the same values, and the same history of each mode.
  const Kokkos::View<double**> modes("modes", own_points, snapshots);
  const Kokkos::View<double*> values("values", snapshots);
  const Kokkos::View<double**> histories("histories", snapshots, snapshots);
  orthobatch::mpi::svd(exec, communicator, field, modes, values, histories);

  const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), values);
  double energy = 0;
  for (int mode = 0; mode < snapshots; ++mode) energy += found(mode) * found(mode);
  bool right = true;
  for (int mode = 0; mode < snapshots; ++mode) {
    const int wave = mode / 2 + 1;
    const double expected = wave <= waves ? std::sqrt(1.0 * grid_points * snapshots) / (2 * wave) : 0;
    right &= std::abs(found(mode) - expected) < 1e-13 * found(0);
    if (rank == 0 && mode <= 2 * waves)
      std::printf("mode %d holds %.1f%% of the energy\n", mode, 100 * found(mode) * found(mode) / energy);
  }
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  const bool right = decompose(MPI_COMM_WORLD);
  Kokkos::finalize();
  MPI_Finalize();
  return right ? 0 : 1;
}
