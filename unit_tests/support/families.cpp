#include "support/families.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <random>
#include <stdexcept>

namespace orthobatch::testing {
namespace {

/// The ingredients of a tall matrix.
struct Source {
  const Format& format;
  int rows;
  int columns;
  std::mt19937_64 engine;

  Wide uniform() { return std::ldexp(Wide(engine() >> 11U), -52) - 1; }
  Entry number() {
    const Wide real = uniform();
    return {real, format.is_complex ? uniform() : 0};
  }
  template <class Function>
  [[nodiscard]] Matrix make(const Function& entry) const {
    return make_matrix(rows, columns, entry);
  }
  Matrix random(int height, int width) {
    return make_matrix(height, width, [&](int, int) { return number(); });
  }
  template <class Weight>
  Matrix weighted(const Weight& weight) {
    return make([&](int i, int j) { return number() * Wide(weight(i, j)); });
  }

  /// From 1 down to 1 / ratio, geometrically.
  static Wide grade(Wide ratio, int index, int count) {
    return std::pow(ratio, -Wide(index) / std::max(1, count - 1));
  }

  /// Rotations of random pairs of rows, which take far less time than Gram-Schmidt.
  Matrix stirred(int height, int width) {
    Matrix rows = make_matrix(width, height, [](int i, int j) { return Entry(i == j ? 1 : 0); });
    for (int turn = 0; turn < 12 * height; ++turn) {
      const int first = turn % height;
      const int second = static_cast<int>((first + 1 + engine() % (height - 1)) % height);
      const Entry sine = number() * 0.7L;
      const Wide cosine = std::sqrt(1 - std::norm(sine));
      for (int i = 0; i < width; ++i) {
        const Entry own = rows(i, first);
        rows(i, first) = cosine * own - std::conj(sine) * rows(i, second);
        rows(i, second) = cosine * rows(i, second) + sine * own;
      }
    }
    return adjoint(rows);
  }

  /// Symmetric and tridiagonal, with pairs of nearly equal values. Copies of `order` rows are barely coupled.
  [[nodiscard]] Matrix wilkinson(int order) const {
    return make([&](int i, int j) {
      if (i == j) return Entry(std::abs(Wide(order - 1) / 2 - i % order));
      return Entry(std::abs(i - j) > 1 ? 0 : i / order == j / order ? 1 : std::sqrt(format.epsilon));
    });
  }

  Matrix orthonormal(int height, int width) {
    if (width >= large_order) return stirred(height, width);
    Matrix basis = random(height, width);
    for (int j = 0; j < width; ++j) {
      for (int k = 0; k < 2 * j; ++k) {
        const Entry product = column_product(basis, k % j, j);
        for (int i = 0; i < height; ++i) basis(i, j) -= product * basis(i, k % j);
      }
      const Wide norm = column_norm(basis, j);
      for (int i = 0; i < height; ++i) basis(i, j) /= norm;
    }
    return basis;
  }

  template <class Value>
  Matrix with_spectrum(const Value& value) {
    const Matrix left = orthonormal(rows, columns);
    return make([&](int i, int j) { return left(i, j) * Wide(value(j)); }) * orthonormal(columns, columns);
  }

  /// Each column times its own random factor, over nearly the widest promised ratio.
  Matrix with_scattered_columns(const Matrix& base) {
    std::vector<Wide> factors(columns);
    for (Wide& factor : factors) factor = std::pow(format.widest_ratio / 1e3L, uniform() / 2);
    return make([&](int i, int j) { return base(i, j) * factors[j]; });
  }

  /// Column j is graded as number `order(j)`, over nearly the widest promised ratio.
  template <class Order>
  Matrix column_graded(const Order& order) {
    const Matrix base = weighted([](int i, int j) { return i == j ? 4 : 1; });
    const Wide ratio = format.widest_ratio / 2;
    std::vector<Wide> factors(columns);
    for (int j = 0; j < columns; ++j)
      factors[j] = std::sqrt(ratio) * grade(ratio, order(j), columns) / column_norm(base, j);
    return make([&](int i, int j) { return base(i, j) * factors[j]; });
  }
};

struct Family {
  std::string_view name;
  Matrix (*make)(Source&);
};

const Family families[] = {
    {"random", [](Source& s) { return s.random(s.rows, s.columns); }},
    {"zero", [](Source& s) { return Matrix(s.rows, s.columns); }},
    {"identity", [](Source& s) { return s.make([](int i, int j) { return Entry(i == j ? 1 : 0); }); }},
    {"constant", [](Source& s) { return s.make([value = s.number()](int, int) { return value; }); }},
    {"positive", [](Source& s) { return s.make([&](int, int) { return s.number() + Entry(100); }); }},
    {"falling_columns", [](Source& s) { return s.column_graded([](int j) { return j; }); }},
    {"rising_columns", [](Source& s) { return s.column_graded([&](int j) { return s.columns - 1 - j; }); }},
    {"last_column_huge",
     [](Source& s) {
       return s.column_graded([&](int j) { return j == s.columns - 1 ? 0 : s.columns - 1; });
     }},
    {"graded_rows",
     [](Source& s) {
       return s.weighted([&](int i, int) { return Source::grade(s.format.widest_ratio, i, s.rows); });
     }},
    {"graded_rows_and_a_tiny_column",
     [](Source& s) {
       const Wide ratio = s.format.widest_ratio / 1e3L;
       return s.weighted([&](int i, int j) { return j == 0 ? 1 / ratio : Source::grade(ratio, i, s.rows); });
     }},
    {"scattered_ill_conditioned",
     [](Source& s) {
       const Wide condition = std::pow(s.format.epsilon, -(s.uniform() + 1) / 2);
       return s.with_scattered_columns(
           s.with_spectrum([&](int j) { return Source::grade(condition, j, s.columns); }));
     }},
    {"scattered_rank_deficient",
     [](Source& s) {
       return s.with_scattered_columns(s.with_spectrum([&](int j) { return 2 * j < s.columns ? 1 : 0; }));
     }},
    {"scattered_sparse",
     [](Source& s) {
       return s.with_scattered_columns(
           s.weighted([&](int i, int j) { return i == j || s.uniform() > 0.6 ? 1 : 0; }));
     }},
    {"graded_both_ways",
     [](Source& s) {
       const Wide ratio = 1 / s.format.epsilon;
       return s.weighted([&](int i, int j) {
         return Source::grade(ratio, i, s.rows) * Source::grade(ratio, j, s.columns);
       });
     }},
    {"graded_bidiagonal",
     [](Source& s) {
       return s.weighted(
           [&](int i, int j) { return i == j || i + 1 == j ? Source::grade(1e20L, i, s.columns) : 0; });
     }},
    {"whole_range",
     [](Source& s) {
       const Wide top = s.format.largest / (2 * (s.rows + s.columns));
       return s.weighted(
           [&](int, int) { return top * std::pow(s.format.spacing / top, (s.uniform() + 1) / 2); });
     }},
    {"columns_over_whole_range",
     [](Source& s) {
       const Wide top = s.format.largest / (2 * (s.rows + s.columns));
       return s.weighted(
           [&](int, int j) { return top * Source::grade(top / s.format.spacing, j, s.columns); });
     }},
    {"huge",
     [](Source& s) {
       return s.weighted([&](int, int) { return s.format.largest / (2 * (s.rows + s.columns)); });
     }},
    {"tiny",
     [](Source& s) {
       return s.weighted([&](int, int) { return 16 * s.format.spacing / s.format.epsilon; });
     }},
    {"subnormal", [](Source& s) { return s.weighted([&](int, int) { return 1000 * s.format.spacing; }); }},
    {"geometric_spectrum",
     [](Source& s) {
       return s.with_spectrum([&](int j) { return Source::grade(1 / s.format.epsilon, j, s.columns); });
     }},
    {"half_rank",
     [](Source& s) { return s.with_spectrum([&](int j) { return 2 * j < s.columns ? 1 + j : 0; }); }},
    {"spectrum_gap",
     [](Source& s) {
       return s.with_spectrum([&](int j) { return (1 + j) * (2 * j < s.columns ? 1 : 1e-5L); });
     }},
    {"rank_one", [](Source& s) { return s.with_spectrum([](int j) { return j == 0 ? 1 : 0; }); }},
    {"orthonormal", [](Source& s) { return s.orthonormal(s.rows, s.columns); }},
    {"repeated_values", [](Source& s) { return s.with_spectrum([](int j) { return 1 + j % 3; }); }},
    {"clustered_values",
     [](Source& s) { return s.with_spectrum([&](int j) { return 1 + 30 * j * s.format.epsilon; }); }},
    {"zero_rows",
     [](Source& s) { return s.weighted([&](int i, int) { return i % 2 == 0 && i < s.columns ? 1 : 0; }); }},
    {"zero_columns", [](Source& s) { return s.weighted([](int, int j) { return j % 3 == 1 ? 0 : 1; }); }},
    {"repeated_rows",
     [](Source& s) {
       const Matrix distinct = s.random((s.columns + 1) / 2, s.columns);
       return s.make([&](int i, int j) { return distinct(i % distinct.rows(), j); });
     }},
    {"repeated_columns",
     [](Source& s) {
       const Matrix distinct = s.random(s.rows, s.columns);
       return s.make([&](int i, int j) { return distinct(i, j / 2); });
     }},
    {"sparse_signs",
     [](Source& s) { return s.make([&](int, int) { return Entry(std::trunc(1.2L * s.uniform())); }); }},
    {"hadamard",
     [](Source& s) {
       return s.make([](int i, int j) {
         return Entry(std::popcount(static_cast<unsigned>(i & j)) % 2 == 0 ? 0.1L : -0.1L);
       });
     }},
    {"hilbert", [](Source& s) { return s.make([](int i, int j) { return Entry(Wide(1) / (i + j + 1)); }); }},
    {"wilkinson", [](Source& s) { return s.wilkinson(s.columns); }},
    {"glued_wilkinson", [](Source& s) { return s.wilkinson(21); }},
    {"small_nullity",
     [](Source& s) {
       const int rank = s.columns - 1 - static_cast<int>(s.engine() % 5);
       return s.with_spectrum([&](int j) { return j < rank ? 1 + j : 0; });
     }},
    {"spikes",
     [](Source& s) {
       const Entry floor = s.number() * std::pow(s.format.epsilon, (s.uniform() + 1.5L) / 5);
       const auto shift = static_cast<int>(s.engine() % 3);
       const auto slope = static_cast<int>(s.engine() % 2);
       return s.make([&](int i, int j) { return i == (slope * j + shift) % s.rows ? Entry(1) : floor; });
     }},
    {"kahan",
     [](Source& s) {
       return s.make(
           [](int i, int j) { return Entry(i > j ? 0 : std::pow(0.9L, i) * (i == j ? 1 : -0.43589L)); });
     }},
};

}  // namespace

std::vector<std::string_view> family_names() {
  std::vector<std::string_view> names;
  for (const Family& family : families) names.push_back(family.name);
  return names;
}

Matrix draw(std::string_view family, Precision precision, int rows, int columns, std::uint64_t seed) {
  if (rows < columns) return adjoint(draw(family, precision, std::max(rows, columns), rows, seed));
  const auto* found = std::ranges::find(families, family, &Family::name);
  if (found == std::end(families))
    throw std::invalid_argument("no matrix family is named " + std::string(family));
  Source source{format_of(precision), rows, columns,
                std::mt19937_64(seed * 1000003 + rows * std::uint64_t{1009} + columns)};
  return rounded(found->make(source), precision);
}

std::vector<Matrix> worst_spikes(Precision precision, int rows, int columns) {
  const Format& format = format_of(precision);
  std::vector<Matrix> matrices;
  for (const Wide square : {0.49L, 0.51L, 0.98L, 1.02L}) {
    const Entry floor = Entry(1, format.is_complex ? 1 : 0) * std::sqrt(square * format.epsilon);
    for (const int spike : {0, 1, rows / 2})
      matrices.push_back(rounded(
          make_matrix(rows, columns, [&](int i, int) { return i == spike ? Entry(1) : floor; }), precision));
  }
  return matrices;
}

}  // namespace orthobatch::testing
