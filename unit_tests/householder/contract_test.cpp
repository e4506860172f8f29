// The accuracy contract of the QR family, over shapes, routes, layouts and families of hard matrices.
#include "orthobatch/plan/qr_tuning.hpp"
#include "support/qr_fixture.hpp"

namespace orthobatch::testing {
namespace {

class QrContract : public QrTest {};

TEST_P(QrContract, HoldsAtTheEdgesOfEveryRung) {
  for (const int size : {1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 129}) {
    if (!is_slow({size, size})) expect_all(random_batch({size, size}, size > 17 ? 1 : 5));
  }
  for (const int rows : {65, 128, 129, 256, 257, 512, 513, 1024, 1025}) {
    if (rows < 300 || !runner().large_routes) expect_all(random_batch({rows, 5}, 1));
  }
}

TEST_P(QrContract, HoldsOnEveryRung) {
  const detail::DeviceLimits limits = runner().limits();
  if (limits.lanes == 1 || runner().large_routes) GTEST_SKIP() << "no rung can be chosen here";
  const auto rungs = detail::qr_rungs_of(kind_of(precision()), limits.lanes);
  for (unsigned variant = 0; variant < rungs.size(); ++variant) {
    SCOPED_TRACE(::testing::Message() << "rung " << variant);
    const detail::QrRung& rung = rungs[variant];
    QrCall call{.tuning = detail::default_qr_tuning(kind_of(precision()), limits)};
    call.tuning->rungs = ~0U << variant;
    const int fixed = rung.groups * rung.columns;
    for (const Shape shape :
         {Shape{rung.height(), fixed > 0 ? fixed : 6}, {rung.height() / 2 + 1, fixed > 0 ? fixed - 1 : 11}}) {
      const std::vector<Matrix> matrices = random_batch(shape, 3);
      expect_all(matrices, call);
      expect_apply_q(expect_qr(matrices, call), matrices[0], call);
    }
  }
}

/// A multiprocessor has the registers for more of these teams than it has the scratch for.
TEST_P(QrContract, HoldsOnTheLargestTeamsOfSmallMatrices) {
  QrCall call{.tuning = detail::default_qr_tuning(kind_of(precision()), runner().limits())};
  call.tuning->warps = 4;
  for (const int size : {4, 7}) expect_all(random_batch({size, size}, 130), call);
}

TEST_P(QrContract, HoldsOnTallAndWideMatrices) {
  for (const Shape shape : {Shape{1, 7},
                            {7, 1},
                            {3, 700},
                            {9, 40},
                            {45, 6},
                            {100, 13},
                            {1023, 32},
                            {2049, 32},
                            {4500, 40},
                            {700, 90},
                            {90, 700}}) {
    if (is_slow(shape) || (runner().emulated && shape.rows > 1100)) continue;
    expect_all(random_batch(shape, shape.rows * shape.columns > 5000 ? 1 : 2));
  }
}

TEST_P(QrContract, HoldsOnHardFamilies) {
  for (const auto [rows, columns] : {Shape{2, 2}, {3, 3}, {8, 8}, {5, 11}, {18, 18}, {70, 4}, {41, 9}}) {
    if (is_slow({rows, columns})) continue;
    std::vector<Matrix> matrices;
    for (const std::string_view family : family_names())
      matrices.push_back(draw(family, precision(), rows, columns, 1));
    expect_qr(matrices);
    expect_orthonormalize(matrices);
  }
}

TEST_P(QrContract, HoldsOnTallHardMatrices) {
  if (runner().emulated) GTEST_SKIP() << "too slow on emulated lanes";
  std::vector<Matrix> matrices;
  for (const std::string_view family : family_names())
    matrices.push_back(draw(family, precision(), runner().large_routes ? 300 : 4200, 6, 1));
  expect_all(matrices);
}

TEST_P(QrContract, HoldsOnWideHardMatrices) {
  if (runner().emulated && !runner().large_routes) GTEST_SKIP() << "too slow on emulated lanes";
  const Shape shape =
      runner().large_routes ? Shape{9, 30} : Shape{40, runner().limits().lanes > 1 ? 300 : 7000};
  std::vector<Matrix> matrices;
  for (const auto* family : {"huge", "subnormal", "columns_over_whole_range", "zero_columns", "zero_rows"})
    matrices.push_back(draw(family, precision(), shape.rows, shape.columns, 1));
  expect_qr(matrices);
  expect_orthonormalize(matrices);
}

TEST_P(QrContract, HoldsOnLongColumnsOfEqualEntries) {
  for (const int rows : {runner().emulated ? 700 : 100000, runner().emulated ? 90 : 4000})
    expect_all({draw("constant", precision(), rows, 2, 0), draw("positive", precision(), rows, 2, 0)});
}

/// Rounding errors of equal terms add up, where those of random ones cancel.
TEST_P(QrContract, HoldsOnManyConstantMatrices) {
  if (runner().emulated && runner().large_routes) GTEST_SKIP() << "too slow on emulated lanes";
  for (const auto [rows, columns] : {Shape{16, 2}, {32, 3}, {63, 1}, {64, 6}, {140, 6}, {256, 2}, {600, 2}}) {
    std::vector<Matrix> matrices(runner().emulated ? 10 : 100);
    for (std::size_t seed = 0; seed < matrices.size(); ++seed)
      matrices[seed] = draw("constant", precision(), rows, columns, seed);
    expect_all(matrices);
  }
}

/// Its Q is then far from that of any matrix of full rank, and so is every level's.
TEST_P(QrContract, HoldsOnRankDeficientMatricesWhoseWidthDividesNoTile) {
  if (runner().emulated) GTEST_SKIP() << "too slow on emulated lanes";
  const Shape shape = runner().large_routes ? Shape{1100, 6} : Shape{30000, 21};
  std::vector<Matrix> matrices(runner().large_routes ? 50 : 1);
  for (std::size_t seed = 0; seed < matrices.size(); ++seed)
    matrices[seed] = draw("constant", precision(), shape.rows, shape.columns, seed);
  matrices.push_back(draw("zero_columns", precision(), shape.rows, shape.columns, 0));
  expect_qr(matrices);
  expect_orthonormalize(matrices);
}

TEST_P(QrContract, HoldsWhenEveryAdditionRoundsTheSameWay) {
  for (const int rows : {8, 16, 20, 32, 40, 64, 65, 130, 260, 520}) {
    if (rows > 64 && runner().large_routes) continue;
    const std::vector<Matrix> matrices = worst_spikes(precision(), rows, 2);
    expect_qr(matrices);
    expect_orthonormalize(matrices);
    const std::vector<QrResult> factors = expect_qr(worst_spikes(precision(), rows, 1));
    for (const int count : {1, rows > 32 ? 2 : 32})
      expect_apply_q(factors, worst_spikes(precision(), rows, count).at(9), {.op = Op::Adjoint});
  }
}

TEST_P(QrContract, HoldsOnHardMatricesWhoseFirstPassesScaleThem) {
  if (runner().emulated && !runner().large_routes) GTEST_SKIP() << "too slow";
  const Shape shape = runner().large_routes         ? Shape{31, 15}
                      : runner().limits().lanes > 1 ? Shape{400, 40}
                                                    : Shape{16000, 17};
  std::vector<Matrix> matrices;
  for (const auto* family : {"huge", "subnormal", "columns_over_whole_range", "zero_columns"})
    matrices.push_back(draw(family, precision(), shape.rows, shape.columns, 0));
  expect_qr(matrices);
  matrices[1](shape.rows - 1, shape.columns - 1) = infinity;
  const QrResult spoilt = runner()(call_of(QrRoutine::Factor), {matrices})[1];
  EXPECT_TRUE(spoilt.status == Status::NonFiniteInput && is_all_nan(spoilt.output) && is_all_nan(spoilt.tau));
}

TEST_P(QrContract, HoldsForEveryProductAndWidthOfQ) {
  for (const auto [rows, columns] : {Shape{1, 1}, {4, 3}, {6, 9}, {21, 9}, {70, 6}}) {
    const std::vector<QrResult> factors =
        expect_qr(random_batch({rows, columns}, runner().emulated ? 2 : 19));
    const int thin = std::min(rows, columns);
    for (const int count : {thin, std::min(thin + 1, rows), rows}) expect_form_q(factors, {.count = count});
    for (const Side side : {Side::Left, Side::Right}) {
      for (const Op op : {Op::None, Op::Adjoint}) {
        for (const int count : {1, 13})
          expect_apply_q(factors, draw("random", precision(), rows, count, 0), {.side = side, .op = op});
      }
    }
  }
}

TEST_P(QrContract, HoldsForAProductWithManyOrExtremeColumns) {
  for (const int rows : {3, 40}) {
    const std::vector<QrResult> factors = expect_qr(random_batch({rows, 3}, 2));
    expect_apply_q(factors, draw("random", precision(), rows, runner().large_routes ? 20 : 1100, 0));
    for (const auto* family : {"huge", "subnormal", "columns_over_whole_range", "zero"})
      expect_apply_q(factors, draw(family, precision(), rows, 3, 0), {.op = Op::Adjoint});
  }
}

TEST_P(QrContract, HoldsInPlace) {
  for (const Shape shape : {Shape{3, 3}, {20, 9}, {30, 30}, {75, 9}, {75, 4}, {500, 300}}) {
    if (is_slow(shape) || (shape.columns > 100 && runner().large_routes)) continue;
    if (shape.columns > 100 && precision() != Precision::ComplexDouble) continue;
    expect_all(random_batch(shape, shape.columns > 100 ? 1 : 3), {.in_place = true});
  }
}

TEST_P(QrContract, HoldsInEveryLayoutWithAPartlyFilledLastTeam) {
  for (const Shape shape : {Shape{3, 3}, {6, 9}, {40, 5}}) {
    for (const Layout layout : {Layout::ColumnMajor, Layout::RowMajor, Layout::Interleaved, Layout::Padded})
      expect_all(random_batch(shape, runner().emulated && shape.columns > 3 ? 3 : 67),
                 {.layouts = {layout, layout, layout}});
  }
}

TEST_P(QrContract, HoldsWhenTheBatchTakesTurnsInTheWorkspace) {
  if (!runner().large_routes) GTEST_SKIP() << "these shapes need no workspace here";
  for (const std::size_t cap : {1, 3000}) expect_all(random_batch({40, 9}, 5), {.max_workspace_bytes = cap});
}

TEST_P(QrContract, HoldsOnInterleavedArraysThatGoThroughCopies) {
  using enum Layout;
  if (!runner().large_routes && runner().emulated) GTEST_SKIP() << "too slow";
  for (const Shape shape : runner().large_routes ? std::array{Shape{40, 3}, Shape{9, 11}}
                                                 : std::array{Shape{1100, 5}, Shape{70, 9}}) {
    const std::vector<Matrix> matrices =
        random_batch(shape, runner().large_routes         ? 7
                            : runner().limits().lanes > 1 ? 900 / (1 + shape.rows / 200)
                                                          : 1);
    expect_all(matrices, {.layouts = {Interleaved, Interleaved, Interleaved}, .in_place = true});
    expect_all(matrices, {.side = Side::Right, .layouts = {RowMajor, Interleaved, Padded}});
    expect_all(matrices, {.layouts = {Interleaved, ColumnMajor, Interleaved}});
  }
}

INSTANTIATE_TEST_SUITE_P(Qr, QrContract, QrTest::everywhere(), QrTest::name);

}  // namespace
}  // namespace orthobatch::testing
