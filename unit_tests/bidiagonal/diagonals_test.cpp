// stedc, bdsdc and bdsqr, through their public calls.
#include <limits>

#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

using detail::BidiagonalRoutine;
using enum BidiagonalRoutine;

template <class Real>
class Diagonals : public ::testing::Test {
 protected:
  static constexpr Precision precision = precision_of<Real>;

  /// The family's two upper diagonals.
  static Matrix banded(std::string_view family, int order, int seed = 0) {
    const Matrix full = draw(family, precision, order, order, seed);
    return make_matrix(order, order, [&](int i, int j) { return j == i || j == i + 1 ? full(i, j) : 0; });
  }

  /// d and e are strided Views into the matrices. `stedc` gives its Z as U.
  static std::vector<Factors> solve(BidiagonalRoutine routine, const std::vector<Matrix>& matrices,
                                    bool with_vectors) {
    const std::size_t order = matrices[0].rows();
    const SvdVectors job = with_vectors ? SvdVectors::All : SvdVectors::None;
    const SvdBatch<Real, Exec::memory_space> batch(
        matrices.size(), order, order, {job, routine == Stedc ? SvdVectors::None : job},
        {Layout::ColumnMajor, Layout::Interleaved, Layout::Padded, Layout::RowMajor});
    batch.a.write(matrices);
    const auto diagonal = [&](std::size_t offset) {
      return Kokkos::View<const Real**, Kokkos::LayoutStride>(
          batch.a.data() + offset * order,
          Kokkos::LayoutStride(matrices.size(), order * order, order - offset, order + 1));
    };
    batch.with_views([&](const auto& /*a*/, const auto& u, const auto& s, const auto& vh) {
      if (routine == Stedc) stedc(Exec(), diagonal(0), diagonal(1), s, u, batch.status);
      if (routine == Bdsdc) bdsdc(Exec(), diagonal(0), diagonal(1), u, s, vh, batch.status);
      if (routine == Bdsqr) bdsqr(Exec(), diagonal(0), diagonal(1), u, s, vh, batch.status);
    });
    return batch.read(all_indices(matrices.size()));
  }

  static std::vector<Matrix> all_families(int order) {
    std::vector<Matrix> matrices;
    for (const std::string_view family : family_names()) matrices.push_back(banded(family, order));
    return matrices;
  }

  static Errors measure_eigenpairs(const Matrix& upper, const Factors& factors) {
    const Format& format = format_of(precision);
    const int order = upper.rows();
    std::vector<Wide> diagonal(order);
    std::vector<Wide> couplings(order);
    for (int i = 0; i < order; ++i) diagonal[i] = upper(i, i).real();
    for (int i = 1; i < order; ++i) couplings[i - 1] = upper(i - 1, i).real();
    const Wide bound = 3 * power_above(upper);
    std::vector<Wide> values(order);
    for (int i = 0; i < order; ++i) values[i] = tridiagonal_value(diagonal, couplings, i, -bound, bound);
    const Wide norm = std::max(-values.front(), values.back());
    Errors errors;
    for (int i = 0; i < order; ++i) {
      errors.include({.values = excess(std::abs(factors.s[i] - values[i]), format.spacing + bound * 1e-23L,
                                       format.epsilon * norm)});
    }
    if (!factors.u) return errors;
    const Matrix symmetric =
        make_matrix(order, order, [&](int i, int j) { return upper(std::min(i, j), std::max(i, j)); });
    errors.include(measure_vectors(symmetric, precision, {factors.u, factors.s, adjoint(*factors.u)}));
    errors.column_residual = 0;
    return errors;
  }
};

using Reals = ::testing::Types<float, double>;
TYPED_TEST_SUITE(Diagonals, Reals, );

TYPED_TEST(Diagonals, StedcMeetsTheContractOnHardFamilies) {
  for (const int order : {1, 2, 3, 10, 33, 86}) {
    const std::vector<Matrix> matrices = this->all_families(order);
    for (const bool with_vectors : {true, false}) {
      const std::vector<Factors> results = this->solve(Stedc, matrices, with_vectors);
      for (std::size_t i = 0; i < matrices.size(); ++i) {
        SCOPED_TRACE(::testing::Message() << family_names()[i] << ' ' << order);
        EXPECT_EQ(results[i].status, Status::Ok);
        EXPECT_TRUE(std::ranges::is_sorted(results[i].s));
        EXPECT_TRUE(within_contract(this->measure_eigenpairs(matrices[i], results[i]), order, order));
      }
    }
  }
}

TYPED_TEST(Diagonals, BdsdcAndBdsqrMeetTheContractOnHardFamilies) {
  for (const int order : {1, 2, 3, 10, 33, 86}) {
    const std::vector<Matrix> matrices = this->all_families(order);
    std::vector<Reference> references;
    references.reserve(matrices.size());
    for (const Matrix& matrix : matrices)
      references.emplace_back(matrix, this->precision, Accuracy::Normwise);
    for (const BidiagonalRoutine routine : {Bdsdc, Bdsqr}) {
      for (const bool with_vectors : {true, false}) {
        const std::vector<Factors> results = this->solve(routine, matrices, with_vectors);
        for (std::size_t i = 0; i < matrices.size(); ++i)
          EXPECT_TRUE(meets_contract(references[i], results[i])) << family_names()[i] << ' ' << order;
      }
    }
  }
}

TYPED_TEST(Diagonals, BdsqrFindsTinyValuesToRelativeAccuracy) {
  const Format& format = format_of(this->precision);
  for (const auto* family : {"graded_bidiagonal", "rising_columns", "falling_columns", "graded_rows",
                             "scattered_ill_conditioned", "random"}) {
    for (const int order : {2, 7, 40}) {
      const Matrix matrix = this->banded(family, order, order);
      std::vector<Wide> couplings(2 * order - 1);
      for (int i = 0; i < std::ssize(couplings); ++i) couplings[i] = matrix(i / 2, (i + 1) / 2).real();
      const std::vector<Wide> values = bidiagonal_values(couplings);
      const Factors result = this->solve(Bdsqr, {matrix}, order == 7)[0];
      for (int i = 0; i < order; ++i) {
        if (values[i] < values[0] / format.widest_ratio) continue;
        EXPECT_LE(excess(std::abs(result.s[i] - values[i]), format.spacing, format.epsilon * values[i]),
                  contract_bound(order, order))
            << family << ", value " << i << " of " << order;
      }
    }
  }
}

TYPED_TEST(Diagonals, EachFailureGetsItsStatus) {
  std::vector<Matrix> matrices(4, this->banded("random", 40));
  matrices[1](38, 39) = std::numeric_limits<Wide>::quiet_NaN();
  matrices[2](5, 5) = matrices[2](5, 6) = matrices[2](6, 6) = format_of(this->precision).largest;
  for (const BidiagonalRoutine routine : {Stedc, Bdsdc, Bdsqr}) {
    for (const bool with_vectors : {true, false}) {
      const std::vector<Factors> results = this->solve(routine, matrices, with_vectors);
      EXPECT_EQ(results[0].status, Status::Ok);
      EXPECT_TRUE(same_bits(results[0], results[3]));
      EXPECT_EQ(results[1].status, Status::NonFiniteInput);
      EXPECT_TRUE(is_all_nan(results[1]));
      EXPECT_EQ(results[2].status, Status::Overflow);
      EXPECT_TRUE(std::isinf(std::ranges::max(results[2].s)));
    }
  }
}

}  // namespace
}  // namespace orthobatch::testing
