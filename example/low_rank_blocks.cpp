// Truncates the blocks of a hierarchical matrix, whose sizes differ, with one SVD call.
#include <cmath>
#include <cstdio>
#include <orthobatch/orthobatch.hpp>

KOKKOS_INLINE_FUNCTION double interaction(int i, int j) { return 1.0 / (60 + i - j); }

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const int blocks = 200;
  const int most = 24;
  const Kokkos::View<double***> a("A", blocks, most, most);
  const Kokkos::View<double***> u("U", blocks, most, most);
  const Kokkos::View<double***> vh("Vh", blocks, most, most);
  const Kokkos::View<double**> s("S", blocks, most);
  const Kokkos::View<int**> shapes("shapes", blocks, 2);
  Kokkos::parallel_for(
      blocks, KOKKOS_LAMBDA(int block) {
        shapes(block, 0) = 8 + block % 17;
        shapes(block, 1) = 8 + block % 13;
        for (int i = 0; i < shapes(block, 0); ++i) {
          for (int j = 0; j < shapes(block, 1); ++j) a(block, i, j) = interaction(i, j);
        }
      });

  orthobatch::svd(Kokkos::DefaultExecutionSpace(), orthobatch::varying(a, shapes), u, s, vh);

  // The padding of S is zero, so the count needn't know the block's size.
  int good = 0;
  Kokkos::parallel_reduce(
      blocks,
      KOKKOS_LAMBDA(int block, int& count) {
        int rank = 0;
        double entry = 0;
        for (; rank < most && s(block, rank) > 1e-8 * s(block, 0); ++rank)
          entry += u(block, 7, rank) * s(block, rank) * vh(block, rank, 5);
        count += rank <= 5 && std::fabs(entry - interaction(7, 5)) <= 1e-8 * s(block, 0) ? 1 : 0;
      },
      good);
  std::printf("%d of %d blocks have rank 5 or less, to 8 digits\n", good, blocks);
  return good == blocks ? 0 : 1;
}
