// The accuracy contract and the failure rules, however the rows are spread.
#include <gtest/gtest.h>

#include "distributed/spread.hpp"
#include "support/families.hpp"

namespace orthobatch::testing {
namespace {

class Distributed : public ::testing::TestWithParam<Precision> {
 protected:
  static Matrix random(int rows, int columns, int seed = 0) {
    return draw("random", GetParam(), rows, columns, seed);
  }

  /// The ranks share the judging. Each split has its own layout, and every other one is staged.
  static void expect_contract(const std::vector<std::string_view>& families, int rows, int columns,
                              std::span<const Split> splits) {
    std::vector<Matrix> matrices;
    std::map<std::size_t, Reference> references;
    for (const std::string_view family : families) {
      const std::size_t index = matrices.size();
      matrices.push_back(draw(family, GetParam(), rows, columns, 0));
      if (static_cast<int>(index) % world_size() != world_rank()) continue;
      references.try_emplace(index, matrices.back(), GetParam(),
                             std::min(rows, columns) <= 64 ? Accuracy::Relative : Accuracy::Normwise);
    }
    for (const Split split : splits) {
      const auto turn = static_cast<int>(split);
      const SpreadCall call{.precision = GetParam(),
                            .split = split,
                            .layout = static_cast<Layout>(turn % 4),
                            .options = {turn % 2 == 0 ? mpi::Transfer::Auto : mpi::Transfer::Staged}};
      const std::vector<Factors> svd = spread_svd(matrices, call);
      const std::vector<QrResult> qr = spread_qr(matrices, call);
      for (const auto& [index, reference] : references) {
        SCOPED_TRACE(::testing::Message()
                     << families[index] << ", " << rows << " x " << columns << ", split " << turn);
        expect_within(measure(reference, svd[index]), svd[index].status, matrices[index]);
        expect_within(measure_explicit(matrices[index], GetParam(), qr[index]), qr[index].status,
                      matrices[index]);
      }
    }
  }

  static void expect_within(const Errors& errors, Status status, const Matrix& matrix) {
    EXPECT_EQ(status, Status::Ok);
    EXPECT_LE(errors.worst(), contract_bound(matrix.rows(), matrix.columns())) << errors.text();
  }
};

bool all_nan(const Matrix& matrix) {
  return std::ranges::all_of(matrix.entries(), [](const Entry& entry) { return std::isnan(entry.real()); });
}

TEST_P(Distributed, EveryFamilyMeetsTheContractOnEverySplit) {
  for (const auto& [rows, columns] : {std::pair{41, 5}, {9, 8}, {6, 6}, {3, 7}, {5, 1}, {1, 1}})
    expect_contract(family_names(), rows, columns, all_splits);
}

TEST_P(Distributed, LargeShapesMeetTheContract) {
  expect_contract({"random", "huge", "subnormal", "half_rank"}, 150, 66, std::array{Split::Growing});
  expect_contract({"constant", "falling_columns"}, 40000, 2, std::array{Split::Even});
}

TEST_P(Distributed, TheFactorsAreThoseOfOneProcess) {
  const Matrix matrix = random(60, 5);
  const QrResult whole = spread_qr({matrix}, {GetParam(), Split::AllOnLast})[0];
  for (const Split split : all_splits) {
    const QrResult spread = spread_qr({matrix}, {GetParam(), split})[0];
    expect_within(measure_difference(whole.output, GetParam(), spread.output), spread.status, matrix);
    expect_within(measure_difference(whole.r, GetParam(), spread.r), spread.status, matrix);
  }
}

TEST_P(Distributed, EachOutputMayBeLeftOut) {
  using enum SvdVectors;
  const Reference reference(random(30, 4), GetParam());
  const QrResult both = spread_qr({reference.matrix}, {GetParam()})[0];
  for (const Jobs jobs : {Jobs{None, None}, {Thin, None}, {None, Thin}}) {
    const SpreadCall call{.precision = GetParam(), .jobs = jobs};
    const Factors factors = spread_svd({reference.matrix}, call)[0];
    expect_within(measure(reference, factors), factors.status, reference.matrix);
    QrResult part = spread_qr({reference.matrix}, call)[0];
    if (jobs.left == None) part.output = both.output;
    if (jobs.right == None) part.r = both.r;
    expect_within(measure_explicit(reference.matrix, GetParam(), part), part.status, reference.matrix);
  }
}

TEST_P(Distributed, EmptyMatricesAreOk) {
  for (const Matrix& matrix : {Matrix(0, 3), Matrix(5, 0)}) {
    EXPECT_EQ(spread_svd({matrix}, {GetParam()})[0].status, Status::Ok);
    EXPECT_EQ(spread_qr({matrix}, {GetParam()})[0].status, Status::Ok);
  }
}

TEST_P(Distributed, ANonFiniteEntryOnOneRankShowsOnAllAndSparesItsNeighbours) {
  constexpr Wide nan = std::numeric_limits<Wide>::quiet_NaN();
  for (const Split split : all_splits) {
    const std::vector clean{random(20, 3, 0), random(20, 3, 1), random(20, 3, 2)};
    std::vector spoiled = clean;
    spoiled[0](0, 0) = nan;
    spoiled[2](19, 2) = -std::numeric_limits<Wide>::infinity();
    const SpreadCall call{GetParam(), split};
    const std::vector<Factors> svd = spread_svd(spoiled, call);
    const std::vector<QrResult> qr = spread_qr(spoiled, call);
    for (const int index : {0, 2}) {
      EXPECT_EQ(svd[index].status, Status::NonFiniteInput);
      EXPECT_EQ(qr[index].status, Status::NonFiniteInput);
      EXPECT_TRUE(all_nan(*svd[index].u) && all_nan(*svd[index].vh) && all_nan(qr[index].output) &&
                  all_nan(qr[index].r));
      EXPECT_TRUE(std::ranges::all_of(svd[index].s, [](Wide value) { return std::isnan(value); }));
    }
    EXPECT_EQ(svd[1].u->entries(), spread_svd(clean, call)[1].u->entries());
    EXPECT_EQ(qr[1].output.entries(), spread_qr(clean, call)[1].output.entries());
  }
}

TEST_P(Distributed, OnlyAResultThatCannotBeRepresentedOverflows) {
  // The R of the first three rows holds 1.13 times the largest number, and that of all rows 0.8 times.
  Matrix matrix(12, 2);
  for (const int row : {0, 1, 10, 11}) matrix(row, 0) = 1;
  for (const int row : {0, 1}) matrix(row, 1) = 0.8L * format_of(GetParam()).largest;
  matrix = rounded(matrix, GetParam());
  const QrResult fits = spread_qr({matrix}, {GetParam()})[0];
  expect_within(measure_explicit(matrix, GetParam(), fits), fits.status, matrix);
  const Factors values = spread_svd({matrix}, {GetParam()})[0];
  EXPECT_EQ(values.status, Status::Overflow);
  EXPECT_TRUE(std::isinf(values.s[0]));

  for (const int row : {10, 11}) matrix(row, 1) = matrix(0, 1);
  const QrResult overflows = spread_qr({matrix}, {GetParam()})[0];
  EXPECT_EQ(overflows.status, Status::Overflow);
  EXPECT_TRUE(std::isinf(overflows.r(0, 1).real()));
}

TEST_P(Distributed, AnUnfinishedSvdHasAStatusOrIsNaN) {
  SpreadCall call{.precision = GetParam(), .options = {.svd = {.max_sweeps = 1}}};
  const Factors iterate = spread_svd({random(40, 8)}, call)[0];
  EXPECT_EQ(iterate.status, Status::NotConverged);
  EXPECT_GT(iterate.s[0], 0);
  call.with_status = false;
  const Factors silent = spread_svd({random(40, 8)}, call)[0];
  EXPECT_TRUE(std::isnan(silent.s[0]) && all_nan(*silent.u) && all_nan(*silent.vh));
}

INSTANTIATE_TEST_SUITE_P(Mpi, Distributed, ::testing::ValuesIn(all_precisions));

TEST(DistributedProper, TheLastValueHasTheSignOfTheDeterminant) {
  const Matrix mirror = make_matrix(3, 3, [](int i, int j) { return i + j == 2 ? 3 - i : 0; });
  const Factors factors =
      spread_svd({mirror}, {.precision = Precision::Double, .options = {.svd = {.proper = true}}})[0];
  EXPECT_NEAR(static_cast<double>(factors.s[2]), -1, 1e-15);
}

}  // namespace
}  // namespace orthobatch::testing
