// The packed format is LAPACK's: the same entries, and each library accepts the other's factors.
#include <lapacke.h>

#include "support/c_library.hpp"
#include "support/qr_fixture.hpp"

namespace orthobatch::testing {
namespace {

template <class Scalar>
using HostBatch = Batch<Scalar, Kokkos::HostSpace>;

template <class Scalar>
HostBatch<Scalar> column_major(const Matrix& matrix) {
  HostBatch<Scalar> batch(1, matrix.rows(), matrix.columns(), Layout::ColumnMajor);
  batch.write({matrix});
  return batch;
}

QrResult geqrf(const Matrix& matrix, Precision precision) {
  return with_scalar(precision, [&]<class Scalar>(Scalar) {
    const auto a = column_major<Scalar>(matrix);
    const HostBatch<Scalar> tau(1, std::min(matrix.rows(), matrix.columns()), 1, Layout::ColumnMajor);
    const auto routine = pick<Scalar>(LAPACKE_sgeqrf, LAPACKE_dgeqrf, LAPACKE_cgeqrf, LAPACKE_zgeqrf);
    EXPECT_EQ(routine(LAPACK_COL_MAJOR, matrix.rows(), matrix.columns(), AnyPointer{a.data()}, matrix.rows(),
                      AnyPointer{tau.data()}),
              0);
    return QrResult{a.read({0})[0], tau.read({0})[0]};
  });
}

/// Q C.
Matrix ormqr(const QrResult& factors, const Matrix& c, Precision precision) {
  return with_scalar(precision, [&]<class Scalar>(Scalar) {
    const auto product = column_major<Scalar>(c);
    const auto routine = pick<Scalar>(LAPACKE_sormqr, LAPACKE_dormqr, LAPACKE_cunmqr, LAPACKE_zunmqr);
    EXPECT_EQ(
        routine(LAPACK_COL_MAJOR, 'L', 'N', c.rows(), c.columns(), factors.tau.rows(),
                AnyPointer{column_major<Scalar>(factors.output).data()}, c.rows(),
                AnyPointer{column_major<Scalar>(factors.tau).data()}, AnyPointer{product.data()}, c.rows()),
        0);
    return product.read({0})[0];
  });
}

class QrBesideLapack : public QrTest {
 protected:
  static std::vector<Shape> shapes() {
    std::vector<Shape> all{{1, 1},  {3, 3},   {4, 9},     {8, 8},     {70, 4},
                           {40, 9}, {32, 32}, {150, 140}, {1023, 32}, {4200, 34}};
    std::erase_if(all, [](Shape shape) { return is_slow(shape) || (runner().emulated && shape.rows > 100); });
    return all;
  }
};

TEST_P(QrBesideLapack, TheFactorsOfWellConditionedInputAgreeEntryByEntry) {
  for (const auto [rows, columns] : shapes()) {
    // A large diagonal of both signs keeps every pivot well above rounding.
    const Matrix random = draw("random", precision(), rows, columns, 0);
    const Wide shift = 3 * std::sqrt(Wide(std::max(rows, columns)));
    const Matrix matrix =
        rounded(make_matrix(rows, columns,
                            [&](int i, int j) {
                              return random(i, j) + (i != j ? 0 : i % 3 == 0 ? shift : -shift);
                            }),
                precision());
    const QrResult ours = runner()(call_of(QrRoutine::Factor), {{matrix}})[0];
    const QrResult theirs = geqrf(matrix, precision());
    Wide worst = 0;
    const auto compare = [&](const Entry& first, const Entry& second, Wide size) {
      const Wide error = std::abs(first - second) / size;
      if (!(error <= worst)) worst = std::isnan(error) ? 1 : error;
    };
    for (int j = 0; j < columns; ++j) {
      for (int i = 0; i < rows; ++i)
        compare(ours.output(i, j), theirs.output(i, j), i <= j ? column_norm(matrix, j) : 1);
      if (j < rows) compare(ours.tau(j, 0), theirs.tau(j, 0), 1);
    }
    EXPECT_LE(worst / format().epsilon, contract_bound(rows, columns)) << rows << " x " << columns;
  }
}

TEST_P(QrBesideLapack, EachAcceptsTheOthersFactors) {
  for (const auto [rows, columns] : shapes()) {
    const Matrix matrix = draw("random", precision(), rows, columns, 1);
    const QrResult ours = runner()(call_of(QrRoutine::Factor), {{matrix}})[0];
    const Matrix r = make_matrix(rows, columns, [&](int i, int j) { return i <= j ? ours.output(i, j) : 0; });
    EXPECT_TRUE(
        within_contract(measure_difference(matrix, precision(), ormqr(ours, r, precision())), rows, columns));
    expect_apply_q({geqrf(matrix, precision())}, draw("random", precision(), rows, 3, 0));
  }
}

TEST_P(QrBesideLapack, ErrorsOnRandomInputAreWithinFourTimesItsErrors) {
  for (const Shape shape : shapes()) {
    if (shape.rows == 1) continue;
    const std::vector<Matrix> matrices = random_batch(shape, shape.rows > 100 ? 1 : 20);
    const std::vector<QrResult> results = runner()(call_of(QrRoutine::Factor), {matrices});
    Errors ours;
    Errors theirs;
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      ours.include(measure_packed(matrices[i], precision(), results[i]));
      theirs.include(measure_packed(matrices[i], precision(), geqrf(matrices[i], precision())));
    }
    EXPECT_LE(ours.residual, 4 * theirs.residual) << shape.rows << " x " << shape.columns;
    EXPECT_LE(ours.orthogonality, 4 * theirs.orthogonality) << shape.rows << " x " << shape.columns;
  }
}

INSTANTIATE_TEST_SUITE_P(Qr, QrBesideLapack, QrTest::everywhere(), QrTest::name);

}  // namespace
}  // namespace orthobatch::testing
