// Varying batches that are sorted into bins.
#include <limits>

#include "orthobatch/plan/bin_schedule.hpp"
#include "orthobatch/plan/each_tuning.hpp"
#include "support/callers.hpp"

namespace orthobatch::testing {
namespace {

using enum EachRoutine;

class Bins : public CallerTest {
 protected:
  /// A matrix whose shape will be wrong, one that isn't finite, and then every `step`th family in each shape.
  static std::vector<EachInput> inputs_of(const std::vector<Shape>& shapes, std::size_t step = 1) {
    std::vector<EachInput> inputs(2, {draw("random", precision(), 3, 2, 0)});
    inputs[1].a(2, 1) = std::numeric_limits<Wide>::infinity();
    const std::vector<std::string_view> names = family_names();
    for (std::size_t i = static_cast<int>(precision()) % step; i < shapes.size() * names.size(); i += step) {
      const Shape shape = shapes[i / names.size()];
      inputs.push_back({draw(names[i % names.size()], precision(), shape.rows, shape.columns, 1)});
    }
    return inputs;
  }

  /// Calls `check(index, result)` for all but the first two.
  template <class Check>
  static std::vector<EachResult> run_checked(EachRoutine routine, const detail::EachOptions& options,
                                             const std::vector<EachInput>& inputs, const Check& check) {
    std::vector<EachResult> results = run_each(
        caller(),
        {.precision = precision(), .routine = routine, .options = options, .first_shape = Shape{3, -1}},
        inputs);
    const bool reports = routine != FormQ && routine != ApplyQ;
    if (reports) {
      EXPECT_EQ(std::pair(results[0].status, results[1].status),
                std::pair(Status::InvalidShape, Status::NonFiniteInput));
    }
    for (const EachResult& failed : {results[0], results[1]})
      EXPECT_TRUE(is_all_nan(reports ? failed.second : failed.first));
    for (std::size_t i = 1; i < inputs.size(); ++i) {
      SCOPED_TRACE(::testing::Message() << "routine " << static_cast<int>(routine) << ", matrix " << i
                                        << " of " << inputs[i].a.rows() << " x " << inputs[i].a.columns());
      EXPECT_TRUE(results[i].padding_is_right && (i == 1 || results[i].status == Status::Ok));
      if (i > 1) check(i, results[i]);
    }
    return results;
  }

  static void expect_svd(const std::vector<EachInput>& inputs, const SvdOptions& options = {}) {
    run_checked(Svd, {.svd = options}, inputs, [&](std::size_t i, const EachResult& result) {
      const Matrix& a = inputs[i].a;
      const bool relative = options.method == SvdMethod::Jacobi || std::min(a.rows(), a.columns()) <= 64;
      EXPECT_TRUE(meets_contract({a, precision(), relative ? Accuracy::Relative : Accuracy::Normwise},
                                 {result.first, result.values, result.second}));
    });
  }

  static void expect_qr_family(const std::vector<EachInput>& inputs, Side side, Op op) {
    const auto expect_within = [&](std::size_t i, const Errors& errors) {
      EXPECT_TRUE(within_contract(errors, inputs[i].a.rows(), inputs[i].a.columns()));
    };
    run_checked(Orthonormalize, {}, inputs, [&](std::size_t i, const EachResult& result) {
      expect_within(i, measure_explicit(inputs[i].a, precision(), {result.first, {}, result.second}));
    });
    std::vector<EachInput> factors;
    for (const EachResult& result : run_checked(Qr, {}, inputs, [&](std::size_t i, const EachResult&result) {
           expect_within(i, measure_packed(inputs[i].a, precision(), {result.a, result.second}));
         }))
      factors.push_back({result.a, result.second});
    const auto product = [&](std::size_t i, Side from, Op with, const Matrix& c) {
      return multiply_by_q(from, with, {factors[i].a, factors[i].second.value_or(Matrix())}, c);
    };
    run_checked(FormQ, {}, factors, [&](std::size_t i, const EachResult& result) {
      const Matrix start = identity(result.first.rows(), result.first.columns());
      expect_within(i,
                    measure_difference(product(i, Side::Left, Op::None, start), precision(), result.first));
    });
    const auto sided = [&](const Matrix& c) { return side == Side::Left ? c : adjoint(c); };
    for (EachInput& input : factors) input.first = sided(draw("random", precision(), input.a.rows(), 3, 0));
    run_checked(ApplyQ, {.side = side, .op = op}, factors, [&](std::size_t i, const EachResult& result) {
      const Matrix expected = product(i, side, op, factors[i].first.value_or(Matrix()));
      expect_within(i, measure_difference(sided(expected), precision(), sided(result.first)));
    });
  }
};

TEST_P(Bins, SmallMatricesMeetTheContractInSeveralParts) {
  expect_svd(inputs_of({{1, 1}, {2, 3}, {4, 4}, {7, 5}, {6, 13}, {36, 1}, {2, 30}, {17, 17}}),
             {.max_workspace_bytes = 1 << 20});
}

TEST_P(Bins, TallMatricesMeetTheContract) { expect_svd(inputs_of({{600, 3}, {70, 9}, {5, 9}, {12, 10}})); }

TEST_P(Bins, AShortMatrixInALongSlotKeepsTheBoundOfItsOwnShape) {
  std::vector<EachInput> inputs = inputs_of({{4000, 1}}, 100);
  for (const int rows : {32, 64}) {
    for (const Matrix& matrix : worst_spikes(precision(), rows, 1)) inputs.push_back({matrix});
  }
  expect_svd(inputs);
  expect_qr_family(inputs, Side::Left, Op::None);
}

TEST_P(Bins, LargeMatricesMeetTheContractWithEitherMethod) {
  expect_svd(inputs_of({{66, 65}, {9, 5}, {67, 80}, {90, 30}}, 2));
  expect_svd(inputs_of({{66, 65}, {9, 5}}, 4), {.method = SvdMethod::Jacobi});
}

TEST_P(Bins, LargeMatricesMeetTheContractThroughQr) {
  expect_svd(inputs_of({{170, 66}, {70, 70}, {3, 4}}, 4));
}

TEST_P(Bins, TheQrFamilyMeetsTheContract) {
  expect_qr_family(inputs_of({{1, 1}, {2, 9}, {20, 7}, {30, 40}, {90, 66}}, 4), Side::Left, Op::Adjoint);
  expect_qr_family(inputs_of({{5, 3}, {30, 10}, {9, 100}, {65, 70}}, 4), Side::Right, Op::Adjoint);
}

TEST_P(Bins, TheQrFamilyMeetsTheContractInTallSlots) {
  expect_qr_family(inputs_of({{2, 9}, {9, 9}, {260, 8}, {517, 9}, {1500, 6}}), Side::Right, Op::None);
}

INSTANTIATE_TEST_SUITE_P(Each, Bins,
                         ::testing::Combine(::testing::Values(1), ::testing::ValuesIn(all_precisions)),
                         CallerTest::name);

using detail::BinShape;
using detail::EachShape;
constexpr detail::ScalarKind single = detail::kind_of<float>;

TEST(BinLadder, HoldsEveryShapeWithLittlePadding) {
  const auto ladder = bin_ladder(
      single, EachShape{.routine = Svd, .batch = 1 << 30, .rows = 200, .columns = 70}, 70, nvidia_limits);
  for (int rows = 1; rows <= 200; ++rows) {
    for (int columns = 1; columns <= std::min(rows, 70); ++columns) {
      const auto found =
          std::ranges::find_if(ladder, [&](const BinShape& bin) { return bin.holds(rows, columns); });
      ASSERT_NE(found, ladder.end());
      ASSERT_LE(found->rows * found->columns, 7 * std::max(rows, 4) * std::max(columns, 4));
      ASSERT_EQ(found->least_order > 0, columns > 64);
    }
  }
}

TEST(BinLadder, KeepsOneBinOfEachMethodForASmallBatchAndFewForAHugeSlot) {
  const auto count = [](EachRoutine routine, std::int64_t batch, int rows, int columns) {
    return std::ssize(
        bin_ladder(single, EachShape{routine, batch, rows, columns}, std::min(rows, columns), nvidia_limits));
  };
  EXPECT_EQ(count(Svd, 10, 30, 20), 1);
  EXPECT_EQ(count(Svd, 10, 100, 200), 2);
  EXPECT_EQ(count(Qr, 10, 100, 200), 1);
  EXPECT_LE(count(Svd, max_batch, max_long_side, max_short_side), detail::most_bins);
}

TEST(BinLadder, IsTakenByTheTestsAboveAndStaysWithinTheCap) {
  const auto bins = [&](const EachShape& shape, std::size_t cap = SIZE_MAX) {
    return schedule_bins(single, shape, {.pack_bytes = 64}, cap).value_or(detail::BinSchedule{});
  };
  EXPECT_EQ(bins({Svd, 150, 602, 11, 0, false, true, true}).largest_order, 11);
  EXPECT_EQ(bins({Svd, 30, 172, 71, 0, false, true, true}).largest_order, 71);
  EXPECT_EQ(bins({Qr, 39, 67, 101, 0, false, true}).largest_order, 67);
  EXPECT_EQ(bins({Svd, 30, 2000, 1000, 0, false, true, true, SvdMethod::Jacobi}).largest_order, 64);
  const std::size_t capped = bins({Svd, 298, 38, 31, 0, false, true, true}, 1 << 20).workspace_bytes;
  EXPECT_TRUE(capped > 1U << 19U && capped <= 1U << 20U) << capped;
}

}  // namespace
}  // namespace orthobatch::testing
