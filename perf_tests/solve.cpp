// Times `lstsq`, `pinv`, `polar`, `qr_pivoted` and `varying` beside the factorisations that they are built
// on.
#include <cstdio>

#include "program.hpp"
#include "solver.hpp"
#include "targets.hpp"

namespace orthobatch::perf {
namespace {

/// The most that each should take, over the time of what it is built on.
constexpr double lstsq_allowance = 1.5;
constexpr double svd_product_allowance = 1.25;

template <class Scalar>
void time_solvers(const Case& timed, int samples, Report& report) {
  using Batch = testing::Batch<Scalar, Exec::memory_space>;
  using enum SvdVectors;
  const Exec exec;
  const auto count = static_cast<std::int64_t>(timed.batch);
  const int m = timed.rows;
  const int n = timed.columns;
  const Matrices input = input_of(timed);
  const testing::SvdBatch<Scalar, Exec::memory_space> batch(
      count, m, n, {}, {timed.layout, timed.layout, timed.layout, timed.layout});
  const auto a = batch.a.matrices();
  const auto median = [&](const auto& run) {
    const double time = sample_times(
        samples, [&] { batch.a.write(input); }, run)[samples / 2];
    const auto status = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), batch.status);
    if (std::count(status.data(), status.data() + count, Status::Ok) != count)
      throw std::runtime_error("a matrix of " + timed.name() + " failed");
    return time;
  };
  const auto print = [&](const char* routine, double time, const char* base, double base_time,
                         double allowance) {
    report.add(timed, routine, time);
    std::printf("%-48s %-11s %9.4g ms, %5.2f times %s%s\n", timed.name().c_str(), routine, time,
                time / base_time, base,
                allowance > 0 && time > allowance * base_time ? ": target missed" : "");
  };

  const Batch tau(count, std::min(m, n), 1, timed.layout);
  const QrPlan<Scalar> qr_plan(count, m, n);
  const double qr_time = median([&] { qr_plan.run(exec, a, tau.vectors(), batch.status); });
  const Batch b(count, m, 1, timed.layout);
  const Batch x(count, n, 1, timed.layout);
  Kokkos::deep_copy(b.vectors(), Scalar(1));
  const LstsqPlan<Scalar> lstsq_plan(count, m, n, 1);
  print("lstsq", median([&] { lstsq_plan.run(exec, a, b.vectors(), x.vectors(), none, batch.status); }), "qr",
        qr_time, lstsq_allowance);
  const Kokkos::View<int**> perm("perm", count, n);
  const QrPivotedPlan<Scalar> pivoted_plan(count, m, n);
  print("qr_pivoted", median([&] { pivoted_plan.run(exec, a, tau.vectors(), perm, none, batch.status); }),
        "qr", qr_time, 0);

  const auto leading = [](std::int64_t matrices) {
    return [=](const auto& view, auto... extents) {
      return Kokkos::subview(view, std::pair<std::int64_t, std::int64_t>(0, matrices),
                             std::pair(0, extents)...);
    };
  };
  const auto svd_time = [&](std::int64_t matrices, int rows, int columns) {
    const SvdPlan<Scalar> plan(matrices, rows, columns, Thin, Thin);
    const auto block = leading(matrices);
    const int k = std::min(rows, columns);
    return median([&] {
      plan.run(exec, block(a, rows, columns), block(batch.u.matrices(), rows, k), block(batch.s.vectors(), k),
               block(batch.vh.matrices(), k, columns), block(batch.status));
    });
  };
  const double whole_time = svd_time(count, m, n);
  const Batch inverse(count, n, m, timed.layout);
  const PinvPlan<Scalar> pinv_plan(count, m, n);
  print("pinv", median([&] { pinv_plan.run(exec, a, inverse.matrices(), none, batch.status); }), "svd",
        whole_time, svd_product_allowance);
  if (m >= n) {
    const PolarPlan<Scalar> plan(count, m, n);
    print("polar", median([&] { plan.run(exec, a, batch.u.matrices(), batch.vh.matrices(), batch.status); }),
          "svd", whole_time, svd_product_allowance);
  }

  // Four sizes in turn, from a quarter of the slot's sides to all of them.
  Matrices sizes;
  double sorted_time = 0;
  double sorted_qr_time = 0;
  for (int quarters = 1; quarters <= 4; ++quarters) {
    const std::array sides{(quarters * m + 3) / 4, (quarters * n + 3) / 4};
    sizes.push_back(testing::make_matrix(2, 1, [&](int i, int) { return testing::Entry(sides.at(i)); }));
    const std::int64_t matrices = (count + 4 - quarters) / 4;
    sorted_time += svd_time(matrices, sides[0], sides[1]);
    const QrPlan<Scalar> plan(matrices, sides[0], sides[1]);
    const auto block = leading(matrices);
    sorted_qr_time += median([&] {
      plan.run(exec, block(a, sides[0], sides[1]), block(tau.vectors(), std::min(sides[0], sides[1])),
               block(batch.status));
    });
  }
  const testing::Batch<int, Exec::memory_space> shapes(count, 2, 1, timed.layout);
  shapes.write(sizes);
  const SvdPlan<Scalar> plan(count, m, n, Thin, Thin, {.varying = true});
  print("varying svd", median([&] {
          plan.run(exec, varying(a, shapes.vectors()), batch.u.matrices(), batch.s.vectors(),
                   batch.vh.matrices(), batch.status);
        }),
        "sorted svd", sorted_time, interface_allowance);
  const QrPlan<Scalar> varying_qr(count, m, n, {.varying = true});
  print("varying qr",
        median([&] { varying_qr.run(exec, varying(a, shapes.vectors()), tau.vectors(), batch.status); }),
        "sorted qr", sorted_qr_time, interface_allowance);
}

int run(const Settings& settings, Report& report) {
  for (const Case& timed : settings.cases) {
    testing::with_scalar(timed.precision, [&]<class Scalar>(Scalar) {
      time_solvers<Scalar>(timed, settings.samples, report);
    });
  }
  return 0;
}

}  // namespace
}  // namespace orthobatch::perf

int main(int argc, char** argv) {
  return orthobatch::perf::run_program({"orthobatch_solve", orthobatch::perf::run}, argc, argv);
}
