// Statuses, options, and the independence of a matrix from its neighbours.
#include <limits>

#include "support/fixture.hpp"

namespace orthobatch::testing {
namespace {

using enum SvdVectors;
constexpr Wide nan = std::numeric_limits<Wide>::quiet_NaN();

class Failure : public SvdTest {};

TEST_P(Failure, NonFiniteInputGetsItsStatusAndLeavesItsNeighboursAlone) {
  for (const Shape shape : {Shape{1, 1}, {2, 2}, {3, 3}, {9, 6}, {6, 9}, {20, 20}}) {
    if (is_slow(shape)) continue;
    const std::vector<Matrix> clean = random_batch(shape, 7);
    std::vector<Matrix> spoilt = clean;
    spoilt[1](0, 0) = nan;
    spoilt[3](shape.rows - 1, shape.columns - 1) = -infinity;
    spoilt[5](shape.rows / 2, 0) = format().is_complex ? Entry(1, nan) : Entry(infinity);
    for (const Jobs jobs : {Jobs{All, All}, Jobs{None, None}}) {
      const auto expected = runner()({precision(), jobs}, clean);
      const auto results = runner()({precision(), jobs}, spoilt);
      for (int i = 0; i < 7; i += 2) EXPECT_TRUE(same_bits(results[i], expected[i]));
      for (int i = 1; i < 7; i += 2) {
        EXPECT_EQ(results[i].status, Status::NonFiniteInput);
        EXPECT_TRUE(is_all_nan(results[i]));
      }
    }
  }
}

TEST_P(Failure, ResultsDoNotDependOnHowLongTheNeighboursTake) {
  for (const auto [rows, columns] : {Shape{3, 3}, {8, 8}, {14, 9}}) {
    for (const auto* family :
         {"identity", "sparse_signs", "hadamard", "zero_columns", "clustered_values", "half_rank"}) {
      const Matrix own = scaled(draw(family, precision(), rows, columns, 3), -1);
      const auto alone = runner()({precision()}, {own, Matrix(rows, columns)});
      const auto crowded = runner()({precision()}, {own, draw("graded_rows", precision(), rows, columns, 0)});
      EXPECT_TRUE(same_bits(alone[0], crowded[0])) << family << ' ' << rows << " x " << columns;
    }
  }
}

TEST_P(Failure, AValueTooLargeToRepresentIsAnOverflow) {
  const Matrix full = make_matrix(5, 5, [](int, int) { return Entry(format().largest); });
  const auto results = runner()({precision()}, {full, draw("random", precision(), 5, 5, 0)});
  EXPECT_EQ(results[0].status, Status::Overflow);
  EXPECT_EQ(results[0].s[0], infinity);
  EXPECT_EQ(results[1].status, Status::Ok);
}

TEST_P(Failure, ValuesJustBelowTheLargestNumberAreNoOverflow) {
  std::vector<Matrix> matrices{scaled(draw("identity", precision(), 6, 6, 0), format().largest)};
  for (int seed = 0; seed < 8; ++seed) {
    const Wide size = format().largest * (1 - 2 * format().epsilon);
    matrices.push_back(rounded(scaled(draw("orthonormal", precision(), 6, 6, seed), size), precision()));
  }
  expect_contract(references_of(matrices), {precision()});
}

TEST_P(Failure, TheSweepCapLeavesTheLastIterateOnlyIfAStatusSaysSo) {
  const std::vector<Matrix> matrices{draw("random", precision(), 9, 9, 0),
                                     draw("identity", precision(), 9, 9, 0)};
  Call call{precision(), {}, {.max_sweeps = 1}};
  const auto reported = runner()(call, matrices);
  EXPECT_EQ(reported[0].status, Status::NotConverged);
  EXPECT_LE(measure_vectors(matrices[0], precision(), reported[0]).residual, contract_bound(9, 9));
  EXPECT_TRUE(meets_contract({matrices[1], precision()}, reported[1]));

  call.with_status = false;
  const auto silent = runner()(call, matrices);
  EXPECT_TRUE(is_all_nan(silent[0]));
  EXPECT_EQ(silent[1].s, reported[1].s);
}

TEST_P(Failure, ExactRankDeficiencyCostsFewSweeps) {
  for (const auto* family : {"zero_rows", "repeated_rows", "repeated_columns", "constant"}) {
    SCOPED_TRACE(family);
    expect_contract(references_of({draw(family, precision(), 9, 9, 0)}),
                    {precision(), {}, {.max_sweeps = 10}});
  }
}

TEST_P(Failure, HalfRankTakesAboutTheSweepsOfRandomInput) {
  const int order = runner().emulated ? 20 : 32;
  expect_contract(
      references_of(
          {draw("random", precision(), order, order, 0), draw("half_rank", precision(), order, order, 0)}),
      {precision(), {}, {.method = SvdMethod::Jacobi, .max_sweeps = format().is_single ? 9 : 10}});
}

TEST_P(Failure, ALooseToleranceBoundsTheCosines) {
  const std::vector<Matrix> matrices = random_batch({9, 9}, 1);
  const auto results = runner()({precision(), {}, {.tolerance = 0.05}}, matrices);
  const Wide loss = measure_vectors(matrices[0], precision(), results[0]).orthogonality * format().epsilon;
  EXPECT_GT(loss, 1e-4);
  EXPECT_LT(loss, 0.051);
}

TEST_P(Failure, TheZeroMultiplierReplacesOnlyTheVectorsOfSmallValues) {
  Matrix matrix(4, 2);
  matrix(0, 0) = 1;
  matrix(2, 1) = matrix(3, 1) = format().epsilon;
  const Factors kept = runner()({precision()}, {matrix})[0];
  const Factors replaced = runner()({precision(), {}, {.zero_multiplier = 2}}, {matrix})[0];
  EXPECT_EQ(replaced.s, kept.s);
  EXPECT_NEAR(std::abs(kept.u.value()(2, 1)), std::sqrt(0.5), 1e-6);
  EXPECT_EQ(std::abs(replaced.u.value()(1, 1)), 1);
  EXPECT_EQ(replaced.u.value()(0, 0), kept.u.value()(0, 0));
}

TEST_P(Failure, AValueWhoseSquareUnderflowsIsStillFound) {
  Matrix matrix(3, 3);
  const Wide tiny = std::ldexp(1.25L, format().is_single ? -140 : -1060);
  matrix(0, 1) = 1;
  matrix(2, 2) = tiny;
  EXPECT_EQ(runner()({precision()}, {matrix})[0].s, (std::vector<Wide>{1, tiny, 0}));
}

INSTANTIATE_TEST_SUITE_P(Svd, Failure, SvdTest::everywhere(), SvdTest::name);

}  // namespace
}  // namespace orthobatch::testing
