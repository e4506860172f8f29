// A particle update that keeps only the rotation of each deformation gradient. The 3 x 3 call stays in
// registers.
#include <cmath>
#include <cstdio>
#include <orthobatch/serial.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const int particles = 10000;
  double total = 0;
  Kokkos::parallel_reduce(
      particles,
      KOKKOS_LAMBDA(int particle, double& error) {
        // A rotation about z, after a stretch that turns every other particle inside out.
        const double cosine = std::cos(particle * 0.01);
        const double sine = std::sin(particle * 0.01);
        const double depth = particle % 2 == 0 ? 0.5 : -0.5;
        const double gradient[3][3] = {{2 * cosine, -sine, 0}, {2 * sine, cosine, 0}, {0, 0, depth}};

        double rotation[3][3];
        double stretch[3][3];
        const orthobatch::Status status =
            orthobatch::serial::polar(gradient, rotation, stretch, {.proper = true});

        const double own = std::fabs(rotation[1][0] - sine) + std::fabs(stretch[2][2] - depth);
        error += status == orthobatch::Status::Ok ? own : 1;
      },
      total);
  std::printf("mean error %.1e\n", total / particles);
  return total / particles < 1e-14 ? 0 : 1;
}
