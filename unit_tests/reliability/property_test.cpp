// The whole contract, on calls that are drawn from a seed.
#include <bit>
#include <iostream>
#include <map>

#include "support/qr_fixture.hpp"

namespace orthobatch::testing {
namespace {

class Property : public QrTest {
 protected:
  /// Each matrix has its own family and seed.
  std::vector<Matrix> draw_batch(Shape shape, int count) {
    const std::vector<std::string_view> names = family_names();
    std::vector<Matrix> matrices(count);
    sources_.clear();
    for (Matrix& matrix : matrices) {
      const Source source{pick.one_of(names), pick(1U << 30U)};
      matrix = draw(source.family, precision(), shape.rows, shape.columns, source.seed);
      sources_.push_back(source);
    }
    return matrices;
  }

  /// Either the SVD, or all of the QR family.
  void check_drawn_call(Shape shape, int count) {
    if (pick(2) == 0) std::swap(shape.rows, shape.columns);
    const std::vector<Matrix> matrices = draw_batch(shape, count);
    if (pick(3) > 0) return check_svd(matrices);
    expect_all(matrices, {.side = static_cast<Side>(pick(2)),
                          .op = static_cast<Op>(pick(2)),
                          .layouts = {layout(), layout(), layout()},
                          .in_place = pick(2) == 0});
  }

  /// Prints what it has checked, by the order of magnitude of min(m, n).
  template <class DrawShape, class Count>
  void soak(int total, const DrawShape& draw_shape, const Count& count_of) {
    std::map<unsigned, int> checked;
    while (total > 0 && !HasFailure()) {
      const Shape shape = draw_shape();
      const int count = std::min(count_of(shape), total);
      check_drawn_call(shape, count);
      checked[std::bit_ceil(static_cast<unsigned>(std::min(shape.rows, shape.columns)))] += count;
      total -= count;
    }
    for (const auto& [order, count] : checked)
      std::cout << "Checked " << count << " with k up to " << order << '\n';
  }

  Picker pick = seeded_picker(static_cast<int>(precision()));

 private:
  struct Source {
    std::string_view family;
    int seed;
  };

  Layout layout() { return static_cast<Layout>(pick(4)); }

  void check_svd(const std::vector<Matrix>& matrices) {
    using enum SvdMethod;
    const int rows = matrices[0].rows();
    const int columns = matrices[0].columns();
    // A full basis of a long side would take all the time to check.
    const auto job = [&](int length) {
      return pick.one_of(
          std::array{SvdVectors::None, SvdVectors::Thin, length > 300 ? SvdVectors::Thin : SvdVectors::All});
    };
    const Call call{
        precision(),
        {job(rows), job(columns)},
        {.method = pick.one_of(std::array{Auto, Auto, Auto, Jacobi, DivideAndConquer, BidiagonalQr})},
        {layout(), layout(), layout(), layout()}};
    const SvdMethod method = call.options.method;
    const bool relative = method == Jacobi || (method == Auto && std::min(rows, columns) <= 64);
    const std::vector<Factors> results = runner()(call, matrices);
    for (std::size_t i = 0; i < results.size(); ++i) {
      ASSERT_TRUE(meets_contract(
          {matrices[i], precision(), relative ? Accuracy::Relative : Accuracy::Normwise}, results[i]))
          << sources_[i].family << " with seed " << sources_[i].seed << ", " << rows << " x " << columns
          << ", method " << static_cast<int>(method) << ", jobs " << static_cast<int>(call.jobs.left)
          << " and " << static_cast<int>(call.jobs.right);
    }
  }

  std::vector<Source> sources_;  ///< Of the last batch.
};

TEST_P(Property, HoldsOnCallsDrawnFromASeed) {
  for (int trial = 0; trial < (runner().emulated ? 30 : 60); ++trial) {
    const Shape shape{pick.any_magnitude(2, runner().emulated ? 100 : 200),
                      pick.any_magnitude(1, runner().emulated ? 40 : 80)};
    if (!is_slow(shape)) check_drawn_call(shape, 1 + pick(runner().emulated ? 3 : 6));
  }
}

/// The cheaper a shape is to check, the more matrices it gets.
TEST_P(Property, DISABLED_HoldsOnManySmallMatrices) {
  const auto side = [&] { return pick(100) == 0 ? 1 : pick.any_magnitude(2, 64); };
  soak(
      1000000,
      [&] {
        return Shape{side(), side()};
      },
      [&](Shape shape) {
        const int longer = std::max(shape.rows, shape.columns);
        return 1 + pick(4000000) / (30 + longer * longer * std::min(shape.rows, shape.columns));
      });
}

TEST_P(Property, DISABLED_HoldsOnManyLargeMatrices) {
  const auto draw_shape = [&] {
    return pick(2) == 0 ? Shape{pick.any_magnitude(65, 260), pick.any_magnitude(65, 140)}
                        : Shape{pick.any_magnitude(65, 4000), pick.any_magnitude(2, 64)};
  };
  soak(40, draw_shape, [&](Shape) { return 1 + pick(4); });
}

INSTANTIATE_TEST_SUITE_P(Svd, Property, QrTest::everywhere(), QrTest::name);

}  // namespace
}  // namespace orthobatch::testing
