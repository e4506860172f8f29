// Cuts a photograph into tiles, factors them all in one call, and writes its low-rank approximations.
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <orthobatch/orthobatch.hpp>

#include "picture.hpp"

namespace demo {
namespace {

constexpr int side = 32;

using Exec = Kokkos::DefaultExecutionSpace;
using Matrices = Kokkos::View<float***, Kokkos::LayoutRight, Kokkos::HostSpace>;

struct Factors {
  explicit Factors(std::size_t count)
      : u("U", count, side, side), s("S", count, side), vh("Vh", count, side, side) {}

  /// An entry of a tile's approximation of the given rank.
  [[nodiscard]] double entry(std::size_t tile, int row, int column, int rank) const {
    double sum = 0;
    for (int k = 0; k < rank; ++k) sum += double{u(tile, row, k)} * s(tile, k) * vh(tile, k, column);
    return sum;
  }

  Matrices u;
  Kokkos::View<float**, Kokkos::LayoutRight, Kokkos::HostSpace> s;
  Matrices vh;
  double milliseconds = 0;
};

int tiles_over(int pixels) { return (pixels + side - 1) / side; }

/// Calls `visit(tile, row, column, sample)` for each entry of each channel's tiles. Tiles that reach past the
/// edge repeat the last sample inside; `inside` is false there.
template <class Visit>
void for_each_entry(const Picture& picture, const Visit& visit) {
  const std::size_t across = tiles_over(picture.width);
  for (int y = 0; y < tiles_over(picture.height) * side; ++y) {
    for (int x = 0; x < tiles_over(picture.width) * side; ++x) {
      for (int channel = 0; channel < Picture::channels; ++channel) {
        visit((y / side * across + x / side) * Picture::channels + channel, y % side, x % side,
              picture.index(std::min(x, picture.width - 1), std::min(y, picture.height - 1), channel),
              x < picture.width && y < picture.height);
      }
    }
  }
}

Matrices cut_into_tiles(const Picture& picture) {
  const std::size_t count =
      std::size_t{Picture::channels} * tiles_over(picture.width) * tiles_over(picture.height);
  Matrices tiles("tiles", count, side, side);
  for_each_entry(picture, [&](std::size_t tile, int row, int column, std::size_t sample, bool /*inside*/) {
    tiles(tile, row, column) = picture.samples[sample];
  });
  return tiles;
}

Factors factor_with_orthobatch(const Matrices& tiles) {
  Factors factors(tiles.extent(0));
  const Exec exec;
  const auto on_device = [](const auto& view) {
    return Kokkos::create_mirror_view_and_copy(Exec::memory_space(), view);
  };
  const auto a = on_device(tiles);
  const auto u = on_device(factors.u);
  const auto s = on_device(factors.s);
  const auto vh = on_device(factors.vh);
  for (int run = 0; run < 2; ++run) {  // The first run also loads the kernel.
    const Kokkos::Timer timer;
    orthobatch::svd(exec, a, u, s, vh);
    exec.fence();
    factors.milliseconds = 1e3 * timer.seconds();
  }
  Kokkos::deep_copy(factors.u, u);
  Kokkos::deep_copy(factors.s, s);
  Kokkos::deep_copy(factors.vh, vh);
  return factors;
}

/// LAPACK reads a row-major tile as its transpose, so it is handed Vh for U and U for Vh.
Factors factor_with_lapack(const Matrices& tiles) {
  Factors factors(tiles.extent(0));
  std::vector<float> copy(std::size_t{side} * side);
  std::vector<float> work(16 * copy.size());
  std::vector<lapack_int> integers(std::size_t{8} * side);
  const Kokkos::Timer timer;
  for (std::size_t tile = 0; tile < tiles.extent(0); ++tile) {
    std::copy_n(&tiles(tile, 0, 0), copy.size(), copy.data());
    const lapack_int info =
        LAPACKE_sgesdd_work(LAPACK_COL_MAJOR, 'S', side, side, copy.data(), side, &factors.s(tile, 0),
                            &factors.vh(tile, 0, 0), side, &factors.u(tile, 0, 0), side, work.data(),
                            static_cast<lapack_int>(work.size()), integers.data());
    if (info != 0) throw std::runtime_error("LAPACK's sgesdd failed with info " + std::to_string(info));
  }
  factors.milliseconds = 1e3 * timer.seconds();
  return factors;
}

/// Prints the worst tile's errors. Returns whether they are within Orthobatch's contract.
bool report(const char* name, const Matrices& tiles, const Factors& factors) {
  double residual = 0;
  double orthogonality = 0;
  const auto raise = [](double& worst, double error) {
    worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
  };
  for (std::size_t tile = 0; tile < tiles.extent(0); ++tile) {
    double squared_error = 0;
    double squared_norm = 0;
    for (int i = 0; i < side; ++i) {
      for (int j = 0; j < side; ++j) {
        squared_error += std::pow(tiles(tile, i, j) - factors.entry(tile, i, j, side), 2);
        squared_norm += std::pow(tiles(tile, i, j), 2);
        double left = i == j ? -1 : 0;
        double right = left;
        for (int k = 0; k < side; ++k) {
          left += double{factors.u(tile, k, i)} * factors.u(tile, k, j);
          right += double{factors.vh(tile, i, k)} * factors.vh(tile, j, k);
        }
        raise(orthogonality, std::abs(left));
        raise(orthogonality, std::abs(right));
      }
    }
    raise(residual, squared_error == 0 ? 0 : std::sqrt(squared_error / squared_norm));
  }
  std::printf("%-28s %10.3f %10.1e %14.1e\n", name, factors.milliseconds, residual, orthogonality);
  return std::max(residual, orthogonality) <=
         2 * (side + std::sqrt(side) + 8) * std::numeric_limits<float>::epsilon();
}

void write_approximation(const Picture& original, const Factors& factors, int rank, const std::string& path) {
  Picture picture = original;
  double squared_error = 0;
  for_each_entry(picture, [&](std::size_t tile, int row, int column, std::size_t sample, bool inside) {
    if (!inside) return;
    picture.samples[sample] =
        static_cast<unsigned char>(std::clamp(std::lround(factors.entry(tile, row, column, rank)), 0L, 255L));
    squared_error += std::pow(picture.samples[sample] - original.samples[sample], 2);
  });
  write_png(path, picture);
  std::printf("Rank %d, with an RMS error of %4.1f levels: %s\n", rank,
              std::sqrt(squared_error / static_cast<double>(picture.samples.size())), path.c_str());
}

int run(const std::filesystem::path& image, const std::filesystem::path& folder) {
  const Picture picture = read_picture(image);
  const Matrices tiles = cut_into_tiles(picture);
  std::printf("%s: %d x %d pixels, cut into %zu matrices of %d x %d floats\n", image.c_str(), picture.width,
              picture.height, tiles.extent(0), side, side);
  std::printf("Back end: %s\n\n%-28s %10s %10s %14s\n", Exec::name(), "", "ms", "residual", "orthogonality");
  const Factors ours = factor_with_orthobatch(tiles);
  if (!report("orthobatch::svd, one call", tiles, ours)) throw std::runtime_error("the factors are wrong");
  const Factors theirs = factor_with_lapack(tiles);
  report("LAPACK sgesdd, a loop", tiles, theirs);
  std::printf("LAPACK's time over ours: %.1f\n\n", theirs.milliseconds / ours.milliseconds);

  std::filesystem::create_directories(folder);
  for (const int rank : {1, 2, 4, 8}) {
    write_approximation(picture, ours, rank,
                        folder / (image.stem().string() + "-rank" + std::to_string(rank) + ".png"));
  }
  return 0;
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  if (argc != 3) throw std::invalid_argument("usage: orthobatch_demo IMAGE OUTPUT_FOLDER");
  return demo::run(argv[1], argv[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "orthobatch_demo: %s\n", error.what());
  return 1;
}
