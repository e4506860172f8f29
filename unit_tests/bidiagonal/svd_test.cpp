// The SVD by the bidiagonal methods.
#include <limits>

#include "orthobatch/plan/bidiagonal_tuning.hpp"
#include "support/fixture.hpp"

namespace orthobatch::testing {
namespace {

using enum SvdVectors;
using enum SvdMethod;

class Bidiagonal : public SvdTest {
 protected:
  static detail::BidiagonalTuning tuning() {
    detail::BidiagonalTuning own = detail::default_bidiagonal_tuning(kind_of(precision()), runner().limits());
    if (runner().large_routes) own = {.panel = 3, .leaf = 3, .largest_tile = 4};
    if (runner().emulated) own.threads = 64;
    return own;
  }

  /// The plan's own schedule where that is quick. The large routes give small matrices several panels and
  /// levels.
  static Call by(SvdMethod method, const std::vector<Matrix>& matrices, Jobs jobs = {},
                 const std::optional<detail::BidiagonalTuning>& given = {},
                 std::size_t cap = default_max_workspace_bytes) {
    Call call{precision(), jobs, {.method = method, .max_workspace_bytes = cap}};
    if (!given && !runner().large_routes && !runner().emulated) return call;
    detail::PassPlanner planner = detail::default_planner(kind_of(precision()), runner().limits());
    if (runner().large_routes) planner.tuning = small_tuning;
    const detail::SvdShape shape = shape_of(call, matrices);
    call.schedule = detail::large_schedule(
        planner, {method, shape.rows > 2 * shape.columns, given.value_or(tuning())}, shape, cap);
    return call;
  }

  static std::vector<Reference> normwise(const std::vector<Matrix>& matrices) {
    return references_of(matrices, Accuracy::Normwise);
  }

  static void expect_families(Shape shape, const std::vector<std::string_view>& names,
                              std::initializer_list<std::pair<SvdMethod, Jobs>> calls) {
    std::vector<Matrix> matrices;
    matrices.reserve(names.size());
    for (const std::string_view family : names)
      matrices.push_back(draw(family, precision(), shape.rows, shape.columns, 1));
    const auto references = normwise(matrices);
    for (const auto& [method, jobs] : calls) {
      const std::vector<Factors> results = runner()(by(method, matrices, jobs), matrices);
      for (std::size_t i = 0; i < results.size(); ++i) {
        EXPECT_TRUE(meets_contract(references[i], results[i]))
            << names[i] << ' ' << shape.rows << " x " << shape.columns << ", method "
            << static_cast<int>(method);
      }
    }
  }
};

TEST_P(Bidiagonal, MeetsTheContractOnHardFamilies) {
  for (const Shape shape : {Shape{1, 1}, {2, 2}, {3, 3}, {7, 7}, {5, 14}, {14, 13}, {37, 37}, {70, 67}}) {
    if (runner().emulated && shape.rows != 7) continue;
    expect_families(shape, family_names(),
                    {{DivideAndConquer, {}}, {DivideAndConquer, values_only}, {BidiagonalQr, {}}});
  }
}

TEST_P(Bidiagonal, MeetsTheContractOnLargeMatrices) {
  if (runner().emulated || runner().large_routes) GTEST_SKIP() << "too slow";
  const int order = is_instrumented ? 67 : 171;
  expect_families({order, order},
                  {"random", "zero", "identity", "constant", "geometric_spectrum", "clustered_values",
                   "repeated_values", "wilkinson", "glued_wilkinson", "kahan", "small_nullity", "half_rank"},
                  {{Auto, {}}, {Auto, values_only}});
  expect_families({order, order}, {"geometric_spectrum", "glued_wilkinson"}, {{BidiagonalQr, {}}});
  expect_families({66, 7 * order}, {"random", "constant"}, {{Auto, {}}});
}

/// It takes minutes. docs/building.md has the command.
TEST_P(Bidiagonal, DISABLED_MeetsTheContractAtOrder1024) {
  if (runner().name != "Default") GTEST_SKIP() << "too slow";
  for (const auto* family :
       {"random", "zero", "identity", "geometric_spectrum", "clustered_values", "repeated_values",
        "wilkinson", "glued_wilkinson", "kahan", "small_nullity", "half_rank"})
    expect_families({1024, 1024}, {family}, {{Auto, {}}, {Auto, values_only}});
}

TEST_P(Bidiagonal, MeetsTheContractForEveryJobWithTheBatchInTurns) {
  for (const Shape shape : {Shape{6, 5}, {4, 11}}) {
    const std::vector<Matrix> matrices = random_batch(shape, 2);
    const auto references = normwise(matrices);
    for (const SvdVectors left : {None, Thin, All}) {
      for (const SvdVectors right : {None, Thin, All}) {
        for (const SvdMethod method : {DivideAndConquer, BidiagonalQr})
          expect_contract(references, by(method, matrices, {left, right}, {}, 1));
      }
    }
  }
}

TEST_P(Bidiagonal, WorkersGiveTheBitsOfOneThreadWithinTheCap) {
  if (runner().limits().lanes > 1) GTEST_SKIP() << "only a CPU has workers";
  for (const Shape shape : {Shape{21, 20}, {50, 9}}) {
    const std::vector<Matrix> matrices = random_batch(shape, 11);
    const auto on_threads = [&](int threads, std::size_t cap) {
      Call call{precision()};
      detail::PassPlanner planner = detail::default_planner(kind_of(precision()), runner().limits());
      planner.limits.concurrency = threads;
      call.schedule =
          detail::large_schedule(planner, {DivideAndConquer, shape.rows > 2 * shape.columns, tuning()},
                                 shape_of(call, matrices), cap);
      return call;
    };
    const Call alone = on_threads(1, 1);
    const std::size_t each = alone.schedule->workspace_bytes;
    const Call shared = on_threads(3, 3 * each);
    EXPECT_EQ(shared.schedule->chain->workers, 3);
    EXPECT_EQ(shared.schedule->workspace_bytes, 3 * each);
    const std::vector<Factors> expected = runner()(alone, matrices);
    const std::vector<Factors> results = runner()(shared, matrices);
    for (std::size_t i = 0; i < matrices.size(); ++i) EXPECT_TRUE(same_bits(expected[i], results[i])) << i;

    expect_contract(normwise(matrices), on_threads(3, default_max_workspace_bytes));
    EXPECT_LE(on_threads(3, 2 * each).schedule->workspace_bytes, 2 * each);
    EXPECT_EQ(on_threads(12, default_max_workspace_bytes).schedule->chain->workers, 1);
  }
}

TEST_P(Bidiagonal, MeetsTheContractOnShapesAndFamiliesDrawnFromASeed) {
  const std::vector<std::string_view> names = family_names();
  Picker pick = seeded_picker();
  const int most = runner().emulated ? 20 : 90;
  for (int trial = 0; trial < (runner().emulated ? 6 : 30); ++trial) {
    const Shape shape{1 + pick(most), 1 + pick(most)};
    const std::string_view family = names[pick(names.size())];
    SCOPED_TRACE(family);
    std::vector<Matrix> matrices(1 + pick(3));
    for (Matrix& matrix : matrices)
      matrix = draw(family, precision(), shape.rows, shape.columns, pick(1000000));
    Call call = by(pick(3) == 0 ? BidiagonalQr : DivideAndConquer, matrices,
                   {static_cast<SvdVectors>(pick(3)), static_cast<SvdVectors>(pick(3))});
    for (Layout& layout : call.layouts) layout = static_cast<Layout>(pick(4));
    expect_contract(normwise(matrices), call);
  }
}

TEST_P(Bidiagonal, MeetsTheContractOnEveryRungOfTheReduction) {
  if (runner().limits().lanes == 1) GTEST_SKIP() << "a CPU has one kernel";
  const std::vector<Matrix> matrices = random_batch({41, 35}, 1);
  const auto references = normwise(matrices);
  detail::BidiagonalTuning own = tuning();
  own.largest_tile = 0;
  for (own.rung = 0; own.rung < std::ssize(detail::panel_rungs); ++own.rung)
    expect_contract(references, by(DivideAndConquer, matrices, values_only, own));

  // It passes through every tile on its way down.
  const int rows = detail::tile_rungs_of(kind_of(precision())).back().order() + 2;
  const std::vector<Matrix> large = random_batch({rows, rows - 3}, 1);
  expect_contract(normwise(large), by(DivideAndConquer, large, runner().emulated ? values_only : Jobs{}));
}

TEST_P(Bidiagonal, ReportsEachFailureAndLeavesTheNeighboursAlone) {
  for (const Shape shape : {Shape{1, 1}, {9, 8}, {4, 12}}) {
    const std::vector<Matrix> clean = random_batch(shape, 5);
    std::vector<Matrix> spoilt = clean;
    spoilt[1](shape.rows - 1, shape.columns - 1) = std::numeric_limits<Wide>::quiet_NaN();
    spoilt[2](0, 0) = -std::numeric_limits<Wide>::infinity();
    spoilt[3] = make_matrix(shape.rows, shape.columns, [](int, int) { return Entry(format().largest); });
    for (const auto& [method, jobs] : {std::pair{DivideAndConquer, Jobs{All, All}},
                                       {DivideAndConquer, values_only},
                                       {BidiagonalQr, Jobs{All, All}}}) {
      const auto expected = runner()(by(method, clean, jobs), clean);
      const auto results = runner()(by(method, spoilt, jobs), spoilt);
      for (const int i : {0, 4}) EXPECT_TRUE(same_bits(results[i], expected[i]));
      for (const int i : {1, 2}) {
        EXPECT_EQ(results[i].status, Status::NonFiniteInput);
        EXPECT_TRUE(is_all_nan(results[i]));
      }
      EXPECT_EQ(results[3].status, shape.rows > 1 ? Status::Overflow : Status::Ok);
      EXPECT_EQ(std::isinf(results[3].s[0]), shape.rows > 1);
    }
  }
}

TEST_P(Bidiagonal, TheQrIterationTakesOnlyTheMatricesThatFailed) {
  const std::vector<Matrix> matrices{draw("random", precision(), 9, 9, 0),
                                     draw("identity", precision(), 9, 9, 0)};
  const auto references = normwise(matrices);
  detail::BidiagonalTuning own = tuning();
  own.secular_iterations = 1;
  expect_contract(references, by(DivideAndConquer, matrices, {}, own));

  own.sweeps = 0;
  Call call = by(DivideAndConquer, matrices, {}, own);
  const auto reported = runner()(call, matrices);
  EXPECT_EQ(reported[0].status, Status::NotConverged);
  EXPECT_TRUE(meets_contract(references[1], reported[1]));
  call.with_status = false;
  EXPECT_TRUE(is_all_nan(runner()(call, matrices)[0]));
}

/// With no sweeps for the fallback, a root that needs more iterations than this shows.
TEST_P(Bidiagonal, RootsTakeFewIterations) {
  if (runner().emulated) GTEST_SKIP() << "too slow";
  std::vector<Matrix> matrices;
  for (const std::string_view family : family_names())
    matrices.push_back(draw(family, precision(), 50, 50, 2));
  detail::BidiagonalTuning own = tuning();
  own.secular_iterations = 25;
  own.sweeps = 0;
  expect_contract(normwise(matrices), by(DivideAndConquer, matrices, {}, own));
}

INSTANTIATE_TEST_SUITE_P(Large, Bidiagonal, SvdTest::everywhere(), SvdTest::name);

}  // namespace
}  // namespace orthobatch::testing
