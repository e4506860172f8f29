// `lstsq` and `pinv`, through every caller and beside LAPACK.
#include <lapacke.h>

#include <fstream>
#include <limits>
#include <sstream>

#include "support/c_library.hpp"
#include "support/callers.hpp"

namespace orthobatch::testing {
namespace {

using enum EachRoutine;

enum class Driver { Gelsd, Gelsy, Gels };

struct Solution {
  Matrix x;
  int rank;
  Wide condition;  ///< Over the values that count. Only `gelsd` finds it.
};

/// In complex double, unless the problem is real.
template <class Scalar = Kokkos::complex<double>>
Solution solve_with_lapack(const Matrix& a, const Matrix& b, double rcond, Driver driver = Driver::Gelsd) {
  const int m = a.rows();
  const int n = a.columns();
  const int height = std::max(m, n);
  const Batch<Scalar, Kokkos::HostSpace> left(1, m, n, Layout::ColumnMajor);
  const Batch<Scalar, Kokkos::HostSpace> right(1, height, b.columns(), Layout::ColumnMajor);
  left.write({a});
  right.write({make_matrix(height, b.columns(), [&](int i, int j) { return i < m ? b(i, j) : 0; })});
  std::vector<double> values(height, 1);
  std::vector<int> pivots(n);
  int rank = n;
  const auto call = [&](auto real, auto complex, auto... last) {
    return pick<Scalar>(real, real, complex, complex)(LAPACK_COL_MAJOR, m, n, b.columns(),
                                                      AnyPointer{left.data()}, m, AnyPointer{right.data()},
                                                      height, last..., rcond, &rank);
  };
  if (driver == Driver::Gelsd) call(LAPACKE_dgelsd, LAPACKE_zgelsd, values.data());
  if (driver == Driver::Gelsy) call(LAPACKE_dgelsy, LAPACKE_zgelsy, pivots.data());
  if (driver == Driver::Gels)
    LAPACKE_dgels(LAPACK_COL_MAJOR, 'N', m, n, 1, AnyPointer{left.data()}, m, AnyPointer{right.data()},
                  height);
  const Matrix solved = right.read({0})[0];
  return {make_matrix(n, b.columns(), [&](int i, int j) { return solved(i, j); }), rank,
          rank > 0 ? values[0] / values[rank - 1] : 1};
}

Wide norm_of(const Matrix& matrix) {
  Wide norm = 0;
  for (int j = 0; j < matrix.columns(); ++j) norm = std::hypot(norm, column_norm(matrix, j));
  return norm;
}

Wide distance(const Matrix& a, const Matrix& b) {
  return norm_of(make_matrix(a.rows(), a.columns(), [&](int i, int j) { return a(i, j) - b(i, j); }));
}

class LeastSquares : public CallerTest {
 protected:
  static constexpr Shape shapes[] = {{1, 1}, {3, 3}, {2, 3}, {9, 4}, {6, 6}, {5, 14}, {70, 6}, {5, 67}};
  /// Their ranks are beyond doubt.
  static constexpr std::array clear_families{"random",           "zero",          "identity",  "constant",
                                             "repeated_columns", "repeated_rows", "zero_rows", "zero_columns",
                                             "half_rank",        "orthonormal"};

  static Matrix drawn(std::string_view family, int rows, int columns, int seed = 0) {
    return draw(family, precision(), rows, columns, seed);
  }
  static Wide unit_of(const Matrix& a) { return contract_bound(a.rows(), a.columns()) * format().epsilon; }
  static double clear_rcond() { return format().is_single ? 1e-5 : 1e-12; }

  /// Within the bound on the problem's own sensitivity.
  static void expect_solution(const Matrix& a, const Matrix& b, const Matrix& x, const Solution& expected) {
    const Wide size = norm_of(a);
    const Wide residual = size > 0 ? distance(a * expected.x, b) / size : 0;
    EXPECT_LE(distance(x, expected.x),
              3 * unit_of(a) * expected.condition * (norm_of(expected.x) + expected.condition * residual));
  }
};

TEST_P(LeastSquares, MatchesGelsdInRankAndSolution) {
  for (const auto [m, n] : shapes) {
    for (const int vectors : {1, 6}) {
      std::vector<EachInput> inputs;
      inputs.reserve(clear_families.size());
      for (const auto* family : clear_families)
        inputs.push_back({drawn(family, m, n), drawn("random", m, vectors, 1)});
      const auto results = run(Lstsq, inputs, {.lstsq = {clear_rcond()}});
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        SCOPED_TRACE(::testing::Message() << clear_families[i] << ' ' << m << " x " << n);
        const Matrix b = inputs[i].second.value_or(Matrix());
        const Solution expected = solve_with_lapack(inputs[i].a, b, clear_rcond());
        EXPECT_EQ(std::tuple(results[i].status, results[i].rank), std::tuple(Status::Ok, expected.rank));
        expect_solution(inputs[i].a, b, results[i].first, expected);
      }
    }
  }
}

TEST_P(LeastSquares, PinvMeetsTheFourConditions) {
  for (const auto [m, n] : shapes) {
    std::vector<EachInput> inputs;
    inputs.reserve(clear_families.size());
    for (const auto* family : clear_families) inputs.push_back({drawn(family, m, n)});
    const auto results = run(Lstsq, inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      SCOPED_TRACE(::testing::Message() << clear_families[i] << ' ' << m << " x " << n);
      const Matrix& a = inputs[i].a;
      const Matrix& p = results[i].first;
      const Solution expected = solve_with_lapack(a, Matrix(m, 1), clear_rcond());
      const Wide bound = 3 * unit_of(a) * expected.condition;
      EXPECT_EQ(results[i].rank, expected.rank);
      EXPECT_LE(distance(a * p * a, a), bound * norm_of(a));
      EXPECT_LE(distance(p * a * p, p), bound * norm_of(p));
      EXPECT_LE(distance(a * p, adjoint(a * p)), bound);
      EXPECT_LE(distance(p * a, adjoint(p * a)), bound);
    }
  }
}

/// These take several panels, or several lanes to a column.
TEST_P(LeastSquares, SolvesLargerWellConditionedProblems) {
  for (const Shape shape : {Shape{16, 16}, {33, 18}, {17, 40}, {64, 64}, {90, 66}, {66, 90}}) {
    const int m = shape.rows;
    const int n = shape.columns;
    if (m > 60 && !is_host_call()) continue;
    SCOPED_TRACE(::testing::Message() << m << " x " << n);
    const Matrix noise = drawn("random", m, n);
    const Matrix a = rounded(
        make_matrix(m, n, [&](int i, int j) { return noise(i, j) + Entry(i == j ? 12 : 0); }), precision());
    const Matrix b = drawn("random", m, 3, 1);
    expect_solution(a, b, run(Lstsq, {{a, b}})[0].first, solve_with_lapack(a, b, 0));
    expect_solution(a, identity(m, m), run(Lstsq, {{a}})[0].first, solve_with_lapack(a, identity(m, m), 0));
  }
}

TEST_P(LeastSquares, DampingEqualsTheStackedProblem) {
  for (const Shape shape : {Shape{9, 4}, {3, 7}, {70, 5}}) {
    const int m = shape.rows;
    const int n = shape.columns;
    const Matrix a = drawn("repeated_columns", m, n);
    const Matrix b = drawn("random", m, 2, 1);
    for (const double damping : {0.25, 64.0}) {
      const Matrix tall = make_matrix(
          m + n, n, [&](int i, int j) { return i < m ? a(i, j) : Entry(i - m == j ? damping : 0); });
      const Matrix padded = make_matrix(m + n, 2, [&](int i, int j) { return i < m ? b(i, j) : 0; });
      for (const bool scales : {false, true}) {
        const EachResult result = run(Lstsq, {{a, b}}, {.lstsq = {clear_rcond(), damping, scales}})[0];
        EXPECT_EQ(result.rank, solve_with_lapack(a, b, clear_rcond()).rank);
        expect_solution(tall, padded, result.first, solve_with_lapack(tall, padded, 0));
      }
    }
  }
}

TEST_P(LeastSquares, ScaledColumnsMakeTheUnitsIrrelevant) {
  for (const auto [m, n] : {Shape{9, 4}, {3, 5}, {70, 4}}) {
    const Matrix plain = drawn("random", m, n);
    const Matrix b = drawn("random", m, 1, 1);
    const auto unit = [](int column) { return std::ldexp(1.0L, 30 * (column % 3) - 30); };
    const Matrix a = make_matrix(m, n, [&](int i, int j) { return plain(i, j) * unit(j); });
    EXPECT_LT(run(Lstsq, {{a, b}}, {.lstsq = {1e-5}})[0].rank, std::min(m, n));
    const auto results = run(Lstsq, {{a, b}, {plain, b}}, {.lstsq = {1e-5, 0, true}});
    EXPECT_EQ(results[0].rank, std::min(m, n));
    for (int j = 0; j < n; ++j) EXPECT_EQ(results[0].first(j, 0) * unit(j), results[1].first(j, 0));
    const Solution expected = solve_with_lapack(plain, b, 0);
    EXPECT_LE(distance(plain * results[1].first, plain * expected.x),
              unit_of(a) * expected.condition * norm_of(b));
  }
}

/// Whole numbers: powers of the row's index, times a complex factor. Differences of a higher order are
/// orthogonal to them, so the solution is exactly all ones.
TEST_P(LeastSquares, AnIllConditionedFitWithALargeResidualIsRefined) {
  const int n = format().is_single ? 4 : 7;
  const int m = 20;
  const Entry factor(1, format().is_complex ? 2 : 0);
  const Matrix a = make_matrix(m, n, [&](int i, int j) { return factor * std::pow(Wide(i), j); });
  Matrix b = a * make_matrix(n, 2, [](int, int) { return Entry(1); });
  Wide difference = 1000;
  for (int i = 0; i <= n; difference = -difference * (n - i) / (i + 1), ++i) b(i + 3, 1) += difference;
  for (const bool scales : {false, true}) {
    // With unit columns, the smaller problem is too well conditioned to be refined.
    if (scales && format().is_single) continue;
    const Matrix x = run(Lstsq, {{a, b}}, {.lstsq = {.scale_columns = scales}})[0].first;
    // What is left comes from rounding the residual, times the pseudo-inverse's norm of about 1.
    const Wide residual = distance(b, a * x);
    for (int i = 0; i < n; ++i) {
      EXPECT_LE(std::abs(x(i, 0) - Entry(1)), 1000 * format().epsilon);
      EXPECT_LE(std::abs(x(i, 1) - Entry(1)), residual * format().epsilon);
    }
  }
}

TEST_P(LeastSquares, TakesEveryScaleAndReportsEachFailure) {
  const Wide huge = std::ldexp(1.0L, std::ilogb(format().largest));
  const Wide tiny = 1024 * format().spacing;
  const Wide small = format().is_single ? 0x1p-30L : 0x1p-100L;
  for (const auto [m, n] : {Shape{3, 2}, {4, 7}, {70, 3}}) {
    // Sixteenths, which stay exact as subnormals.
    const auto coarse = [](const Matrix& matrix) {
      return scaled(rounded(scaled(matrix, 16 * format().spacing), precision()), 1 / (16 * format().spacing));
    };
    const Matrix a = coarse(drawn("random", m, n));
    const Matrix b = coarse(drawn("random", m, 2, 1));
    std::vector<EachInput> inputs{{scaled(a, huge), scaled(b, huge)},
                                  {scaled(a, tiny), scaled(b, tiny)},
                                  {scaled(a, tiny), scaled(b, huge)},
                                  {a, b},
                                  {a, b},
                                  {scaled(a, small), scaled(b, tiny)}};
    inputs[3].a(m - 1, 0) = std::numeric_limits<Wide>::quiet_NaN();
    Matrix spoilt = b;
    spoilt(m - 1, 1) = std::numeric_limits<Wide>::infinity();
    inputs[4].second = spoilt;
    const auto results = run(Lstsq, inputs);
    for (const int i : {0, 1}) {
      EXPECT_EQ(results[i].status, Status::Ok);
      expect_solution(a, b, results[i].first, solve_with_lapack(a, b, 0));
    }
    expect_solution(a, b, scaled(results[5].first, small / tiny), solve_with_lapack(a, b, 0));
    EXPECT_EQ(results[2].status, Status::Overflow);
    for (const int i : {3, 4}) {
      EXPECT_EQ(std::tuple(results[i].status, results[i].rank), std::tuple(Status::NonFiniteInput, 0));
      EXPECT_TRUE(is_all_nan(results[i].first));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, LeastSquares, ::testing::ValuesIn(CallerTest::everywhere()), CallerTest::name);

struct Regression {
  Matrix a;
  Matrix b;
  std::vector<Wide> certified;
};

/// A file has a line for each parameter, and its data from line 61. One predictor makes a polynomial.
Regression read_nist(const std::string& name) {
  std::ifstream file(ORTHOBATCH_NIST_FOLDER "/" + name + ".dat");
  std::vector<Wide> certified;
  std::vector<std::vector<double>> rows;
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string word;
    if (Wide value = 0; ++number > 30 && number < 61 && words >> word >> value && word[0] == 'B')
      certified.push_back(value);
    std::vector<double> row;
    for (double value = 0; number >= 61 && words >> value;) row.push_back(value);
    if (!row.empty()) rows.push_back(row);
  }
  const auto m = static_cast<int>(rows.size());
  const Matrix a = make_matrix(m, static_cast<int>(certified.size()), [&](int i, int j) {
    return Entry(rows[i].size() == 2 ? std::pow(rows[i][1], j) : j == 0 ? 1 : rows[i][j]);
  });
  return {a, make_matrix(m, 1, [&](int i, int) { return Entry(rows[i][0]); }), certified};
}

TEST(Nist, LstsqGetsWithinOneDigitOfLapacksBestDriver) {
  for (const std::string name : {"Filip", "Longley", "Pontius", "Wampler1", "Wampler5"}) {
    const Regression problem = read_nist(name);
    ASSERT_GE(problem.certified.size(), 3U);
    const auto digits = [&](const Matrix& x) {
      Wide least = 15;
      for (int i = 0; i < x.rows(); ++i) {
        const Wide error = std::abs(x(i, 0) / problem.certified[i] - Entry(1));
        least = std::isnan(error) ? 0 : std::min(least, -std::log10(error));
      }
      return static_cast<double>(least);
    };
    double best = 0;
    for (const Driver driver : {Driver::Gelsd, Driver::Gelsy, Driver::Gels})
      best = std::max(best, digits(solve_with_lapack<double>(problem.a, problem.b, 1e-16, driver).x));
    for (const Caller& caller : {callers()[0], callers()[1]}) {
      const EachResult result =
          run_each(caller, {Precision::Double, Lstsq, {.lstsq = {.scale_columns = name == "Filip"}}},
                   {{problem.a, problem.b}})[0];
      EXPECT_EQ(result.rank, problem.a.columns()) << name;
      EXPECT_GE(digits(result.first), best - 1) << name;
      RecordProperty(name + caller.name,
                     std::to_string(digits(result.first)) + " beside " + std::to_string(best));
    }
  }
}

}  // namespace
}  // namespace orthobatch::testing
