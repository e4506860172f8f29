// Batches past the limits of 16-bit grids and 32-bit offsets.
#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

constexpr bool on_gpu = detail::is_gpu<Exec>;

/// Seven matrices repeat through the batch, so a wrong index shows. The first, middle and last are checked.
class Scale : public ::testing::Test {
 protected:
  static constexpr Precision precision = Precision::Float;

  static std::vector<Matrix> distinct(Shape shape) {
    std::vector<Matrix> matrices(7);
    for (std::size_t seed = 0; seed < matrices.size(); ++seed)
      matrices[seed] = draw("random", precision, shape.rows, shape.columns, seed);
    return matrices;
  }

  static std::vector<std::size_t> checked(std::size_t count) { return {0, count / 2, count - 2, count - 1}; }

  static void expect_svd(std::size_t count, Shape shape, Layout layout, SvdMethod method = SvdMethod::Auto,
                         bool varies = false) {
    SCOPED_TRACE(::testing::Message()
                 << "svd of " << count << " of " << shape.rows << " x " << shape.columns);
    const std::vector<Matrix> matrices = distinct(shape);
    const SvdBatch<float, Exec::memory_space> batch(count, shape.rows, shape.columns,
                                                    {SvdVectors::Thin, SvdVectors::None},
                                                    {layout, layout, layout, layout});
    batch.a.write(matrices);
    const Batch<int, Exec::memory_space> shapes(varies ? count : 0, 2, 1, layout);
    shapes.write({make_matrix(2, 1, [&](int i, int) { return Entry(i == 0 ? shape.rows : shape.columns); })});
    const auto run = [&](const auto& a) {
      svd(Exec(), a, batch.u.matrices(), batch.s.vectors(), none, batch.status, {.method = method});
    };
    varies ? run(varying(batch.a.matrices(), shapes.vectors())) : run(batch.a.matrices());
    for (const std::size_t index : checked(count))
      EXPECT_TRUE(
          meets_contract({matrices[index % 7], precision, Accuracy::Normwise}, batch.read({index})[0]))
          << index;
  }

  static void expect_qr(std::size_t count, Shape shape, Layout layout) {
    SCOPED_TRACE(::testing::Message() << "qr of " << count << " of " << shape.rows << " x " << shape.columns);
    const std::vector<Matrix> matrices = distinct(shape);
    const QrBatch<float, Exec::memory_space> batch(
        {.precision = precision, .layouts = {layout, layout, layout}}, count, shape.rows, shape.columns);
    batch.input.write(matrices);
    batch.run(Exec());
    for (const std::size_t index : checked(count)) {
      const QrResult result = batch.read({index})[0];
      EXPECT_EQ(result.status, Status::Ok);
      EXPECT_TRUE(
          within_contract(measure_packed(matrices[index % 7], precision, result), shape.rows, shape.columns))
          << index;
    }
  }
};

TEST_F(Scale, ABatchPast65535IsRightToItsLastMatrix) {
  constexpr std::size_t count = 70001;
  expect_svd(count, {3, 2}, Layout::Interleaved);
  expect_svd(count, {5, 4}, Layout::RowMajor, SvdMethod::Auto, true);
  expect_svd(count, {3, 3}, Layout::ColumnMajor, SvdMethod::DivideAndConquer);
  expect_qr(count, {4, 3}, Layout::Interleaved);
  if (!on_gpu) return;
  // These take a GPU's tree, its panels and its BLAS.
  expect_svd(count, {100, 9}, Layout::Interleaved);
  expect_svd(count, {66, 66}, Layout::ColumnMajor);
  expect_qr(count, {1100, 2}, Layout::ColumnMajor);
  expect_qr(count, {70, 70}, Layout::Interleaved);
}

TEST_F(Scale, AnArrayPast2To31ElementsIsRightToItsLastMatrix) {
  if (!on_gpu) GTEST_SKIP() << "it takes 20 GiB; the C interface's tests reach such offsets through strides";
  const auto count = [](Shape shape) { return (std::size_t{1} << 31U) / shape.rows / shape.columns + 3; };
  try {
    for (const Layout layout : {Layout::ColumnMajor, Layout::Interleaved}) {
      for (const Shape shape : {Shape{16, 16}, {2000, 8}, {72, 70}}) {
        expect_qr(count(shape), shape, layout);
        expect_svd(count(shape), shape, layout);
      }
    }
    expect_svd(count({9, 8}), {9, 8}, Layout::RowMajor, SvdMethod::Auto, true);
  } catch (const std::runtime_error& error) {
    ASSERT_THAT(error.what(), ::testing::HasSubstr("failed to allocate"));
    GTEST_SKIP() << "the device lacks 20 GiB";
  }
}

TEST_F(Scale, ACallPastALimitIsRefusedBeforeItAllocatesOrReads) {
  using Matrices = Kokkos::View<float***, Kokkos::LayoutStride, Exec::memory_space>;
  const auto refuses_all = [](std::int64_t batch, std::int64_t m, std::int64_t n, const char* text) {
    const Matrices a(static_cast<float*>(nullptr), Kokkos::LayoutStride(batch, 0, m, 0, n, 0));
    const Kokkos::View<float**> vectors;
    EXPECT_THAT([&] { svd_values(Exec(), a, vectors); }, refuses(text));
    EXPECT_THAT([&] { qr(Exec(), a, vectors); }, refuses(text));
    EXPECT_THAT([&] { pinv(Exec(), a, a); }, refuses(text));
    EXPECT_THAT([&] { GebrdPlan<float>(batch, m, n); }, refuses(text));
  };
  refuses_all(max_batch + 1, 1, 1, "batch is 2147483648, but must be from 0 to 2147483647");
  refuses_all(1, max_long_side + 1, 1, "m is 1073741825");
  refuses_all(1, 1, max_long_side + 1, "n is 1073741825");
  refuses_all(1, max_short_side + 1, max_short_side + 1, "min(m, n) is 1048577");
}

}  // namespace
}  // namespace orthobatch::testing
