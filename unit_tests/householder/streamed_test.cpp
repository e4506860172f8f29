// The QR of a few long columns, by one team and by the kernels that it stands in for.
#include <limits>

#include "orthobatch/plan/qr_tuning.hpp"
#include "support/qr_fixture.hpp"

namespace orthobatch::testing {
namespace {

class StreamedQr : public QrTest {
 protected:
  void SetUp() override {
    if (runner().large_routes) GTEST_SKIP() << "its tuning never streams";
  }

  /// Streams all that it can, with a warp for each 40 rows.
  static QrCall streaming(Layout layout = Layout::ColumnMajor) {
    QrCall call{.layouts = {layout, layout, layout},
                .tuning = detail::default_qr_tuning(kind_of(precision()), runner().limits())};
    call.tuning->slender_columns = call.tuning->streamed_columns;
    call.tuning->slender_rows = 0;
    if (layout != Layout::ColumnMajor) call.tuning->tallest = 32;
    call.tuning->tree_bytes = std::numeric_limits<int>::max();
    call.tuning->streamed_warp_rows = 40;
    return call;
  }

  static std::vector<Matrix> one_of_each_family(int rows, int columns) {
    std::vector<Matrix> matrices;
    for (const std::string_view family : family_names())
      matrices.push_back(draw(family, precision(), rows, columns, 1));
    return matrices;
  }
};

TEST_P(StreamedQr, HoldsAtEveryWidthAndAtTheEdgesOfALine) {
  for (int columns = 1; columns <= streaming().tuning->streamed_columns; ++columns) {
    for (const int rows : {columns + 1, columns + 16, 66, 131})
      expect_qr(random_batch({rows, columns}, 2), streaming());
  }
}

TEST_P(StreamedQr, HoldsInEveryLayout) {
  for (const Layout layout : {Layout::RowMajor, Layout::Interleaved, Layout::Padded}) {
    for (const int columns : {1, 2, 3, 4}) expect_qr(random_batch({70, columns}, 3), streaming(layout));
  }
}

TEST_P(StreamedQr, HoldsOnHardFamilies) {
  for (const auto [rows, columns] : {Shape{9, 1}, {50, 3}, {45, 8}})
    expect_qr(one_of_each_family(rows, columns), streaming());
  expect_qr(one_of_each_family(50, 3), streaming(Layout::RowMajor));
}

TEST_P(StreamedQr, HoldsOnLongHardColumnsAndSoDoesTheTree) {
  if (runner().emulated) GTEST_SKIP() << "too slow on emulated lanes";
  const std::vector<Matrix> matrices = one_of_each_family(16401, 2);
  QrCall call = streaming();
  expect_qr(matrices, call);
  call.tuning->streamed_columns = 0;
  expect_qr(matrices, call);
}

TEST_P(StreamedQr, HoldsWhenEveryAdditionRoundsTheSameWay) {
  for (const int rows : {40, 260, 1030, 4100, 17000}) {
    if (rows > 300 && runner().emulated) continue;
    for (const Layout layout : {Layout::ColumnMajor, Layout::RowMajor})
      expect_qr(worst_spikes(precision(), rows, 2), streaming(layout));
  }
}

/// Its first sums are those of the unscaled columns wherever that is safe.
TEST_P(StreamedQr, KeepsATinyTailAtEveryScale) {
  std::vector<Matrix> matrices;
  const auto reach = static_cast<int>(std::log2(format().largest)) - 4;
  for (int power = -reach; power <= reach; power += reach / 12) {
    matrices.push_back(
        rounded(make_matrix(40, 2,
                            [&](int i, int j) {
                              return Entry(std::ldexp(i == 0 ? 1 : (20 + i * j) * format().epsilon, power));
                            }),
                precision()));
  }
  expect_qr(matrices, streaming());
}

TEST_P(StreamedQr, ReportsNonFiniteInputAndOverflow) {
  std::vector<Matrix> matrices = random_batch({90, 5}, 5);
  matrices[0](0, 4) = std::numeric_limits<Wide>::quiet_NaN();
  matrices[2](89, 1) = -infinity;
  matrices[3] = make_matrix(90, 5, [](int, int) { return Entry(format().largest); });
  const std::vector<QrResult> results = runner()(call_of(QrRoutine::Factor, streaming()), {matrices});
  for (const int i : {0, 2}) {
    EXPECT_EQ(results[i].status, Status::NonFiniteInput);
    EXPECT_TRUE(is_all_nan(results[i].output) && is_all_nan(results[i].tau));
  }
  EXPECT_EQ(results[3].status, Status::Overflow);
  for (const int i : {1, 4}) {
    EXPECT_EQ(results[i].status, Status::Ok);
    EXPECT_TRUE(within_contract(measure_packed(matrices[i], precision(), results[i]), 90, 5));
  }
}

TEST_P(StreamedQr, LeavesTriangularInputAsItIs) {
  const Matrix triangle =
      make_matrix(50, 4, [](int i, int j) { return Entry(i <= j ? j - 2 * i - 0.5 : 0); });
  const QrResult result = expect_qr({triangle}, streaming())[0];
  EXPECT_EQ(result.output.entries(), triangle.entries());
  EXPECT_EQ(column_norm(result.tau, 0), 0);
}

INSTANTIATE_TEST_SUITE_P(Qr, StreamedQr, QrTest::everywhere(), QrTest::name);

}  // namespace
}  // namespace orthobatch::testing
