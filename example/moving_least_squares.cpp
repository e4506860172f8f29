// Moving least squares: each team fits a weighted quadratic to a point's neighbours, however many it has.
#include <cmath>
#include <cstdio>
#include <orthobatch/team.hpp>

using Policy = Kokkos::TeamPolicy<>;
template <class Shape>
using Scratch = Kokkos::View<Shape, Policy::execution_space::scratch_memory_space, Kokkos::MemoryUnmanaged>;

KOKKOS_INLINE_FUNCTION double field(double x, double y) { return 1 + 2 * x - y + 3 * x * y; }

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const int points = 1000;
  const int most = 30;
  const int basis = 6;
  const std::size_t work_size = orthobatch::team::lstsq_work_size<double>(most, basis, 1);
  const auto bytes =
      static_cast<int>(Scratch<double**>::shmem_size(most, basis) + Scratch<double*>::shmem_size(most) +
                       Scratch<double*>::shmem_size(basis) + Scratch<double*>::shmem_size(work_size));
  const Kokkos::View<double*> errors("errors", points);
  Kokkos::parallel_for(
      Policy(points, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(bytes)),
      KOKKOS_LAMBDA(const Policy::member_type& member) {
        const int point = member.league_rank();
        const int neighbours = 10 + point % (most - 9);
        const double centre = point * 1e-3;
        const Scratch<double**> a(member.team_scratch(0), neighbours, basis);
        const Scratch<double*> b(member.team_scratch(0), neighbours);
        const Scratch<double*> fit(member.team_scratch(0), basis);
        const Scratch<double*> work(member.team_scratch(0), work_size);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(member, neighbours), [&](int i) {
          const double radius = 0.02 * std::sqrt(i + 1.0);
          const double x = radius * std::cos(2.4 * i);
          const double y = radius * std::sin(2.4 * i);
          const double weight = 1 / (1 + 100 * radius * radius);
          const double terms[] = {1, x, y, x * x, x * y, y * y};
          for (int j = 0; j < basis; ++j) a(i, j) = weight * terms[j];
          b(i) = weight * field(centre + x, centre + y);
        });

        const orthobatch::RankResult result =
            orthobatch::team::lstsq(member, a, b, fit, work, {.scale_columns = true});

        Kokkos::single(Kokkos::PerTeam(member), [&] {
          errors(point) = result.rank == basis ? std::fabs(fit(0) - field(centre, centre)) : 1;
        });
      });

  double total = 0;
  Kokkos::parallel_reduce(
      points, KOKKOS_LAMBDA(int point, double& sum) { sum += errors(point); }, total);
  std::printf("mean error %.1e\n", total / points);
  return total / points < 1e-13 ? 0 : 1;
}
