// The SVD of tall and wide matrices, through the tree of QR.
#include <limits>

#include "support/fixture.hpp"

namespace orthobatch::testing {
namespace {

using enum SvdVectors;

class Tall : public SvdTest {
 protected:
  /// Takes the route through QR whether or not a plan would. The large routes give its tree several levels.
  static Call reducing(const std::vector<Matrix>& matrices, Jobs jobs, const SvdOptions& options = {}) {
    Call call{precision(), jobs, options};
    detail::PassPlanner planner = detail::default_planner(kind_of(precision()), runner().limits());
    if (runner().large_routes) planner.tuning = small_tuning;
    call.schedule =
        detail::reducing_schedule(planner, shape_of(call, matrices), options.max_workspace_bytes).value();
    return call;
  }
};

TEST_P(Tall, MeetsTheContractOnHardFamilies) {
  for (const auto [rows, columns] : {Shape{140, 6}, {5, 67}}) {
    std::vector<Matrix> matrices;
    for (const std::string_view family : family_names())
      matrices.push_back(draw(family, precision(), rows, columns, 1));
    const auto references = references_of(matrices);
    for (const Jobs jobs : {Jobs{Thin, Thin}, Jobs{None, None}})
      expect_contract(references, reducing(matrices, jobs));
  }
}

TEST_P(Tall, MeetsTheContractForEveryJobWithTheBatchInTurns) {
  for (const Shape shape : {Shape{67, 7}, {3, 70}}) {
    const std::vector<Matrix> matrices = random_batch(shape, 3);
    const auto references = references_of(matrices);
    for (const SvdVectors left : {None, Thin, All}) {
      for (const SvdVectors right : {None, Thin, All})
        expect_contract(references, reducing(matrices, {left, right}, {.max_workspace_bytes = 3000}));
    }
  }
}

TEST_P(Tall, MeetsTheContractOnInterleavedArraysThatGoThroughCopies) {
  using enum Layout;
  if (!runner().large_routes) GTEST_SKIP() << "so few matrices take no copies here";
  for (const Shape shape : {Shape{67, 7}, {3, 70}}) {
    const std::vector<Matrix> matrices = random_batch(shape, 5);
    const auto references = references_of(matrices);
    for (const SvdVectors job : {None, Thin, All}) {
      Call call = reducing(matrices, {job, job});
      for (const auto [input, vectors] :
           {std::array{Interleaved, Interleaved}, {Interleaved, RowMajor}, {Padded, Interleaved}}) {
        call.layouts = {input, vectors, Interleaved, vectors};
        expect_contract(references, call);
      }
    }
  }
}

TEST_P(Tall, MeetsTheContractOnThePlansOwnRoute) {
  if (runner().emulated || runner().large_routes) GTEST_SKIP() << "too slow, or another route";
  for (const auto [rows, columns] : {Shape{256, 32}, {32, 1023}, {5000, 17}, {700, 64}})
    expect_contract(references_of({draw("falling_columns", precision(), rows, columns, 0)}), {precision()});
}

TEST_P(Tall, ReportsEachFailure) {
  std::vector<Matrix> matrices = random_batch({100, 6}, 4);
  matrices[1](99, 5) = std::numeric_limits<Wide>::infinity();
  matrices[2] = make_matrix(100, 6, [](int, int) { return Entry(format().largest / 2); });
  const auto results = runner()(reducing(matrices, {All, All}), matrices);
  EXPECT_TRUE(meets_contract({matrices[0], precision()}, results[0]));
  EXPECT_EQ(results[1].status, Status::NonFiniteInput);
  EXPECT_TRUE(is_all_nan(results[1]));
  EXPECT_EQ(results[2].status, Status::Overflow);
  EXPECT_TRUE(std::isinf(results[2].s[0]));

  Call capped = reducing(matrices, {}, {.max_sweeps = 1});
  EXPECT_EQ(runner()(capped, matrices)[3].status, Status::NotConverged);
  capped.with_status = false;
  EXPECT_TRUE(is_all_nan(runner()(capped, matrices)[3]));
}

INSTANTIATE_TEST_SUITE_P(Svd, Tall, SvdTest::everywhere(), SvdTest::name);

}  // namespace
}  // namespace orthobatch::testing
