// The public calls of the QR family, on the kinds of View that users have.
#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

using Kokkos::ALL;
using Range = std::pair<int, int>;

/// Five matrices of 4 x 2. Number b has the columns (0, 0, 0, b + 1) and (0, 0, 2, 3).
class QrInterface : public ::testing::Test {
 protected:
  QrInterface() {
    const auto host = Kokkos::create_mirror_view(a);
    for (int b = 0; b < 5; ++b) {
      host(b, 3, 0) = b + 1;
      host(b, 2, 1) = 2;
      host(b, 3, 1) = 3;
    }
    Kokkos::deep_copy(a, host);
  }

  Exec exec;
  Kokkos::View<double***> a{"a", 5, 4, 2};
  Kokkos::View<double**> tau{"tau", 5, 2};
  Kokkos::View<double***> q{"q", 5, 4, 2};
  Kokkos::View<double***> r{"r", 5, 2, 2};
  Kokkos::View<Status*> status{"status", 5};
};

TEST_F(QrInterface, OneMatrixDropsTheFirstIndex) {
  const auto own = Kokkos::subview(a, 3, ALL, ALL);
  const auto own_tau = Kokkos::subview(tau, 3, ALL);
  qr(exec, own, own_tau, Kokkos::subview(status, 3));
  form_q(exec, own, own_tau, Kokkos::subview(q, 3, ALL, ALL));
  EXPECT_DOUBLE_EQ(on_host(a)(3, 0, 0), -4);
  EXPECT_DOUBLE_EQ(on_host(a)(3, 0, 1), -3);
  EXPECT_DOUBLE_EQ(on_host(q)(3, 3, 0), -1);
  EXPECT_EQ(on_host(a)(2, 3, 0), 3);
}

TEST_F(QrInterface, CMayBeOneVectorFromEitherSide) {
  qr(exec, a, tau);
  const Kokkos::View<const double***> packed = a;
  const Kokkos::View<const double**> given_tau = tau;
  const Kokkos::View<double**> vectors("vectors", 5, 4);
  Kokkos::deep_copy(Kokkos::subview(vectors, ALL, 3), 7.0);
  apply_q(exec, Side::Left, Op::Adjoint, packed, given_tau, vectors);
  EXPECT_DOUBLE_EQ(on_host(vectors)(4, 0), -7);
  apply_q(exec, Side::Right, Op::Adjoint, packed, given_tau, vectors);
  EXPECT_DOUBLE_EQ(on_host(vectors)(4, 3), 7);
}

TEST_F(QrInterface, OrthonormalizeTakesAnyOfItsOutputs) {
  orthonormalize(exec, Kokkos::View<const double***>(a), none, r);
  EXPECT_DOUBLE_EQ(on_host(r)(4, 0, 0), 5);
  EXPECT_DOUBLE_EQ(on_host(r)(4, 1, 1), 2);
  orthonormalize(exec, a, a, none, status);
  EXPECT_DOUBLE_EQ(on_host(a)(4, 3, 0), 1);
  EXPECT_DOUBLE_EQ(on_host(a)(4, 2, 1), 1);
}

TEST_F(QrInterface, QMayShareItsLeadingColumnsWithTheFactors) {
  const Kokkos::View<double***> full("full", 5, 4, 4);
  const auto leading = Kokkos::subview(full, ALL, ALL, Range(0, 2));
  Kokkos::deep_copy(leading, a);
  qr(exec, leading, tau);
  form_q(exec, leading, tau, full);
  const auto host = on_host(full);
  EXPECT_DOUBLE_EQ(host(4, 3, 0), -1);
  EXPECT_DOUBLE_EQ(host(4, 0, 3), -1);
}

TEST_F(QrInterface, EachPlanRunsItsRoutine) {
  const QrPlan<double> factor(5, 4, 2);
  EXPECT_EQ(factor.route(), QrRoute::OnChip);
  EXPECT_EQ(factor.workspace_bytes(), 0U);
  OrthonormalizePlan<double>(5, 4, 2).run(exec, a, q, r);
  EXPECT_DOUBLE_EQ(on_host(q)(0, 3, 0), 1);
  factor.run(exec, a, tau, status);
  FormQPlan<double>(exec, 5, 4, 2, 2).run(exec, a, tau, q);
  EXPECT_DOUBLE_EQ(on_host(q)(0, 3, 0), -1);
  ApplyQPlan<double>(5, 4, 2, Side::Left, Op::Adjoint, 2).run(exec, a, tau, q);
  EXPECT_DOUBLE_EQ(on_host(q)(0, 0, 0), 1);
}

TEST_F(QrInterface, AnEmptyBatchIsNothingToDo) {
  const Kokkos::View<double***> matrices("matrices", 0, 5000, 2);
  EXPECT_NO_THROW(qr(exec, matrices, Kokkos::View<double**>("tau", 0, 2)));
  EXPECT_EQ(QrPlan<double>(0, 5000, 2).route(), QrRoute::Empty);
}

TEST_F(QrInterface, RefusalsNameTheRuleAndWriteNothing) {
  const Kokkos::View<double**> long_tau("tau", 5, 3);
  const auto one_column = Kokkos::subview(q, ALL, ALL, Range(0, 1));
  EXPECT_THAT([&] { qr(exec, a, long_tau); },
              refuses("qr: tau has extents (5, 3), but (batch, min(m, n)) is (5, 2)"));
  EXPECT_THAT([&] { qr(exec, a, Kokkos::subview(a, ALL, 0, ALL)); }, refuses("overlaps A"));
  EXPECT_THAT([&] { form_q(exec, a, tau, one_column); },
              refuses("Q has 1 columns, but needs from min(m, n) = 2 to m = 4"));
  EXPECT_THAT([&] { apply_q(exec, Side::Right, Op::None, a, tau, q); },
              refuses("C has extents (5, 4, 2), but (batch, vectors, m) is (5, 4, 4)"));
  EXPECT_THAT([&] { apply_q(exec, Side::Left, Op::None, a, tau, a); }, refuses("overlaps QR"));
  EXPECT_THAT([&] { apply_q(exec, Side::Left, Op::None, a, Kokkos::subview(q, ALL, 0, ALL), q); },
              refuses("overlaps tau"));
  EXPECT_THAT([&] { apply_q(exec, static_cast<Side>(2), Op::None, a, tau, q); }, refuses("side is 2"));
  EXPECT_THAT([&] { orthonormalize(exec, a, q, Kokkos::subview(q, ALL, Range(0, 2), ALL)); },
              refuses("overlaps Q"));
  EXPECT_THAT(
      [&] {
        orthonormalize(exec, Kokkos::subview(a, Range(0, 4), ALL, ALL),
                       Kokkos::subview(a, Range(1, 5), ALL, ALL));
      },
      refuses("overlaps A"));
  EXPECT_THAT([&] { QrPlan<double>(5, 4, 3).run(exec, a, tau); }, refuses("QrPlan: A has extents (5, 4, 2)"));
  EXPECT_THAT(
      [&] {
        ApplyQPlan<double>(5, 4, 2, Side::Left, Op::None, 2)
            .run(exec, a, tau, Kokkos::subview(q, ALL, ALL, 0));
      },
      refuses("C is one vector, but the plan is for 2"));
  EXPECT_THAT([] { QrPlan<float>(1, max_long_side + 1, 1); }, refuses("m is 1073741825"));
  EXPECT_EQ(on_host(a)(4, 3, 0), 5);
  EXPECT_EQ(on_host(q)(4, 3, 0), 0);
}

}  // namespace
}  // namespace orthobatch::testing
