// Varying SVDs that are large enough to be sorted into bins.
#include <limits>

#include "orthobatch/plan/bin_schedule.hpp"
#include "support/callers.hpp"

namespace orthobatch::testing {
namespace {

class Bins : public CallerTest {
 protected:
  /// Each family in each shape, after a matrix that isn't finite and one whose shape is wrong.
  static void expect_contract(const std::vector<Shape>& shapes, std::size_t max_workspace_bytes) {
    std::vector<EachInput> inputs(2, {draw("random", precision(), 3, 2, 0)});
    inputs[1].a(2, 1) = std::numeric_limits<Wide>::infinity();
    for (const Shape shape : shapes) std::ranges::copy(families(shape), std::back_inserter(inputs));
    const auto results = run_each(caller(),
                                  {.precision = precision(),
                                   .routine = EachRoutine::Svd,
                                   .options = {.svd = {.max_workspace_bytes = max_workspace_bytes}},
                                   .first_shape = Shape{3, -1}},
                                  inputs);
    EXPECT_EQ(std::pair(results[0].status, results[1].status),
              std::pair(Status::InvalidShape, Status::NonFiniteInput));
    EXPECT_TRUE(is_all_nan(results[0].first) && is_all_nan(results[1].first) && results[1].padding_is_right);
    for (std::size_t i = 2; i < inputs.size(); ++i) {
      const Matrix& a = inputs[i].a;
      SCOPED_TRACE(::testing::Message() << family_names()[(i - 2) % family_names().size()] << ' ' << a.rows()
                                        << " x " << a.columns());
      EXPECT_TRUE(results[i].padding_is_right && results[i].status == Status::Ok);
      EXPECT_TRUE(meets_contract({a, precision()}, {results[i].first, results[i].values, results[i].second}));
    }
  }
};

TEST_P(Bins, SmallMatricesMeetTheContractInSeveralParts) {
  expect_contract({{1, 1}, {2, 3}, {4, 4}, {7, 5}, {6, 13}, {36, 1}, {2, 30}, {17, 17}}, 1 << 20);
}

TEST_P(Bins, TallMatricesMeetTheContract) {
  expect_contract({{600, 3}, {70, 9}, {5, 9}}, default_max_workspace_bytes);
}

TEST_P(Bins, LargeMatricesMeetTheContract) {
  expect_contract({{66, 65}, {9, 5}}, default_max_workspace_bytes);
}

INSTANTIATE_TEST_SUITE_P(Each, Bins,
                         ::testing::Combine(::testing::Values(1), ::testing::ValuesIn(all_precisions)),
                         CallerTest::name);

TEST(BinLadder, HoldsEveryShapeWithLittlePadding) {
  using detail::BinShape;
  const BinShape largest{200, 70};
  for (int rows = 1; rows <= largest.rows; ++rows) {
    for (int columns = 1; columns <= std::min(rows, largest.columns); ++columns) {
      BinShape found;
      detail::find_bin(largest, [&](const BinShape& bin) {
        found = bin;
        return rows <= bin.rows && columns <= bin.columns;
      });
      ASSERT_TRUE(rows <= found.rows && found.rows <= std::min(9 * std::max(rows, 4) / 2, largest.rows));
      ASSERT_TRUE(columns <= found.columns && found.columns <= std::max(columns + 3, 3 * columns / 2));
    }
  }
}

TEST(BinLadder, IsTakenByTheTestsAboveAndStaysWithinTheCap) {
  const detail::DeviceLimits gpu{.lanes = 32, .concurrency = 270336, .scratch_bytes = 40000};
  const auto bins = [&](std::size_t shapes, int rows, int columns, std::size_t cap) {
    const auto batch = static_cast<std::int64_t>(shapes * family_names().size());
    return detail::schedule_bins(detail::kind_of<float>,
                                 {EachRoutine::Svd, batch, rows, columns, 1, false, true}, gpu, cap)
        .value_or(detail::BinSchedule{});
  };
  EXPECT_EQ(bins(3, 602, 10, SIZE_MAX).largest.columns, 10);
  EXPECT_EQ(bins(2, 68, 66, SIZE_MAX).largest.columns, 66);
  EXPECT_GT(bins(8, 38, 31, 1 << 20).workspace_bytes, 1U << 19U);
  EXPECT_LE(bins(8, 38, 31, 1 << 20).workspace_bytes, 1U << 20U);
  EXPECT_EQ(bins(1, 2000, 100, SIZE_MAX).largest.columns, 64);
}

}  // namespace
}  // namespace orthobatch::testing
