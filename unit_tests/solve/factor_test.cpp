// The SVD, the QR family and `polar`, through every caller.
#include <limits>

#include "support/callers.hpp"

namespace orthobatch::testing {
namespace {

using enum EachRoutine;
constexpr Shape shapes[] = {{1, 1}, {2, 2}, {3, 2}, {3, 3}, {4, 4}, {5, 19}, {23, 9}};

class Factor : public CallerTest {
 protected:
  /// Calls `check(matrix, result)` on each family and shape.
  template <class Check>
  static void on_families(EachRoutine routine, const detail::EachOptions& options, const Check& check) {
    for (const Shape shape : shapes) {
      if ((routine == Polar && shape.rows < shape.columns) ||
          (options.svd.proper && shape.rows != shape.columns))
        continue;
      on_families(routine, options, shape, check);
    }
  }

  template <class Check>
  static void on_families(EachRoutine routine, const detail::EachOptions& options, Shape shape,
                          const Check& check) {
    // A varying batch's slots aren't square.
    if (options.svd.proper && (format().is_complex || caller().kind == Caller::Kind::Varying)) return;
    const std::vector<EachInput> inputs = families(shape);
    const std::vector<EachResult> results = run(routine, inputs, options);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      SCOPED_TRACE(::testing::Message() << family_names()[i] << ' ' << shape.rows << " x " << shape.columns);
      EXPECT_EQ(results[i].status, Status::Ok);
      check(inputs[i].a, results[i]);
    }
  }

  static void expect_within(const Errors& errors, const Matrix& matrix) {
    EXPECT_TRUE(within_contract(errors, matrix.rows(), matrix.columns()));
  }

  /// Of a real square, by elimination.
  static Wide determinant(Matrix square) {
    Wide product = 1;
    for (int k = 0; k < square.rows(); ++k) {
      int pivot = k;
      for (int i = k; i < square.rows(); ++i)
        pivot = std::norm(square(i, k)) > std::norm(square(pivot, k)) ? i : pivot;
      for (int j = 0; j < square.rows(); ++j) std::swap(square(k, j), square(pivot, j));
      product *= (pivot == k ? 1 : -1) * square(k, k).real();
      for (int i = k + 1; i < square.rows(); ++i) {
        for (int j = square.rows() - 1; j >= k; --j)
          square(i, j) -= square(k, j) * square(i, k) / square(k, k);
      }
    }
    return product;
  }

  static void expect_polar(const Matrix& a, const EachResult& result, bool proper) {
    const Matrix& h = result.second;
    EXPECT_EQ(h.entries(), adjoint(h).entries());
    const Wide bound = 3 * contract_bound(a.rows(), a.columns()) * format().epsilon;
    EXPECT_LE(orthogonality_loss(result.first), bound);
    const Matrix product = result.first * h;
    Wide error = 0;
    Wide norm = 0;
    for (std::size_t i = 0; i < a.entries().size(); ++i) {
      error += std::norm(product.entries()[i] - a.entries()[i]);
      norm += std::norm(a.entries()[i]);
    }
    EXPECT_LE(std::sqrt(error), bound * std::sqrt(norm) + a.columns() * format().spacing);
    // The trace is the sum of the singular values only if no eigenvalue is negative, or just the least.
    std::vector<Wide> values = reduced_values(a);
    Wide trace = 0;
    for (int i = 0; i < h.rows(); ++i) trace += h(i, i).real() - values[i];
    if (proper && determinant(scaled(a, 1 / power_above(a))) < 0) trace += 2 * values.back();
    EXPECT_LE(std::abs(trace), h.rows() * (bound * values[0] + format().spacing));
    if (proper) {
      EXPECT_GT(determinant(result.first), 0.99);
    }
  }
};

TEST_P(Factor, SvdMeetsTheContract) {
  on_families(Svd, {}, [](const Matrix& a, const EachResult& result) {
    EXPECT_TRUE(meets_contract({a, precision()}, {result.first, result.values, result.second}));
  });
}

TEST_P(Factor, AProperSvdHasRotationsAndASignedLastValue) {
  const auto check = [](const Matrix& a, EachResult result) {
    EXPECT_GT(determinant(result.first), 0.99);
    EXPECT_GT(determinant(result.second), 0.99);
    if (result.values.back() < 0) {
      result.values.back() *= -1;
      for (int j = 0; j < a.rows(); ++j) result.second(a.rows() - 1, j) *= -1;
    }
    EXPECT_TRUE(meets_contract({a, precision()}, {result.first, result.values, result.second}));
  };
  on_families(Svd, {.svd = {.proper = true}}, check);
  on_families(Svd, {.svd = {.proper = true}}, {9, 9}, check);
}

TEST_P(Factor, QrMeetsTheContract) {
  on_families(Qr, {}, [](const Matrix& a, const EachResult& result) {
    expect_within(measure_packed(a, precision(), {result.a, result.second}), a);
  });
}

TEST_P(Factor, MeetsTheContractWhenEveryAdditionRoundsTheSameWay) {
  for (const int rows : {16, 33, 64, 260}) {
    std::vector<EachInput> inputs;
    for (const Matrix& matrix : worst_spikes(precision(), rows, 2)) inputs.push_back({matrix});
    const auto packed = run(Qr, inputs);
    const auto factors = run(Svd, inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Matrix& a = inputs[i].a;
      expect_within(measure_packed(a, precision(), {packed[i].a, packed[i].second}), a);
      EXPECT_TRUE(meets_contract({a, precision()}, {factors[i].first, factors[i].values, factors[i].second}));
    }
  }
}

TEST_P(Factor, QrGoesOnInMemoryFromAHugeColumn) {
  for (const Shape shape : {Shape{16, 16}, {40, 21}, {64, 1}}) {
    std::vector<EachInput> inputs{{draw("constant", precision(), shape.rows, shape.columns, 0)}};
    for (const int huge : {0, shape.columns / 2, shape.columns - 1, shape.columns}) {
      const Matrix plain = draw("random", precision(), shape.rows, shape.columns, huge);
      const Wide factor = std::ldexp(1.0L, std::ilogb(format().largest) / 2);
      inputs.push_back({make_matrix(shape.rows, shape.columns,
                                    [&](int i, int j) { return plain(i, j) * (j == huge ? factor : 1); })});
    }
    const auto results = run(Qr, inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      expect_within(measure_packed(inputs[i].a, precision(), {results[i].a, results[i].second}), inputs[i].a);
  }
}

TEST_P(Factor, OrthonormalizeMeetsTheContract) {
  on_families(Orthonormalize, {}, [](const Matrix& a, const EachResult& result) {
    expect_within(measure_explicit(a, precision(), {result.first, {}, result.second}), a);
  });
}

TEST_P(Factor, PivotedQrMeetsTheContractWithAFallingDiagonal) {
  on_families(QrPivoted, {}, [](const Matrix& a, const EachResult& result) {
    std::vector<int> sorted = result.permutation;
    std::ranges::sort(sorted);
    for (int j = 0; j < a.columns(); ++j) ASSERT_EQ(sorted[j], j);
    const Matrix permuted =
        make_matrix(a.rows(), a.columns(), [&](int i, int j) { return a(i, result.permutation[j]); });
    expect_within(measure_packed(permuted, precision(), {result.a, result.second}), a);
    const Wide first = std::abs(result.a(0, 0));
    for (int i = 1; i < result.second.rows(); ++i) {
      EXPECT_LE(std::abs(result.a(i, i)),
                std::abs(result.a(i - 1, i - 1)) * 1.001L + first * 1e-25L + format().spacing);
    }
  });
}

TEST_P(Factor, PivotedQrFindsTheRank) {
  const Wide small = format().is_single ? 1e-4L : 1e-9L;
  const Matrix close = make_matrix(3, 3, [&](int i, int j) {
    return Entry(i == 0 ? (j == 0 ? 2 : 1) : i == 1 && j == 2 ? small : 0);
  });
  const std::vector<EachInput> inputs{{close}, {Matrix(3, 3)}, {draw("random", precision(), 3, 3, 0)}};
  const auto results = run(QrPivoted, inputs);
  EXPECT_EQ(std::tuple(results[0].rank, results[1].rank, results[2].rank), std::tuple(2, 0, 3));
  EXPECT_EQ(results[0].permutation, (std::vector{0, 2, 1}));
  EXPECT_EQ(run(QrPivoted, inputs, {.lstsq = {.rcond = 1e-3}})[0].rank, 1);
}

TEST_P(Factor, FormQAndApplyQAgreeWithTheReflectors) {
  for (const Shape shape : {Shape{3, 3}, {13, 6}, {4, 7}}) {
    const EachResult factored = run(Qr, {{draw("random", precision(), shape.rows, shape.columns, 0)}})[0];
    const QrResult factors{factored.a, factored.second};
    const Matrix q = run(FormQ, {{factored.a, factored.second}})[0].first;
    expect_within(
        measure_difference(multiply_by_q(Side::Left, Op::None, factors, identity(shape.rows, q.columns())),
                           precision(), q),
        factored.a);
    for (const auto* family : {"random", "huge", "tiny"}) {
      for (const Side side : {Side::Left, Side::Right}) {
        const Matrix vectors = draw(family, precision(), shape.rows, 14, 1);
        const Matrix c = side == Side::Left ? vectors : adjoint(vectors);
        for (const Op op : {Op::None, Op::Adjoint}) {
          const Matrix expected = multiply_by_q(side, op, factors, c);
          const Matrix found =
              run(ApplyQ, {{factored.a, factored.second, c}}, {.side = side, .op = op})[0].first;
          expect_within(side == Side::Left
                            ? measure_difference(expected, precision(), found)
                            : measure_difference(adjoint(expected), precision(), adjoint(found)),
                        factored.a);
        }
      }
    }
  }
}

TEST_P(Factor, PolarMeetsTheContract) {
  for (const bool proper : {false, true}) {
    const auto check = [proper](const Matrix& a, const EachResult& result) {
      expect_polar(a, result, proper);
    };
    on_families(Polar, {.svd = {.proper = proper}}, check);
    if (caller().kind == Caller::Kind::Host)
      on_families(Polar, {.svd = {.proper = proper}}, {66, proper ? 66 : 7}, check);
  }
}

TEST_P(Factor, PolarNeedsOnlyItsOwnResultsInRange) {
  const Matrix a = make_matrix(5, 5, [](int, int) { return Entry(format().largest / 2); });
  const EachResult result = run(Polar, {{a}})[0];
  EXPECT_EQ(result.status, Status::Ok);
  expect_polar(a, result, false);
}

TEST_P(Factor, EachFailureGetsItsStatusAndLeavesTheNeighboursAlone) {
  for (const Shape shape : {Shape{3, 2}, {20, 18}, {70, 5}}) {
    const Matrix clean = draw("random", precision(), shape.rows, shape.columns, 0);
    std::vector<EachInput> inputs(4, {clean});
    inputs[1].a(shape.rows - 1, shape.columns - 1) = std::numeric_limits<Wide>::infinity();
    inputs[2].a = make_matrix(shape.rows, shape.columns, [](int, int) { return Entry(format().largest); });
    for (const EachRoutine routine : {Svd, Qr, Orthonormalize, QrPivoted, Polar}) {
      SCOPED_TRACE(static_cast<int>(routine));
      const auto results = run(routine, inputs);
      EXPECT_EQ(results[0].second.entries(), results[3].second.entries());
      EXPECT_EQ(results[1].status, Status::NonFiniteInput);
      EXPECT_TRUE(is_all_nan(results[1].first) && is_all_nan(results[1].second));
      EXPECT_EQ(results[2].status, Status::Overflow);
    }
  }
}

TEST_P(Factor, TakesEmptyMatrices) {
  for (const Shape shape : {Shape{0, 0}, {3, 0}, {0, 3}}) {
    for (const EachRoutine routine : {Svd, Qr, Orthonormalize, QrPivoted, Lstsq, Polar}) {
      if (routine == Polar && shape.columns > 0) continue;
      const EachResult result = run(routine, {{Matrix(shape.rows, shape.columns)}})[0];
      EXPECT_EQ(std::tuple(result.status, result.rank), std::tuple(Status::Ok, 0));
    }
  }
}

TEST_P(Factor, TooLittleWorkIsAnInvalidShape) {
  if (is_host_call()) GTEST_SKIP() << "a host call brings its own";
  const Matrix a = draw("random", precision(), 6, 5, 0);
  for (const EachRoutine routine : {Svd, Qr, Orthonormalize, QrPivoted, Lstsq, Polar}) {
    if (routine == Qr && caller().kind == Caller::Kind::Serial) continue;
    const EachResult result =
        run_each(caller(), {.precision = precision(), .routine = routine, .lacking_work = 1}, {{a}})[0];
    EXPECT_EQ(result.status, Status::InvalidShape);
    EXPECT_EQ(result.a.entries(), a.entries());
  }
}

TEST_P(Factor, AVaryingBatchEqualsItsMatricesAlone) {
  if (caller().kind != Caller::Kind::Varying) GTEST_SKIP() << "only it mixes shapes";
  std::vector<EachInput> inputs;
  for (const Shape shape : {Shape{2, 2}, {70, 9}, {0, 0}, {3, 3}, {12, 11}, {40, 1}})
    inputs.push_back({draw("random", precision(), shape.rows, shape.columns, 0)});
  for (const Shape bad : {Shape{-1, 2}, {2, 13}, {73, 1}}) {
    for (const EachRoutine routine : {Svd, Qr, QrPivoted, Polar}) {
      const auto results =
          run_each(caller(), {.precision = precision(), .routine = routine, .first_shape = bad}, inputs);
      EXPECT_EQ(results[0].status, Status::InvalidShape);
      EXPECT_TRUE(is_all_nan(results[0].second));
      EXPECT_EQ(results[0].a.entries(), inputs[0].a.entries());
      for (std::size_t i = 1; i < inputs.size(); ++i) {
        const Matrix& a = inputs[i].a;
        EXPECT_TRUE(results[i].padding_is_right && results[i].status == Status::Ok);
        if (routine == Qr)
          expect_within(measure_packed(a, precision(), {results[i].a, results[i].second}), a);
        if (routine != Svd) continue;
        EXPECT_TRUE(
            meets_contract({a, precision()}, {results[i].first, results[i].values, results[i].second}));
      }
    }
  }
}

TEST_P(Factor, AProperVaryingBatchTakesOnlySquares) {
  if (caller().kind != Caller::Kind::Varying || format().is_complex)
    GTEST_SKIP() << "only it mixes real shapes";
  std::vector<EachInput> inputs;
  for (const Shape shape : {Shape{6, 7}, {2, 2}, {3, 3}, {6, 6}}) {
    inputs.push_back({make_matrix(shape.rows, shape.columns, [](int i, int j) {
      return Entry(i != j ? 0 : i == 0 ? -1 : 2);
    })});
  }
  const auto factors = run_each(caller(), {precision(), Svd, {.svd = {.proper = true}}}, inputs);
  const auto polars = run_each(caller(), {precision(), Polar, {.svd = {.proper = true}}}, inputs);
  EXPECT_EQ(std::pair(factors[0].status, polars[0].status),
            std::pair(Status::InvalidShape, Status::InvalidShape));
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    EXPECT_EQ(factors[i].values.back(), -1);
    EXPECT_GT(determinant(factors[i].first), 0.99);
    expect_polar(inputs[i].a, polars[i], true);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Factor, ::testing::ValuesIn(CallerTest::everywhere()), CallerTest::name);

}  // namespace
}  // namespace orthobatch::testing
