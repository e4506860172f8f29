// A multigrid prolongator's blocks: each team orthonormalises the null space on its aggregate, in scratch.
#include <cmath>
#include <cstdio>
#include <orthobatch/team.hpp>

using Policy = Kokkos::TeamPolicy<>;
template <class Shape>
using Scratch = Kokkos::View<Shape, Policy::execution_space::scratch_memory_space, Kokkos::MemoryUnmanaged>;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const int aggregates = 1000;
  const int most = 27;
  const int modes = 3;
  const std::size_t work_size = orthobatch::team::orthonormalize_work_size<double>(most, modes);
  const auto bytes =
      static_cast<int>(Scratch<double**>::shmem_size(most, modes) + Scratch<double*>::shmem_size(work_size));
  const Kokkos::View<double***> prolongator("prolongator", aggregates, most, modes);
  const Kokkos::View<double***> coarse("coarse null space", aggregates, modes, modes);
  Kokkos::parallel_for(
      Policy(aggregates, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(bytes)),
      KOKKOS_LAMBDA(const Policy::member_type& member) {
        const int aggregate = member.league_rank();
        const int unknowns = modes + aggregate % (most - modes + 1);
        const Scratch<double**> block(member.team_scratch(0), unknowns, modes);
        const Scratch<double*> work(member.team_scratch(0), work_size);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(member, unknowns), [&](int i) {
          for (int mode = 0; mode < modes; ++mode) block(i, mode) = std::pow(0.1 * (i + 1), mode);
        });

        // Q replaces the block, and nothing of size m x m is formed.
        orthobatch::team::orthonormalize(member, block, block,
                                         Kokkos::subview(coarse, aggregate, Kokkos::ALL, Kokkos::ALL), work);

        Kokkos::parallel_for(Kokkos::TeamThreadRange(member, unknowns), [&](int i) {
          for (int mode = 0; mode < modes; ++mode) prolongator(aggregate, i, mode) = block(i, mode);
        });
      });

  // The coarse null space must prolong to the fine one: 0.3^2 for the last mode at the third unknown.
  double total = 0;
  Kokkos::parallel_reduce(
      aggregates,
      KOKKOS_LAMBDA(int aggregate, double& error) {
        double fine = 0;
        for (int mode = 0; mode < modes; ++mode)
          fine += prolongator(aggregate, 2, mode) * coarse(aggregate, mode, 2);
        error += std::fabs(fine - 0.09);
      },
      total);
  std::printf("mean error %.1e\n", total / aggregates);
  return total / aggregates < 1e-14 ? 0 : 1;
}
