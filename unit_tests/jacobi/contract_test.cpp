// The accuracy contract, over shapes, jobs, layouts and families of hard matrices.
#include <algorithm>
#include <set>

#include "orthobatch/plan/svd_tuning.hpp"
#include "support/fixture.hpp"

namespace orthobatch::testing {
namespace {

using enum SvdVectors;

class Contract : public SvdTest {};

TEST_P(Contract, HoldsAtTheEdgesOfEveryRung) {
  for (const int size : {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 17, 24, 25, 32, 33, 48, 49, 64, 65}) {
    if (is_slow({size, size}) && runner().large_routes) continue;
    const auto references = references_of(random_batch({size, size}, size > 17 ? 1 : 3));
    for (const Jobs jobs : {Jobs{}, values_only})
      expect_contract(references, {precision(), jobs, {.method = SvdMethod::Jacobi}});
  }
}

TEST_P(Contract, HoldsForEveryJobOnTallAndWideMatrices) {
  for (const auto [rows, columns] : {Shape{1, 7}, {7, 1}, {3, 2}, {4, 9}, {45, 6}, {16, 64}, {130, 3}}) {
    if (is_slow({rows, columns})) continue;
    const auto references = references_of({draw("random", precision(), rows, columns, 0),
                                           draw("repeated_columns", precision(), rows, columns, 0)});
    for (const SvdVectors left : {None, Thin, All}) {
      for (const SvdVectors right : {None, Thin, All})
        expect_contract(references, {precision(), {left, right}});
    }
  }
}

TEST_P(Contract, HoldsOnHardFamilies) {
  for (const auto [rows, columns] :
       {Shape{2, 2}, {3, 3}, {4, 4}, {8, 8}, {5, 11}, {16, 16}, {40, 7}, {33, 33}}) {
    if (is_slow({rows, columns})) continue;
    std::vector<Matrix> matrices;
    const std::vector<std::string_view> names = family_names();
    matrices.reserve(names.size());
    for (const std::string_view family : names)
      matrices.push_back(draw(family, precision(), rows, columns, 1));
    const auto references = references_of(matrices);
    for (const Jobs jobs : {Jobs{Thin, Thin}, values_only}) {
      const std::vector<Factors> results = runner()({precision(), jobs}, matrices);
      for (std::size_t i = 0; i < results.size(); ++i) {
        EXPECT_TRUE(meets_contract(references[i], results[i])) << names[i] << ' ' << rows << " x " << columns;
      }
    }
  }
}

TEST_P(Contract, HoldsOnLargeHardMatrices) {
  if (runner().emulated && runner().large_routes) GTEST_SKIP() << "too slow on emulated lanes";
  for (const auto* family :
       {"rising_columns", "last_column_huge", "graded_rows", "zero_rows", "clustered_values"}) {
    SCOPED_TRACE(family);
    expect_contract(references_of({draw(family, precision(), 64, 64, 2)}), {precision()});
  }
}

TEST_P(Contract, HoldsInEveryLayoutWithAPartlyFilledLastTeam) {
  for (const Shape shape : {Shape{3, 3}, {6, 9}}) {
    const auto references =
        references_of(random_batch(shape, runner().emulated && runner().large_routes ? 3 : 67));
    for (const Layout layout : {Layout::ColumnMajor, Layout::RowMajor, Layout::Interleaved, Layout::Padded}) {
      expect_contract(references, {precision(), {}, {}, {layout, layout, layout, layout}});
    }
  }
}

TEST_P(Contract, HoldsOnLongColumnsOfEqualEntries) {
  const int rows = runner().emulated ? 5000 : 100000;
  expect_contract(
      references_of({draw("constant", precision(), rows, 2, 0), draw("positive", precision(), rows, 2, 0)}),
      {precision()});
}

/// Each vector has one large entry among equal small ones, which is as hard to check as to compute.
TEST_P(Contract, HoldsOnTheFullBasisOfConstantColumns) {
  if (runner().emulated) GTEST_SKIP() << "too slow on emulated lanes";
  const auto references =
      references_of({draw("repeated_rows", precision(), 270, 2, 533132175)}, Accuracy::Normwise);
  for (const SvdMethod method : {SvdMethod::Auto, SvdMethod::DivideAndConquer})
    expect_contract(references, {precision(), {All, None}, {.method = method}});
}

TEST_P(Contract, HoldsWhenEveryAdditionRoundsTheSameWay) {
  for (const int rows : {16, 33, 64, 130, 260}) {
    for (const int columns : {1, 2}) {
      const std::vector<Matrix> matrices = worst_spikes(precision(), rows, columns);
      expect_contract(references_of(matrices), {precision()});
      if (!runner().emulated)
        expect_contract(references_of(matrices, Accuracy::Normwise),
                        {precision(), {}, {.method = SvdMethod::DivideAndConquer}});
    }
  }
}

/// Every rung with every team size, whether or not a plan would choose it.
TEST_P(Contract, HoldsOnEverySchedule) {
  const detail::DeviceLimits limits = runner().limits();
  if (limits.lanes == 1 || runner().large_routes) GTEST_SKIP() << "no register kernels run here";
  std::set<int> variants;
  for (const Shape shape : {Shape{2, 2}, {3, 3}, {21, 2}, {8, 7}, {12, 10}, {2 * limits.lanes, 5}}) {
    const std::vector<Matrix> matrices{draw("random", precision(), shape.rows, shape.columns, 0),
                                       draw("zero_rows", precision(), shape.rows, shape.columns, 0),
                                       draw("falling_columns", precision(), shape.rows, shape.columns, 0)};
    const auto references = references_of(matrices);
    for (const Jobs jobs : {Jobs{Thin, Thin}, Jobs{Thin, None}}) {
      Call call{precision(), jobs};
      const auto schedules =
          detail::register_schedules(kind_of(precision()), shape_of(call, matrices), limits);
      EXPECT_FALSE(schedules.empty());
      for (const detail::SvdSchedule& schedule : schedules) {
        SCOPED_TRACE(::testing::Message()
                     << "rung " << schedule.variant << ", " << schedule.matrices << " to a team");
        call.schedule = schedule;
        expect_contract(references, call);
        variants.insert(schedule.variant);
      }
    }
  }
  EXPECT_EQ(variants.size(), detail::rungs_of(kind_of(precision()), limits.lanes).size());
}

TEST_P(Contract, HoldsWithEveryShareOfAPack) {
  const detail::DeviceLimits limits = runner().limits();
  if (limits.pack_bytes == 0 || runner().large_routes) GTEST_SKIP() << "no packs are used here";
  for (const auto [rows, columns] : {Shape{1, 1}, {3, 2}, {5, 11}, {16, 16}, {37, 9}}) {
    std::vector<Matrix> matrices;
    for (const std::string_view family : family_names())
      matrices.push_back(draw(family, precision(), rows, columns, 2));
    const auto references = references_of(matrices);
    for (const Jobs jobs : {Jobs{All, All}, Jobs{None, Thin}, values_only}) {
      Call call{precision(), jobs};
      auto schedule =
          detail::on_chip_schedule(kind_of(precision()), shape_of(call, matrices), limits).value();
      const int width = runner().limits().pack_bytes / static_cast<int>(kind_of(precision()).real_bytes);
      for (schedule.matrices = width; schedule.matrices > 0; schedule.matrices /= 2) {
        SCOPED_TRACE(::testing::Message() << schedule.matrices << " matrices to a pack");
        schedule.teams = detail::divide_up(static_cast<int>(matrices.size()), schedule.matrices);
        call.schedule = schedule;
        expect_contract(references, call);
      }
    }
  }
}

TEST_P(Contract, HoldsWhenScratchIsShort) {
  detail::DeviceLimits limits = runner().limits();
  if (limits.lanes == 1 || runner().large_routes) GTEST_SKIP() << "no register kernels run here";
  const std::vector<Matrix> matrices{draw("random", precision(), 8, 7, 0),
                                     draw("zero_rows", precision(), 8, 7, 0)};
  const auto references = references_of(matrices);
  for (limits.scratch_bytes = 64; limits.scratch_bytes < 20000;
       limits.scratch_bytes += limits.scratch_bytes / 3) {
    Call call{precision(), {Thin, None}};
    call.schedule = detail::schedule_svd(kind_of(precision()), shape_of(call, matrices), limits, 1U << 20U);
    expect_contract(references, call);
  }
}

INSTANTIATE_TEST_SUITE_P(Svd, Contract, SvdTest::everywhere(), SvdTest::name);

}  // namespace
}  // namespace orthobatch::testing
