// Jacobi beyond the shapes that fit on chip.
#include <limits>

#include "orthobatch/plan/svd_tuning.hpp"
#include "support/fixture.hpp"

namespace orthobatch::testing {
namespace {

using enum SvdVectors;

class Blocked : public SvdTest {
 protected:
  static bool has_tables() { return runner().limits().lanes > 1 && !runner().large_routes; }

  static Call blocked(const std::vector<Matrix>& matrices, Jobs jobs, int variant,
                      const SvdOptions& options = {}) {
    Call call{precision(), jobs, options};
    call.schedule = detail::blocked_schedule(kind_of(precision()), shape_of(call, matrices),
                                             runner().limits(), options.max_workspace_bytes, variant)
                        .value();
    // Leaves the last sweeps to the whole-team kernel.
    if (runner().emulated) call.schedule->sweeps = 6;
    return call;
  }
};

TEST_P(Blocked, KeepsTheRelativeAccuracyOnThePlansOwnRoute) {
  if (runner().emulated || runner().large_routes) GTEST_SKIP() << "too slow, or another route";
  const int order = runner().limits().lanes > 1 ? 131 : 67;
  for (const auto [rows, columns] : {Shape{order, order}, {order, 3 * order}}) {
    expect_contract(references_of({draw("rising_columns", precision(), rows, columns, 0),
                                   draw("scattered_ill_conditioned", precision(), rows, columns, 0)}),
                    {precision(), {Thin, All}, {.method = SvdMethod::Jacobi}});
  }
}

TEST_P(Blocked, MeetsTheContractOnEveryRung) {
  if (!has_tables()) GTEST_SKIP() << "no blocked kernel runs here";
  const std::vector<std::string_view> few{"falling_columns", "repeated_rows"};
  const auto rungs = detail::table_rungs_of(kind_of(precision()));
  for (int variant = 0; variant < std::ssize(rungs); ++variant) {
    const int rows = rungs[variant].rows * runner().limits().lanes + 3;
    std::vector<Matrix> matrices;
    for (const std::string_view family : runner().emulated ? few : family_names())
      matrices.push_back(draw(family, precision(), rows, 2 * rungs[variant].block + 3, 1));
    expect_contract(references_of(matrices), blocked(matrices, {}, variant, {.max_workspace_bytes = 300000}));
  }
}

TEST_P(Blocked, ReportsEachFailure) {
  if (!has_tables()) GTEST_SKIP() << "no blocked kernel runs here";
  std::vector<Matrix> matrices = random_batch({9, 9}, 3);
  matrices[1](8, 5) = std::numeric_limits<Wide>::infinity();
  matrices[2] = draw("identity", precision(), 9, 9, 0);
  const auto results = runner()(blocked(matrices, {}, 0, {.max_sweeps = 2}), matrices);
  EXPECT_EQ(results[0].status, Status::NotConverged);
  EXPECT_EQ(results[1].status, Status::NonFiniteInput);
  EXPECT_TRUE(is_all_nan(results[1]));
  EXPECT_TRUE(meets_contract({matrices[2], precision()}, results[2]));
}

TEST_P(Blocked, MeetsTheContractAfterQrWithTheBatchInTurns) {
  detail::PassPlanner planner = detail::default_planner(kind_of(precision()), runner().limits());
  if (runner().large_routes) planner.tuning = small_tuning;
  std::vector<Matrix> matrices;
  for (const std::string_view family : family_names())
    matrices.push_back(draw(family, precision(), 25, 9, 1));
  if (runner().emulated) matrices.resize(7);
  const auto references = references_of(matrices);
  for (const Jobs jobs : {Jobs{All, Thin}, Jobs{None, None}}) {
    Call call{precision(), jobs};
    call.schedule =
        detail::large_schedule(planner, {SvdMethod::Jacobi, true, {}}, shape_of(call, matrices), 50000);
    expect_contract(references, call);
  }
}

INSTANTIATE_TEST_SUITE_P(Large, Blocked, SvdTest::everywhere(), SvdTest::name);

}  // namespace
}  // namespace orthobatch::testing
