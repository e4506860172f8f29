// Times the calls inside a kernel beside Kokkos Kernels', on the same default Views, in double.
#include <KokkosBatched_ApplyPivot_Decl.hpp>
#include <KokkosBatched_QR_Decl.hpp>
#include <KokkosBatched_SVD_Decl.hpp>
#include <KokkosBatched_SolveUTV_Decl.hpp>
#include <KokkosBatched_UTV_Decl.hpp>
#include <cstdio>

#include "program.hpp"
#include "solver.hpp"

namespace orthobatch::perf {
namespace {

enum class Routine { SerialSvd, SerialQr, TeamQr, TeamLstsq };

constexpr double least_ratio = 2;

/// Holds a team's threads to 128 registers, as docs/in-kernel.md advises.
using Bounds = Kokkos::LaunchBounds<512>;

/// Each routine leaves something in `out` on which both libraries must agree.
template <class Space>
struct Arrays {
  Kokkos::View<double***, Space> a;
  Kokkos::View<double***, Space> u;
  Kokkos::View<double***, Space> v;
  Kokkos::View<double**, Space> b;
  Kokkos::View<double**, Space> out;
  Kokkos::View<int**, Space> pivots;
  Kokkos::View<double**, Space> work;
  /// Kokkos Kernels needs its work contiguous, and a team is better served by that too.
  Kokkos::View<double**, Kokkos::LayoutRight, Space> contiguous;
};

template <class Space, Routine routine, bool ours>
struct Kernel : Arrays<Space> {
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;

  template <class View>
  static KOKKOS_INLINE_FUNCTION auto own(const View& view, int index) {
    if constexpr (View::rank == 3) {
      return Kokkos::subview(view, index, Kokkos::ALL, Kokkos::ALL);
    } else {
      return Kokkos::subview(view, index, Kokkos::ALL);
    }
  }

  /// Kokkos Kernels has only the full U. Ours is timed on it too.
  KOKKOS_FUNCTION void operator()(int i) const {
    using namespace KokkosBatched;
    const auto matrix = own(this->a, i);
    const auto result = own(this->out, i);
    if constexpr (routine == Routine::SerialSvd && ours) {
      serial::svd(matrix, own(this->u, i), result, own(this->v, i), own(this->work, i));
    } else if constexpr (routine == Routine::SerialSvd) {
      SerialSVD::invoke(SVD_USV_Tag(), matrix, own(this->u, i), result, own(this->v, i),
                        own(this->contiguous, i));
    } else {
      if constexpr (ours) {
        serial::qr(matrix, result);
      } else {
        SerialQR<Algo::QR::Unblocked>::invoke(matrix, result, own(this->contiguous, i));
      }
      result(0) = matrix(matrix.extent(1) - 1, matrix.extent(1) - 1);
    }
  }

  KOKKOS_FUNCTION void operator()(const Member& member) const {
    using namespace KokkosBatched;
    const int i = member.league_rank();
    const auto matrix = own(this->a, i);
    const auto result = own(this->out, i);
    const auto cells = own(this->contiguous, i);
    if constexpr (routine == Routine::TeamQr) {
      if constexpr (ours) {
        team::qr(member, matrix, result, cells);
      } else {
        TeamVectorQR<Member, Algo::QR::Unblocked>::invoke(member, matrix, result, cells);
        member.team_barrier();
      }
      Kokkos::single(Kokkos::PerTeam(member),
                     [&] { result(0) = matrix(matrix.extent(1) - 1, matrix.extent(1) - 1); });
    } else if constexpr (ours) {
      team::lstsq(member, matrix, own(this->b, i), result, cells);
    } else {
      int rank = 0;
      const auto left = own(this->u, i);
      TeamVectorUTV<Member, Algo::UTV::Unblocked>::invoke(member, matrix, own(this->pivots, i), left,
                                                          own(this->v, i), cells, rank);
      member.team_barrier();
      TeamVectorSolveUTV<Member, Algo::UTV::Unblocked>::invoke(
          member, rank, left, matrix, own(this->v, i), own(this->pivots, i), result, own(this->b, i), cells);
    }
  }
};

/// The best time over a few team shapes, and the first matrix's result.
template <class Space, Routine routine, bool ours>
std::pair<double, double> time_kernel(const Arrays<Space>& arrays,
                                      const Kokkos::View<double***, Space>& input, int samples) {
  const Kernel<Space, routine, ours> kernel{arrays};
  const int count = input.extent_int(0);
  double best = std::numeric_limits<double>::infinity();
  const auto time = [&](const auto& policy) {
    for (int sample = 0; sample < samples; ++sample) {
      Kokkos::deep_copy(arrays.a, input);
      Kokkos::deep_copy(arrays.b, 1);
      const Kokkos::Timer timer;
      Kokkos::parallel_for(policy, kernel);
      Kokkos::fence();
      best = std::min(best, 1e3 * timer.seconds());
    }
  };
  if constexpr (routine == Routine::SerialSvd || routine == Routine::SerialQr) {
    time(Kokkos::RangePolicy<Space>(0, count));
  } else if constexpr (detail::is_gpu<Space>) {
    for (const auto& [size, length] : {std::pair{4, 8}, {8, 4}, {32, 1}, {16, 8}})
      time(Kokkos::TeamPolicy<Space, Bounds>(count, size, length));
  } else {
    time(Kokkos::TeamPolicy<Space>(count, 1));
  }
  return {best, std::abs(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), arrays.out)(0, 0))};
}

template <class Space>
void compare(const Case& timed, int samples, Report& report) {
  const int m = timed.rows;
  const int n = timed.columns;
  if (m < n) throw std::invalid_argument("--shape: Kokkos Kernels needs m >= n");
  const bool scaled_down = !detail::is_gpu<Space> && detail::is_gpu<Exec>;
  const std::size_t count = std::max<std::size_t>(timed.batch / (scaled_down ? 64 : 1), 1);
  const testing::Batch<double, typename Space::memory_space> given(count, m, n, testing::Layout::ColumnMajor);
  given.write(input_of(timed));
  const Kokkos::View<double***, Space> input("input", count, m, n);
  Kokkos::deep_copy(input, given.matrices());
  const std::size_t cells =
      std::max(serial::svd_work_size<double>(m, n), team::lstsq_work_size<double>(m, n, 1));
  const Arrays<Space> arrays{
      decltype(arrays.a)("a", count, m, n),        decltype(arrays.u)("u", count, m, m),
      decltype(arrays.v)("v", count, n, n),        decltype(arrays.b)("b", count, m),
      decltype(arrays.out)("out", count, n),       decltype(arrays.pivots)("pivots", count, n),
      decltype(arrays.work)("work", count, cells), decltype(arrays.contiguous)("work", count, cells)};
  const auto row = [&]<Routine routine>(const char* name) {
    const auto [time, result] = time_kernel<Space, routine, true>(arrays, input, samples);
    const auto [peer_time, peer_result] = time_kernel<Space, routine, false>(arrays, input, samples);
    if (!(std::abs(result - peer_result) <= 1e-9 * peer_result))
      throw std::runtime_error(std::string(name) + " disagrees");
    if (!scaled_down) {
      report.add(timed, name, time);
      report.add(timed, std::string("kokkos_kernels for ") + name, peer_time);
    }
    std::printf("%-7s %3d x %-3d %7zu %-12s %9.4g ms, Kokkos Kernels %5.2f times that%s\n", Space::name(), m,
                n, count, name, time, peer_time / time,
                peer_time < least_ratio * time ? ": target missed" : "");
  };
  row.template operator()<Routine::SerialSvd>("serial::svd");
  row.template operator()<Routine::SerialQr>("serial::qr");
  // `TeamVectorQR` takes a step for each row, and so leaves a tall matrix's memory.
  if (m != n) return;
  row.template operator()<Routine::TeamQr>("team::qr");
  row.template operator()<Routine::TeamLstsq>("team::lstsq");
}

int run(const Settings& settings, Report& report) {
  for (const Case& timed : settings.cases) {
    compare<Exec>(timed, settings.samples, report);
    if (detail::is_gpu<Exec>) compare<Kokkos::DefaultHostExecutionSpace>(timed, settings.samples, report);
  }
  return 0;
}

}  // namespace
}  // namespace orthobatch::perf

int main(int argc, char** argv) {
  return orthobatch::perf::run_program({"orthobatch_in_kernel", orthobatch::perf::run}, argc, argv);
}
