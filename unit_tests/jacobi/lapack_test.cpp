// LAPACK as a second opinion on the tests' reference, and as the standard for errors on random input.
#include <lapacke.h>

#include "support/c_library.hpp"
#include "support/fixture.hpp"

namespace orthobatch::testing {
namespace {

Factors factor_with_lapack(const Matrix& matrix, Precision precision) {
  return with_scalar(precision, [&]<class Scalar>(Scalar) {
    const int m = matrix.rows();
    const int n = matrix.columns();
    const int k = std::min(m, n);
    const SvdBatch<Scalar, Kokkos::HostSpace> batch(1, m, n, {}, {});
    batch.a.write({matrix});
    std::vector<RealOf<Scalar>> unused(k);
    const auto gesvd = pick<Scalar>(LAPACKE_sgesvd, LAPACKE_dgesvd, LAPACKE_cgesvd, LAPACKE_zgesvd);
    EXPECT_EQ(gesvd(LAPACK_COL_MAJOR, 'S', 'S', m, n, AnyPointer{batch.a.data()}, m, batch.s.data(),
                    AnyPointer{batch.u.data()}, m, AnyPointer{batch.vh.data()}, k, unused.data()),
              0);
    return batch.read({0})[0];
  });
}

TEST(Reference, AgreesWithLapackOnEveryFamily) {
  for (const std::string_view family : family_names()) {
    const Reference reference(draw(family, Precision::ComplexFloat, 12, 9, 0), Precision::ComplexDouble);
    const Errors errors = measure(reference, factor_with_lapack(reference.matrix, Precision::ComplexDouble));
    EXPECT_LE(std::max({errors.values, errors.residual, errors.orthogonality}), contract_bound(12, 9))
        << family;
  }
}

TEST(Reference, CatchesWrongFactors) {
  const Reference reference(draw("random", Precision::Double, 5, 5, 0), Precision::Double);
  const Factors right = factor_with_lapack(reference.matrix, Precision::Double);
  for (const Wide change : {1e-12L, std::numeric_limits<Wide>::quiet_NaN()}) {
    std::array<Factors, 3> wrong{right, right, right};
    wrong[0].u.value()(1, 2) += change;
    wrong[1].s[4] += change;
    wrong[2].vh.value()(3, 0) += change;
    for (const Factors& factors : wrong) EXPECT_GT(measure(reference, factors).worst(), contract_bound(5, 5));
  }
}

class BesideLapack : public SvdTest {
 protected:
  static void expect_close_errors(Shape shape, int count, Accuracy accuracy) {
    const std::vector<Matrix> matrices = random_batch(shape, count);
    const std::vector<Factors> results = runner()({precision()}, matrices);
    const std::vector<Factors> values =
        runner()({precision(), {SvdVectors::None, SvdVectors::None}}, matrices);
    Errors ours;
    Errors theirs;
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      const Reference reference(matrices[i], precision(), accuracy);
      ours.include(measure(reference, results[i]));
      ours.include(measure(reference, values[i]));
      theirs.include(measure(reference, factor_with_lapack(matrices[i], precision())));
    }
    EXPECT_LE(ours.residual, 4 * theirs.residual);
    EXPECT_LE(ours.orthogonality, 4 * theirs.orthogonality);
    EXPECT_LE(ours.values, 4 * theirs.values);
  }
};

TEST_P(BesideLapack, ErrorsOnRandomInputAreWithinFourTimesItsErrors) {
  for (const Shape shape : {Shape{3, 3}, {8, 8}, {30, 9}, {32, 32}}) {
    if (runner().emulated && shape.columns > 9) continue;
    expect_close_errors(shape, 10, Accuracy::Relative);
  }
}

TEST_P(BesideLapack, ErrorsOnLargeRandomInputAreWithinFourTimesItsErrors) {
  if (runner().emulated || runner().large_routes) GTEST_SKIP() << "too slow, or another route";
  expect_close_errors({100, 100}, 3, Accuracy::Normwise);
}

INSTANTIATE_TEST_SUITE_P(Svd, BesideLapack, SvdTest::everywhere(), SvdTest::name);

}  // namespace
}  // namespace orthobatch::testing
