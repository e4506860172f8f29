// Whichever provider the build has.
#include "orthobatch/backend/gemm.hpp"

#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

/// Small whole numbers, whose products are exact.
Matrix whole_numbers(Precision precision, int rows, int columns, int seed) {
  const Matrix drawn = scaled(draw("random", precision, rows, columns, seed), 9);
  return make_matrix(rows, columns, [&](int i, int j) {
    return Entry(std::round(drawn(i, j).real()), std::round(drawn(i, j).imag()));
  });
}

template <class Scalar, class Space>
void expect_products(bool accumulates) {
  constexpr Precision precision = precision_of<Scalar>;
  constexpr int pitch = 75;
  constexpr int rows = 70;
  using Matrices = Batch<Scalar, typename Space::memory_space>;
  const std::array<std::array<int, 2>, 3> shapes{{{pitch, 9}, {11, 5}, {pitch, 5}}};
  std::vector<Matrices> batches;
  std::vector<std::vector<Matrix>> given;
  for (const auto [height, width] : shapes) {
    given.push_back({whole_numbers(precision, height, width, 0), whole_numbers(precision, height, width, 1)});
    batches.emplace_back(2, height, width, Layout::ColumnMajor).write(given.back());
  }
  const Batch<std::byte, typename Space::memory_space> workspace(detail::gemm_workspace_bytes, 1, 1, {});
  detail::prepare_gemm(Space());
  detail::gemm(Space(), detail::Gemm<Scalar>{2,
                                             rows,
                                             5,
                                             9,
                                             {batches[0].data(), pitch, pitch * 9},
                                             {batches[1].data(), 11, 11 * 5},
                                             {batches[2].data(), pitch, pitch * 5},
                                             accumulates,
                                             workspace.data()});
  Kokkos::fence();
  const std::vector<Matrix> results = batches[2].read({0, 1});
  for (int b = 0; b < 2; ++b) {
    const Matrix product = given[0][b] * make_matrix(9, 5, [&](int i, int j) { return given[1][b](i, j); });
    const Matrix expected = make_matrix(pitch, 5, [&](int i, int j) {
      return (i >= rows || accumulates ? given[2][b](i, j) : 0) + (i < rows ? product(i, j) : 0);
    });
    EXPECT_EQ(results[b].entries(), expected.entries());
  }
}

TEST(Gemm, MultipliesBlocksOfPaddedMatrices) {
  for (const Precision precision : all_precisions) {
    with_scalar(precision, []<class Scalar>(Scalar) {
      for (const bool accumulates : {false, true}) {
        expect_products<Scalar, Exec>(accumulates);
        expect_products<Scalar, Kokkos::DefaultHostExecutionSpace>(accumulates);
      }
    });
  }
}

}  // namespace
}  // namespace orthobatch::testing
