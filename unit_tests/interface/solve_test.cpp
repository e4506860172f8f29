// `lstsq`, `pinv`, `polar`, `qr_pivoted` and `varying` on ordinary Views, and calls on plain arrays.
#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

class Solvers : public ::testing::Test {
 protected:
  /// Each matrix is (0, 2; -4, 0; 0, 0), and each right-hand side (6, 8, 1).
  Solvers() {
    Kokkos::deep_copy(Kokkos::subview(a, Kokkos::ALL, 0, 1), 2);
    Kokkos::deep_copy(Kokkos::subview(a, Kokkos::ALL, 1, 0), -4);
    for (const auto& [row, value] : {std::pair{0, 6}, {1, 8}, {2, 1}})
      Kokkos::deep_copy(Kokkos::subview(b, Kokkos::ALL, row), value);
    Kokkos::deep_copy(shapes, 2);
  }

  [[nodiscard]] std::array<double, 2> solution(int matrix) const {
    return {on_host(x)(matrix, 0), on_host(x)(matrix, 1)};
  }
  static auto is_near(double first, double second) {
    return Pointwise(DoubleNear(1e-14), std::array{first, second});
  }

  Exec exec;
  Kokkos::View<double***> a{"a", 5, 3, 2};
  Kokkos::View<double**> b{"b", 5, 3};
  Kokkos::View<double**> x{"x", 5, 2};
  Kokkos::View<double***> p{"p", 5, 2, 3};
  Kokkos::View<double***> h{"h", 5, 2, 2};
  Kokkos::View<int**> shapes{"shapes", 5, 2};
  Kokkos::View<int**> perm{"perm", 5, 2};
  Kokkos::View<int*> rank{"rank", 5};
  Kokkos::View<Status*> status{"status", 5};
};

TEST_F(Solvers, TakeOneVectorAndOptionsInEitherPlace) {
  lstsq(exec, Kokkos::View<const double***>(a), Kokkos::View<const double**>(b), x);
  EXPECT_THAT(solution(4), is_near(-2, 3));
  lstsq(exec, a, b, x, {.rcond = 0.6});
  EXPECT_THAT(solution(4), is_near(-2, 0));
  lstsq(exec, a, b, x, rank, status, {.damping = 2});
  EXPECT_THAT(solution(4), is_near(-1.6, 1.5));
  const auto one = [](const auto& view) { return Kokkos::subview(view, 1, Kokkos::ALL); };
  lstsq(exec, Kokkos::subview(a, 1, Kokkos::ALL, Kokkos::ALL), one(b), one(x), Kokkos::subview(rank, 1));
  EXPECT_THAT(solution(1), is_near(-2, 3));
  pinv(exec, a, p, 0.6);
  EXPECT_EQ(on_host(p)(3, 1, 0), 0);
  qr_pivoted(exec, a, x, perm, rank, none, 0.6);
  EXPECT_EQ(on_host(rank)(2), 1);
}

TEST_F(Solvers, PlansTakeUniformAndVaryingBatches) {
  LstsqPlan<double>(5, 3, 2, 1).run(exec, varying(a, shapes), b, x, rank);
  EXPECT_THAT(solution(0), is_near(-2, 3));
  PinvPlan<double>(exec, 5, 3, 2).run(exec, a, p);
  EXPECT_NEAR(on_host(p)(4, 1, 0), 0.5, 1e-15);
  const PolarPlan<double> polar_plan(5, 3, 2);
  EXPECT_EQ(std::tuple(polar_plan.route(), polar_plan.workspace_bytes()), std::tuple(SolveRoute::OnChip, 0U));
  polar_plan.run(exec, a, none, h, status);
  EXPECT_NEAR(on_host(h)(4, 0, 0), 4, 1e-15);
  using enum SvdVectors;
  SvdPlan<double>(5, 3, 2, None, None, {.varying = true}).run(exec, varying(a, shapes), none, x, none);
  EXPECT_THAT(solution(3), is_near(4, 2));
  EXPECT_THAT([&] { QrPlan<double>(5, 3, 2).run(exec, varying(a, shapes), x); }, refuses("options.varying"));
  QrPivotedPlan<double>(5, 3, 2).run(exec, a, x, perm, rank);
  EXPECT_EQ(on_host(rank)(4), 2);
}

TEST_F(Solvers, BinsTakeEachJobAlone) {
  constexpr int count = 9000;
  const Kokkos::View<double***> slots("slots", count, 4, 5);
  const Kokkos::View<double***> vh("vh", count, 4, 5);
  const Kokkos::View<double**> s("s", count, 4);
  const Kokkos::View<int**> sides("sides", count, 2);
  Kokkos::deep_copy(slots, 1);
  Kokkos::deep_copy(Kokkos::subview(sides, Kokkos::ALL, 0), 1);
  Kokkos::deep_copy(Kokkos::subview(sides, Kokkos::ALL, 1), 4);
  svd_values(exec, varying(slots, sides), s);
  EXPECT_EQ(std::pair(on_host(s)(count - 1, 0), on_host(s)(count - 1, 1)), std::pair(2.0, 0.0));
  svd(exec, varying(slots, sides), none, none, vh);
  EXPECT_EQ(std::pair(std::abs(on_host(vh)(count - 1, 0, 3)), on_host(vh)(count - 1, 0, 4)),
            std::pair(0.5, 0.0));
}

TEST_F(Solvers, AProperSvdSignsItsLastValueWithoutVectors) {
  for (const int order : {2, 5}) {
    const SvdBatch<double, Exec::memory_space> batch(1, order, order, {}, {});
    batch.a.write({make_matrix(order, order, [](int i, int j) {
      return Entry(i != j ? 0 : i == 1 ? -3 : 1);
    })});
    svd_values(exec, batch.a.matrices(), batch.s.vectors(), {.proper = true});
    EXPECT_EQ(batch.read({0})[0].s.back(), -1);
  }
}

TEST_F(Solvers, ALargeBatchTakesTurnsInItsWorkspace) {
  const SvdBatch<double, Exec::memory_space> batch(5, 90, 3, {}, {});
  batch.a.write({scaled(draw("identity", Precision::Double, 90, 3, 0), 7)});
  const PolarPlan<double> plan(5, 90, 3, {.max_workspace_bytes = 1});
  EXPECT_EQ(plan.route(), SolveRoute::Factored);
  plan.run(exec, batch.a.matrices(), batch.u.matrices(), batch.vh.matrices());
  EXPECT_NEAR(batch.vh.read({4})[0](2, 2).real(), 7, 1e-14);
}

TEST_F(Solvers, WrongArgumentsAreRefusedByName) {
  EXPECT_THAT([&] { lstsq(exec, a, x, b); }, refuses("B has extents (5, 2), but (batch, m) is (5, 3)"));
  EXPECT_THAT([&] { lstsq(exec, a, a, x); }, refuses("X is one vector"));
  EXPECT_THAT([&] { lstsq(exec, h, x, x); }, refuses("overlaps B"));
  EXPECT_THAT([&] { lstsq(exec, a, b, x, {.damping = -1}); }, refuses("options.damping is -1"));
  EXPECT_THAT([&] { pinv(exec, a, p, std::nan("")); }, refuses("rcond"));
  EXPECT_THAT([&] { pinv(exec, a, h); }, refuses("(batch, n, m) is (5, 2, 3)"));
  EXPECT_THAT([&] { polar(exec, p, none, none); }, refuses("needs m >= n"));
  EXPECT_THAT([&] { polar(exec, a, none, h, {.proper = true}); }, refuses("real, square"));
  EXPECT_THAT([&] { svd_values(exec, a, x, {.proper = true}); }, refuses("real, square"));
  EXPECT_THAT([&] { qr_pivoted(exec, varying(a, shapes), x, shapes); }, refuses("overlaps shapes"));
  EXPECT_THAT([&] { qr(exec, varying(a, Kokkos::View<int**>("shapes", 5, 3)), x); },
              refuses("(batch, 2) is (5, 2)"));
}

struct OnPlainArrays {
  Kokkos::View<double*> out;

  KOKKOS_FUNCTION void operator()(int /*index*/) const {
    const double a[3][3] = {{0, 2, 0}, {4, 0, 0}, {0, 0, 1}};
    double u[3][3];
    double vh[3][3];
    double s[3];
    int at = 0;
    const auto keep = [&](Status status, const double& value) {
      out(at++) = status == Status::Ok ? value : -99;
    };
    keep(serial::svd(a, u, s, vh, {.proper = true}), s[2]);
    keep(serial::svd(a, none, s, vh), s[2]);
    keep(serial::polar(a, u, vh, {.proper = true}), vh[2][2]);
    keep(serial::pinv(a, u).status, u[0][1]);
    keep(serial::orthonormalize(a, u, vh), vh[0][0]);
    double small[2][2] = {{3, 0}, {4, 0}};
    double pair[2];
    keep(serial::svd_values(small, pair), pair[0]);
    const double tall[5][2] = {{1, 0}, {1, 1}, {1, 2}, {1, 3}, {1, 4}};
    const double line[5] = {1, 3, 5, 7, 9};
    keep(serial::lstsq(tall, line, pair).status, pair[1]);
    keep(serial::svd_values(tall, s), s[0]);
    int perm[2];
    out(at++) = serial::qr_pivoted(small, pair, perm).rank;
    keep(serial::qr(u, s), s[0]);
  }
};

TEST(PlainArrays, NeedNoWork) {
  const Kokkos::View<double*> out("out", 10);
  Kokkos::parallel_for(1, OnPlainArrays{out});
  const auto found = on_host(out);
  EXPECT_THAT(std::vector(found.data(), found.data() + 10),
              Pointwise(DoubleNear(1e-14), std::array<double, 10>{-1, 1, -1, 0.25, 4, 5, 2, -99, 1, 1}));
}

struct FullBasisOfATallMatrix {
  Kokkos::View<float***, Kokkos::LayoutStride> a;
  Kokkos::View<float***, Kokkos::LayoutStride> u;
  Kokkos::View<float**, Kokkos::LayoutStride> s;
  Kokkos::View<float***, Kokkos::LayoutStride> vh;
  Kokkos::View<float*> work;
  Kokkos::View<Status*> status;

  KOKKOS_FUNCTION void operator()(int /*index*/) const {
    using Kokkos::ALL;
    status(0) = serial::svd(Kokkos::subview(a, 0, ALL, ALL), Kokkos::subview(u, 0, ALL, ALL),
                            Kokkos::subview(s, 0, ALL), Kokkos::subview(vh, 0, ALL, ALL), work);
  }
};

TEST(InAKernel, AnSvdThroughQrGivesAFullBasis) {
  for (const Shape shape : {Shape{11, 4}, {5, 70}}) {
    const auto [m, n] = shape;
    const SvdBatch<float, Exec::memory_space> batch(1, m, n, {SvdVectors::All, SvdVectors::All}, {});
    const Matrix a = draw("half_rank", Precision::Float, m, n, 0);
    batch.a.write({a});
    Kokkos::parallel_for(1,
                         FullBasisOfATallMatrix{
                             batch.a.matrices(), batch.u.matrices(), batch.s.vectors(), batch.vh.matrices(),
                             Kokkos::View<float*>("work", serial::svd_work_size<float>(m, n)), batch.status});
    Kokkos::fence();
    EXPECT_TRUE(meets_contract({a, Precision::Float}, batch.read({0})[0]));
  }
}

TEST(WorkSizes, NeverShrinkAsAMatrixGrows) {
  const auto sizes = [](int m, int n) {
    return std::array{serial::svd_work_size<float>(m, n),
                      serial::svd_work_size<float>(m, n, SvdVectors::None, SvdVectors::None),
                      team::qr_work_size<float>(m, n),
                      team::orthonormalize_work_size<float>(m, n),
                      team::qr_pivoted_work_size<float>(m, n),
                      team::lstsq_work_size<float>(m, n),
                      team::pinv_work_size<float>(m, n),
                      team::polar_work_size<float>(m, n)};
  };
  for (int m = 0; m < 40; ++m) {
    for (int n = 0; n < 40; ++n) {
      EXPECT_THAT(sizes(m, n), Pointwise(::testing::Le(), sizes(m + 1, n)));
      EXPECT_THAT(sizes(m, n), Pointwise(::testing::Le(), sizes(m, n + 1)));
    }
  }
}

}  // namespace
}  // namespace orthobatch::testing
