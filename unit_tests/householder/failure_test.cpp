// Statuses, the edges of the range, and input with nothing to do.
#include <limits>
#include <span>

#include "support/qr_fixture.hpp"

namespace orthobatch::testing {
namespace {

constexpr Wide nan = std::numeric_limits<Wide>::quiet_NaN();
/// The large routes take the last two through the tree and in panels.
constexpr Shape shapes[] = {{1, 1}, {3, 3}, {4, 9}, {70, 4}, {40, 9}, {30, 10}};

class QrFailure : public QrTest {};

TEST_P(QrFailure, NonFiniteInputGetsItsStatusAndLeavesItsNeighboursAlone) {
  for (const Shape shape : shapes) {
    const std::vector<Matrix> clean = random_batch(shape, 7);
    std::vector<Matrix> spoilt = clean;
    spoilt[1](0, 0) = nan;
    spoilt[3](shape.rows - 1, shape.columns - 1) = -infinity;
    spoilt[5](shape.rows / 2, 0) = format().is_complex ? Entry(1, nan) : Entry(infinity);
    for (const QrRoutine routine : {QrRoutine::Factor, QrRoutine::Orthonormalize}) {
      SCOPED_TRACE(::testing::Message()
                   << shape.rows << " x " << shape.columns << ", routine " << static_cast<int>(routine));
      const auto expected = runner()(call_of(routine), {clean});
      const auto results = runner()(call_of(routine), {spoilt});
      for (int i = 0; i < 7; i += 2) {
        EXPECT_EQ(results[i].status, Status::Ok);
        EXPECT_EQ(results[i].output.entries(), expected[i].output.entries());
        EXPECT_EQ(results[i].tau.entries(), expected[i].tau.entries());
        EXPECT_EQ(results[i].r.entries(), expected[i].r.entries());
      }
      for (int i = 1; i < 7; i += 2) {
        EXPECT_EQ(results[i].status, Status::NonFiniteInput);
        EXPECT_TRUE(is_all_nan(results[i].output) && is_all_nan(results[i].tau) && is_all_nan(results[i].r))
            << i;
      }
    }
  }
}

TEST_P(QrFailure, NonFiniteFactorsOrVectorsGiveNan) {
  for (const Shape shape : shapes) {
    std::vector<Matrix> matrices = random_batch(shape, 3);
    matrices[1](0, 0) = nan;
    QrInputs inputs = inputs_of(runner()(call_of(QrRoutine::Factor), {matrices}));
    const auto formed = runner()(call_of(QrRoutine::Form, {.count = shape.rows}), inputs);
    inputs.c = random_batch({shape.rows, 1}, 3);
    inputs.c[2](shape.rows - 1, 0) = infinity;
    const auto applied = runner()(call_of(QrRoutine::Apply, {.count = 1}), inputs);
    EXPECT_TRUE(is_all_nan(formed[1].output) && is_all_nan(applied[1].output) &&
                is_all_nan(applied[2].output));
    EXPECT_TRUE(std::isfinite(column_norm(formed[0].output, 0) + column_norm(applied[0].output, 0)));
  }
}

TEST_P(QrFailure, AnEntryOfRTooLargeToRepresentIsAnOverflow) {
  for (const auto [rows, columns] : std::span(shapes).subspan(1)) {
    const std::vector<Matrix> matrices{
        make_matrix(rows, columns, [](int, int) { return Entry(format().largest); }),
        draw("random", precision(), rows, columns, 0)};
    const auto packed = runner()(call_of(QrRoutine::Factor), {matrices});
    const auto apart = runner()(call_of(QrRoutine::Orthonormalize), {matrices});
    EXPECT_EQ(packed[0].status, Status::Overflow);
    EXPECT_EQ(packed[0].output(0, 0), Entry(-infinity));
    EXPECT_EQ(apart[0].status, Status::Overflow);
    EXPECT_EQ(apart[0].r(0, 0), Entry(infinity));
    EXPECT_TRUE(packed[1].status == Status::Ok && apart[1].status == Status::Ok);
  }
}

/// Its columns go to several teams, each of which sees a fault of its own or none.
TEST_P(QrFailure, TheWorstFaultAnywhereInAWideMatrixDecidesItsStatus) {
  const Shape shape{2, runner().large_routes ? 40 : runner().emulated ? 1100 : 20000};
  const int middle = shape.columns / 2;
  const int last = shape.columns - 1;
  std::vector<Matrix> matrices = random_batch(shape, 7);
  const auto make_huge = [&](int index, int column) {
    matrices[index](0, 0) = matrices[index](1, 0) = 1;
    matrices[index](0, column) = matrices[index](1, column) = format().largest;
  };
  make_huge(0, middle);
  const std::pair<int, int> huge_and_nan[] = {{middle, last}, {last, middle}, {0, last}, {last, 1}};
  for (int index = 1; const auto& [huge, spoilt] : huge_and_nan) {
    make_huge(index, huge);
    matrices[index++](1, spoilt) = nan;
  }
  make_huge(5, 0);
  const auto results = runner()(call_of(QrRoutine::Factor), {matrices});
  for (int index = 1; index < 5; ++index) {
    EXPECT_EQ(results[index].status, Status::NonFiniteInput) << index;
    EXPECT_TRUE(is_all_nan(results[index].output) && is_all_nan(results[index].tau)) << index;
  }
  EXPECT_TRUE(results[0].status == Status::Overflow && results[5].status == Status::Overflow);
  EXPECT_EQ(results[0].output(0, middle).real(), -infinity);
  EXPECT_TRUE(std::isfinite(column_norm(results[0].output, last) + column_norm(results[5].output, last)));
  EXPECT_EQ(results[6].status, Status::Ok);
}

TEST_P(QrFailure, FactorsAreFiniteWheneverTheyCanBe) {
  for (const auto [rows, columns] : shapes) {
    if (rows < columns) continue;
    std::vector<Matrix> matrices{scaled(identity(rows, columns), format().largest)};
    for (int seed = 0; seed < 4; ++seed) {
      const Matrix basis = draw("orthonormal", precision(), rows, columns, seed);
      matrices.push_back(rounded(scaled(basis, format().largest * (1 - 2 * format().epsilon)), precision()));
    }
    if (rows > 30) {
      // The last column's norm can't be represented, but each entry of R can.
      const Matrix r = make_matrix(columns, columns,
                                   [](int i, int j) { return Entry(i <= j ? 0.6L * format().largest : 0); });
      const Matrix matrix = draw("orthonormal", precision(), rows, columns, 0) * r;
      if (std::isfinite(column_norm(rounded(matrix, precision()), columns - 1)))
        matrices.push_back(rounded(matrix, precision()));
    }
    expect_qr(matrices);
    expect_orthonormalize(matrices);
  }
}

TEST_P(QrFailure, TriangularInputWithARealDiagonalIsLeftAsItIs) {
  for (const auto [rows, columns] : shapes) {
    const Matrix random = draw("random", precision(), rows, columns, 0);
    const std::vector<Matrix> matrices{
        Matrix(rows, columns), identity(rows, columns), scaled(identity(rows, columns), -3),
        make_matrix(rows, columns, [&](int i, int j) {
          return i < j ? random(i, j) : Entry(i == j ? random(i, j).real() : 0);
        })};
    const std::vector<QrResult> results = expect_qr(matrices);
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      EXPECT_EQ(results[i].output.entries(), matrices[i].entries())
          << i << " of " << rows << " x " << columns;
      EXPECT_EQ(column_norm(results[i].tau, 0), 0);
    }
  }
}

TEST_P(QrFailure, OrthonormalizeFindsTheUniqueFactors) {
  for (const auto [rows, columns] : shapes) {
    const int thin = std::min(rows, columns);
    const Matrix q = draw("orthonormal", precision(), rows, thin, 0);
    const Matrix r = make_matrix(thin, columns, [](int i, int j) {
      return Entry(i > j ? 0 : i == j ? 2 : 0.125);
    });
    const QrResult result = expect_orthonormalize({rounded(q * r, precision())})[0];
    EXPECT_TRUE(within_contract(measure_difference(q, precision(), result.output), rows, columns));
    EXPECT_TRUE(within_contract(measure_difference(r, precision(), result.r), rows, columns));
  }
}

TEST_P(QrFailure, EmptyMatricesAreOkAndTheirQIsTheIdentity) {
  for (const auto [rows, columns] : {Shape{0, 0}, {0, 3}, {3, 0}, {70, 0}}) {
    const std::vector<Matrix> matrices(3, Matrix(rows, columns));
    const std::vector<QrResult> factors = expect_qr(matrices);
    expect_orthonormalize(matrices);
    EXPECT_EQ(runner()(call_of(QrRoutine::Form, {.count = rows}), inputs_of(factors))[2].output.entries(),
              identity(rows, rows).entries());
    expect_apply_q(factors, identity(rows, 2));
  }
}

INSTANTIATE_TEST_SUITE_P(Qr, QrFailure, QrTest::everywhere(), QrTest::name);

}  // namespace
}  // namespace orthobatch::testing
