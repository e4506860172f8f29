// gebrd's format is LAPACK's.
#include <lapacke.h>

#include "support/c_library.hpp"
#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

template <class Scalar, class Memory>
struct GebrdBatch {
  GebrdBatch(const std::vector<Matrix>& matrices, Layout layout)
      : count(matrices.size()),
        order(std::min(matrices[0].rows(), matrices[0].columns())),
        a(count, matrices[0].rows(), matrices[0].columns(), layout),
        d(count, order, 1, layout),
        e(count, order - 1, 1, layout),
        tauq(count, order, 1, layout),
        taup(count, order, 1, layout) {
    a.write(matrices);
  }

  [[nodiscard]] std::vector<Matrix> read(std::size_t index) const {
    return {a.read({index})[0], d.read({index})[0], e.read({index})[0], tauq.read({index})[0],
            taup.read({index})[0]};
  }

  std::size_t count;
  int order;
  Batch<Scalar, Memory> a;
  Batch<RealOf<Scalar>, Memory> d;
  Batch<RealOf<Scalar>, Memory> e;
  Batch<Scalar, Memory> tauq;
  Batch<Scalar, Memory> taup;
};

template <class Scalar>
class Gebrd : public ::testing::Test {};

using Scalars = ::testing::Types<float, double, Kokkos::complex<float>, Kokkos::complex<double>>;
TYPED_TEST_SUITE(Gebrd, Scalars, );

TYPED_TEST(Gebrd, EqualsLapackEntryByEntry) {
  constexpr Precision precision = precision_of<TypeParam>;
  for (const auto [m, n] : {Shape{1, 1}, {1, 5}, {5, 1}, {2, 2}, {9, 6}, {6, 9}, {50, 37}, {19, 700}}) {
    const Matrix matrix = draw("random", precision, m, n, 0);
    const GebrdBatch<TypeParam, Kokkos::HostSpace> theirs({matrix}, Layout::ColumnMajor);
    ASSERT_EQ(pick<TypeParam>(LAPACKE_sgebrd, LAPACKE_dgebrd, LAPACKE_cgebrd, LAPACKE_zgebrd)(
                  LAPACK_COL_MAJOR, m, n, AnyPointer{theirs.a.data()}, m, theirs.d.data(), theirs.e.data(),
                  AnyPointer{theirs.tauq.data()}, AnyPointer{theirs.taup.data()}),
              0);
    const GebrdBatch<TypeParam, Exec::memory_space> ours({Matrix(m, n), matrix}, Layout::Interleaved);
    gebrd(Exec(), ours.a.matrices(), ours.d.vectors(), ours.e.vectors(), ours.tauq.vectors(),
          ours.taup.vectors());
    const std::vector<Matrix> expected = theirs.read(0);
    const std::vector<Matrix> found = ours.read(1);
    // Later reflectors amplify the rounding errors of earlier ones.
    const Wide bound = 100 * contract_bound(m, n) * format_of(precision).epsilon;
    for (std::size_t part = 0; part < found.size(); ++part) {
      for (std::size_t i = 0; i < found[part].entries().size(); ++i) {
        ASSERT_LE(std::abs(found[part].entries()[i] - expected[part].entries()[i]), bound)
            << m << " x " << n << ", argument " << part << ", entry " << i;
      }
    }
  }
}

TYPED_TEST(Gebrd, KeepsTheValuesAtEveryScaleAndReportsEachFailure) {
  constexpr Precision precision = precision_of<TypeParam>;
  const Format& format = format_of(precision);
  constexpr int rows = 3000;
  std::vector<Matrix> matrices;
  for (const auto* family : {"huge", "tiny", "constant", "random", "random"})
    matrices.push_back(draw(family, precision, rows, 5, 0));
  matrices[3](rows - 1, 4) = std::numeric_limits<Wide>::infinity();
  matrices[4] = rounded(scaled(matrices[4], format.largest), precision);
  const GebrdBatch<TypeParam, Exec::memory_space> batch(matrices, Layout::RowMajor);
  const Kokkos::View<Status*> status("status", 5);
  GebrdPlan<TypeParam>(5, rows, 5, {.max_workspace_bytes = 1})
      .run(Exec(), batch.a.matrices(), batch.d.vectors(), batch.e.vectors(), batch.tauq.vectors(),
           batch.taup.vectors(), status);
  const auto statuses = on_host(status);
  for (int b = 0; b < 3; ++b) {
    const std::vector<Matrix> parts = batch.read(b);
    std::vector<Wide> couplings(9);
    for (int i = 0; i < 9; ++i) couplings[i] = parts[1 + i % 2](i / 2, 0).real();
    EXPECT_TRUE(meets_contract({matrices[b], precision, Accuracy::Normwise},
                               {.s = bidiagonal_values(couplings), .status = statuses(b)}));
  }
  EXPECT_EQ(statuses(3), Status::NonFiniteInput);
  for (const Matrix& part : batch.read(3)) EXPECT_TRUE(is_all_nan(part));
  EXPECT_EQ(statuses(4), Status::Overflow);
}

}  // namespace
}  // namespace orthobatch::testing
