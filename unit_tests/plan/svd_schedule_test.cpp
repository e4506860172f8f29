#include "orthobatch/plan/svd_schedule.hpp"

#include <gtest/gtest.h>

#include "orthobatch/plan/svd_tuning.hpp"
#include "support/runner.hpp"

namespace orthobatch::detail {
namespace {

using enum SvdVectors;
using testing::amd_limits;
using testing::nvidia_limits;
constexpr std::size_t cap = SvdOptions{}.max_workspace_bytes;

/// Calls `check(scalar, shape)` for every scalar, every job and shapes up to 64 x 64.
template <class Check>
void for_small_problems(const Check& check) {
  for (const testing::Precision precision : testing::all_precisions) {
    for (int rows = 1; rows <= 64; ++rows) {
      for (int columns = rows; columns >= 1; columns -= 3) {
        for (const auto& [left, right] : {std::pair{None, None}, {All, None}, {Thin, Thin}, {All, All}}) {
          const int batch = rows % 2 == columns % 2 ? 100000 : 3;
          check(testing::kind_of(precision), canonical_shape(batch, rows, columns, left, right));
        }
      }
    }
  }
}

::testing::AssertionResult holds(const SvdSchedule& schedule, ScalarKind scalar, const SvdShape& shape,
                                 const DeviceLimits& limits) {
  const Rung& rung = rungs_of(scalar, limits.lanes)[schedule.variant];
  if (schedule.route == SvdRoute::RegisterJacobi && schedule.workspace_bytes == 0 &&
      schedule.scratch_bytes <= limits.scratch_bytes && schedule.lanes <= limits.lanes &&
      schedule.lanes * schedule.groups <= rung.threads && schedule.lanes * rung.rows >= shape.rows &&
      (!shape.with_right || schedule.lanes * rung.right_rows >= shape.columns) &&
      schedule.groups / schedule.matrices * rung.columns >= shape.columns &&
      std::int64_t{schedule.teams} * schedule.matrices >= shape.batch) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << shape.rows << " x " << shape.columns << " of " << scalar.bytes() << " bytes";
}

TEST(Schedule, KeepsEveryShapeTo64InRegistersOnNvidiaAndAmd) {
  for (const DeviceLimits& limits : {nvidia_limits, amd_limits}) {
    for_small_problems([&](ScalarKind scalar, const SvdShape& shape) {
      EXPECT_TRUE(holds(schedule_svd(scalar, shape, limits, cap), scalar, shape, limits));
    });
  }
}

TEST(Schedule, PacksEveryShapeTo64OnACpu) {
  for_small_problems([](ScalarKind scalar, const SvdShape& shape) {
    const SvdSchedule schedule = schedule_svd(scalar, shape, {.pack_bytes = 64}, cap);
    EXPECT_EQ(schedule.route, SvdRoute::PackedJacobi);
    EXPECT_EQ(schedule.workspace_bytes, 0U);
  });
}

TEST(Schedule, FillsAPackWithRowsOnlyWhereMatricesAreTooFew) {
  const auto share = [](int batch, int threads) {
    const SvdSchedule schedule = schedule_svd(kind_of<float>, canonical_shape(batch, 32, 32, Thin, Thin),
                                              {.concurrency = threads, .pack_bytes = 32}, cap);
    return std::tuple(schedule.teams, schedule.matrices);
  };
  EXPECT_EQ(share(1, 1), std::tuple(1, 1));
  EXPECT_EQ(share(4, 1), std::tuple(1, 4));
  EXPECT_EQ(share(32, 16), std::tuple(16, 2));
  EXPECT_EQ(share(8001, 16), std::tuple(1001, 8));
}

TEST(Schedule, RefusesNothingWhenScratchIsTiny) {
  DeviceLimits limits = nvidia_limits;
  limits.scratch_bytes = 3000;
  int in_registers = 0;
  int on_teams = 0;
  for_small_problems([&](ScalarKind scalar, const SvdShape& shape) {
    const SvdSchedule schedule = schedule_svd(scalar, shape, limits, cap);
    if (schedule.route == SvdRoute::TeamJacobi || schedule.route == SvdRoute::BlockedJacobi) {
      ++on_teams;
      EXPECT_TRUE(schedule.scratch_bytes <= limits.scratch_bytes && schedule.workspace_bytes > 0);
    } else {
      ++in_registers;
      EXPECT_TRUE(holds(schedule, scalar, shape, limits));
    }
  });
  EXPECT_GT(in_registers, 0);
  EXPECT_GT(on_teams, 0);
}

TEST(Schedule, KeepsTheWorkspaceUnderItsCapButGrantsOneMatrix) {
  for (const SvdMethod method : {SvdMethod::Auto, SvdMethod::Jacobi, SvdMethod::BidiagonalQr}) {
    for (const int rows : {250, 900}) {
      const SvdShape shape = canonical_shape(100000, rows, 200, Thin, Thin);
      const std::size_t one = schedule_svd(kind_of<double>, shape, nvidia_limits, 0, method).workspace_bytes;
      const SvdSchedule capped = schedule_svd(kind_of<double>, shape, nvidia_limits, 10 * one + 5, method);
      EXPECT_EQ(capped.chain ? capped.chain->matrices : capped.teams, 10);
      EXPECT_LE(capped.workspace_bytes, 10 * one);
    }
  }
}

TEST(Schedule, NeedsAtMostTwelveSquaresAndTwoCopiesAbove64) {
  for (const DeviceLimits& limits : {nvidia_limits, amd_limits, DeviceLimits{.pack_bytes = 64}}) {
    for (const testing::Precision precision : testing::all_precisions) {
      const ScalarKind scalar = testing::kind_of(precision);
      for (const std::size_t k : {65, 81, 97, 129, 513, 3000}) {
        for (const std::size_t m : {k, k + k / 3, 2 * k, 300 * k}) {
          for (const SvdMethod method :
               {SvdMethod::DivideAndConquer, SvdMethod::Jacobi, SvdMethod::BidiagonalQr}) {
            const SvdShape shape = canonical_shape(1, static_cast<int>(m), static_cast<int>(k), Thin, Thin);
            EXPECT_LE(schedule_svd(scalar, shape, limits, cap, method).workspace_bytes,
                      (12 * k * k + 2 * m * k) * scalar.bytes())
                << m << " x " << k << " of " << scalar.bytes() << " bytes, method "
                << static_cast<int>(method);
          }
        }
      }
    }
  }
}

TEST(Schedule, TakesTheRouteThatTheMethodNames) {
  const auto route = [](int rows, int columns, SvdMethod method) {
    return schedule_svd(kind_of<double>, canonical_shape(50, rows, columns, Thin, Thin), nvidia_limits, cap,
                        method)
        .whole_route();
  };
  EXPECT_EQ(route(200, 200, SvdMethod::Auto), SvdRoute::DivideAndConquer);
  EXPECT_EQ(route(200, 200, SvdMethod::Jacobi), SvdRoute::BlockedJacobi);
  EXPECT_EQ(route(200, 900, SvdMethod::Jacobi), SvdRoute::QrJacobi);
  EXPECT_EQ(route(2000, 2000, SvdMethod::Jacobi), SvdRoute::TeamJacobi);
  EXPECT_EQ(route(3, 3, SvdMethod::DivideAndConquer), SvdRoute::DivideAndConquer);
  EXPECT_EQ(route(3, 3, SvdMethod::BidiagonalQr), SvdRoute::BidiagonalQr);
}

TEST(Schedule, AWideMatrixSwapsItsJobs) {
  const SvdShape shape = canonical_shape(1, 3, 7, None, All);
  EXPECT_EQ(std::tuple(shape.rows, shape.columns, shape.left_columns, shape.with_right),
            std::tuple(7, 3, 7, false));
}

}  // namespace
}  // namespace orthobatch::detail
