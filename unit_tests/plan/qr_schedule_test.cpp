#include "orthobatch/plan/qr_schedule.hpp"

#include <gtest/gtest.h>

#include "support/runner.hpp"

namespace orthobatch::detail {
namespace {

using testing::amd_limits;
using testing::nvidia_limits;
constexpr DeviceLimits short_of_scratch{.lanes = 32, .concurrency = 2048, .scratch_bytes = 6000};

/// Calls `check(schedule, shape)` for every scalar and routine.
template <class Check>
void for_routines(const DeviceLimits& limits, int rows, int columns, const Check& check) {
  for (const testing::Precision precision : testing::all_precisions) {
    for (const QrRoutine routine :
         {QrRoutine::Factor, QrRoutine::Form, QrRoutine::Apply, QrRoutine::Orthonormalize}) {
      const bool thin = routine == QrRoutine::Form || routine == QrRoutine::Orthonormalize;
      const QrShape shape{routine, 100, rows, columns, thin ? std::min(rows, columns) : columns, true};
      SCOPED_TRACE(::testing::Message()
                   << rows << " x " << columns << ", routine " << static_cast<int>(routine) << ", scalar "
                   << static_cast<int>(precision));
      check(schedule_qr(default_planner(testing::kind_of(precision), limits), shape, ~std::size_t{0}), shape);
    }
  }
}

TEST(QrSchedule, KeepsEveryShapeTo64OnChip) {
  for (const DeviceLimits& limits : {nvidia_limits, amd_limits, DeviceLimits{.pack_bytes = 16}}) {
    for (int rows = 1; rows <= 64; ++rows) {
      for (int columns = 64; columns > 0; columns -= 7) {
        for_routines(limits, rows, columns, [](const ChainSchedule& schedule, const QrShape&) {
          EXPECT_EQ(schedule.route, QrRoute::OnChip);
          EXPECT_EQ(schedule.workspace_bytes, 0U);
        });
      }
    }
  }
}

TEST(QrSchedule, StaysWithinTheScratchAndTwiceTheInput) {
  for (const DeviceLimits& limits :
       {nvidia_limits, amd_limits, short_of_scratch, DeviceLimits{.pack_bytes = 64}}) {
    for (const int rows : {2, 33, 129, 257, 1025, 2049, 100000}) {
      for (const int columns : {1, 31, 33, 64, 65, 600}) {
        for_routines(limits, rows, columns, [&](const ChainSchedule& schedule, const QrShape& shape) {
          EXPECT_LE(schedule.scratch_bytes, limits.scratch_bytes);
          EXPECT_LE(schedule.workspace_bytes,
                    2 * shape.batch * rows * columns * schedule.planner.scalar.bytes() + 64);
        });
      }
    }
  }
}

TEST(QrSchedule, TakesTheTreeForTallShapesAndPanelsForLargeOnes) {
  const PassPlanner planner = default_planner(kind_of<float>, nvidia_limits);
  const auto route = [&](int rows, int columns) {
    return schedule_qr(planner, {QrRoutine::Factor, 8, rows, columns, columns}, 1U << 30U).route;
  };
  EXPECT_EQ(route(1023, 32), QrRoute::OnChip);
  EXPECT_EQ(route(512, 512), QrRoute::Blocked);
  EXPECT_EQ(route(100000, 32), QrRoute::Tree);
}

TEST(QrSchedule, StreamsFewColumnsUnlessTheTreeIsFaster) {
  const PassPlanner planner = default_planner(kind_of<float>, nvidia_limits);
  EXPECT_TRUE(planner.streaming(1, 2000, 8, true));
  EXPECT_TRUE(planner.streaming(500, 1000000, 2, true));
  EXPECT_FALSE(planner.streaming(1, 1000000, 2, true));
  EXPECT_FALSE(planner.streaming(32, 1000000, 3, true));
  EXPECT_FALSE(planner.streaming(500, 100000, 8, true));
  EXPECT_FALSE(planner.streaming(500, 2000, 9, true));
  EXPECT_FALSE(planner.streaming(500, 1000, 2, true));
}

TEST(QrSchedule, KeepsTheWorkspaceUnderItsCapButGrantsOneMatrix) {
  const PassPlanner planner = default_planner(kind_of<double>, nvidia_limits);
  const QrShape shape{QrRoutine::Factor, 1000, 10000, 32, 32};
  const ChainSchedule one = schedule_qr(planner, shape, 0);
  const ChainSchedule ten = schedule_qr(planner, shape, 10 * one.workspace_bytes + 5);
  EXPECT_EQ(one.matrices, 1);
  EXPECT_EQ(ten.matrices, 10);
  EXPECT_LE(ten.workspace_bytes, 10 * one.workspace_bytes);
}

TEST(QrSchedule, TakesRoomForCopiesOnlyIfTheBatchMayBeInterleavedAndWithinTheCap) {
  const auto bytes = [](bool interleaved, std::size_t cap) {
    return schedule_qr(default_planner(kind_of<float>, nvidia_limits),
                       {QrRoutine::Factor, 100000, 256, 32, 32, interleaved}, cap)
        .workspace_bytes;
  };
  EXPECT_EQ(bytes(false, SIZE_MAX), 0U);
  EXPECT_EQ(bytes(true, SIZE_MAX), 1U << 28U);
  EXPECT_EQ(bytes(true, 1U << 24U), 1U << 24U);
  EXPECT_EQ(bytes(true, 0), 0U);
}

}  // namespace
}  // namespace orthobatch::detail
