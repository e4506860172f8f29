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
  const Rung& rung = rungs_of(scalar)[schedule.variant];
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

TEST(Schedule, RefusesNothingWhenScratchIsTiny) {
  DeviceLimits limits = nvidia_limits;
  limits.scratch_bytes = 3000;
  int in_registers = 0;
  int on_teams = 0;
  for_small_problems([&](ScalarKind scalar, const SvdShape& shape) {
    const SvdSchedule schedule = schedule_svd(scalar, shape, limits, cap);
    if (schedule.route == SvdRoute::TeamJacobi) {
      ++on_teams;
      EXPECT_TRUE(schedule.scratch_bytes == 0 && schedule.workspace_bytes > 0);
    } else {
      ++in_registers;
      EXPECT_TRUE(holds(schedule, scalar, shape, limits));
    }
  });
  EXPECT_GT(in_registers, 0);
  EXPECT_GT(on_teams, 0);
}

TEST(Schedule, KeepsTheWorkspaceUnderItsCapButGrantsOneMatrix) {
  const SvdShape shape = canonical_shape(100000, 300, 200, Thin, Thin);
  const std::size_t one = schedule_svd(kind_of<double>, shape, nvidia_limits, 0).workspace_bytes;
  EXPECT_LT(one, sizeof(double) * 2 * 300 * 200);
  const SvdSchedule capped = schedule_svd(kind_of<double>, shape, nvidia_limits, 10 * one + 5);
  EXPECT_EQ(capped.teams, 10);
  EXPECT_EQ(capped.workspace_bytes, 10 * one);
}

TEST(Schedule, AWideMatrixSwapsItsJobs) {
  const SvdShape shape = canonical_shape(1, 3, 7, None, All);
  EXPECT_EQ(std::tuple(shape.rows, shape.columns, shape.left_columns, shape.with_right),
            std::tuple(7, 3, 7, false));
}

}  // namespace
}  // namespace orthobatch::detail
