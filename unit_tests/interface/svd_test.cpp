// The public calls, on the kinds of View that users have.
#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

using Kokkos::ALL;
using ::testing::ElementsAre;

/// Five matrices of 4 x 3, number b having the singular values (3, 2, 1) (b + 1).
class Interface : public ::testing::Test {
 protected:
  Interface() {
    const auto host = Kokkos::create_mirror_view(a);
    for (int b = 0; b < 5; ++b) {
      for (int j = 0; j < 3; ++j) host(b, 3 - j, j) = (b + 1.0) * (j + 1);
    }
    Kokkos::deep_copy(a, host);
  }

  [[nodiscard]] std::array<double, 3> values(int matrix) const {
    const auto host = on_host(s);
    return {host(matrix, 0), host(matrix, 1), host(matrix, 2)};
  }

  Exec exec;
  Kokkos::View<double***> a{"a", 5, 4, 3};
  Kokkos::View<double***> u{"u", 5, 4, 3};
  Kokkos::View<double**> s{"s", 5, 3};
  Kokkos::View<double***> vh{"vh", 5, 3, 3};
  Kokkos::View<Status*> status{"status", 5};
};

TEST_F(Interface, TakesConstInputAndOptionsInEitherPlace) {
  const Kokkos::View<const double***> input = a;
  svd(exec, input, u, s, vh, status, {.method = SvdMethod::Jacobi});
  EXPECT_THAT(values(4), ElementsAre(15, 10, 5));
  EXPECT_EQ(on_host(u)(4, 1, 0) * on_host(vh)(4, 0, 2), 1);
  EXPECT_EQ(on_host(a)(4, 1, 2), 15);

  const auto again = [&](const auto& call) {
    Kokkos::deep_copy(s, 0);
    call();
    return values(1);
  };
  EXPECT_THAT(again([&] { svd(exec, input, u, s, none, {.method = SvdMethod::Jacobi}); }),
              ElementsAre(6, 4, 2));
  EXPECT_THAT(again([&] { svd(exec, input, none, s, vh, none, {}); }), ElementsAre(6, 4, 2));
  EXPECT_THAT(again([&] { svd_values(exec, input, s); }), ElementsAre(6, 4, 2));
  EXPECT_THAT(again([&] { svd_values(exec, input, s, SvdOptions{}); }), ElementsAre(6, 4, 2));
}

TEST_F(Interface, TakesASingleMatrix) {
  Kokkos::deep_copy(status, Status::InvalidShape);
  svd(exec, Kokkos::subview(a, 2, ALL, ALL), Kokkos::subview(u, 1, ALL, ALL), Kokkos::subview(s, 3, ALL),
      none, Kokkos::subview(status, 4));
  EXPECT_THAT(values(3), ElementsAre(9, 6, 3));
  EXPECT_THAT(values(2), ElementsAre(0, 0, 0));
  EXPECT_EQ(on_host(status)(4), Status::Ok);
  EXPECT_EQ(on_host(status)(3), Status::InvalidShape);
}

TEST_F(Interface, TakesAnInputWithStrideZero) {
  svd_values(exec,
             Kokkos::View<const double***, Kokkos::LayoutStride>(
                 a.data(), Kokkos::LayoutStride(5, 0, 4, a.stride(1), 3, a.stride(2))),
             s);
  EXPECT_THAT(values(4), ElementsAre(3, 2, 1));
}

TEST_F(Interface, WritesInterleavedSubviewsAndNothingBetweenThem) {
  const Kokkos::View<double***> joint("joint", 5, 6, 9);
  Kokkos::deep_copy(joint, 77);
  svd(exec, a, Kokkos::subview(joint, ALL, std::pair(1, 5), std::pair(0, 3)),
      Kokkos::subview(joint, ALL, 0, std::pair(3, 6)),
      Kokkos::subview(joint, ALL, std::pair(2, 5), std::pair(5, 8)));
  const auto host = on_host(joint);
  EXPECT_EQ(host(4, 0, 3), 15);
  EXPECT_EQ(std::count(host.data(), host.data() + host.size(), 77), 5 * (54 - 12 - 3 - 9));
}

TEST_F(Interface, AnEmptyMatrixStillHasAFullBasis) {
  Kokkos::deep_copy(status, Status::InvalidShape);
  const Kokkos::View<double**> no_values("s", 5, 0);
  const Kokkos::View<double***> nothing("nothing", 5, 0, 0);
  for (const bool tall : {true, false}) {
    Kokkos::deep_copy(vh, 7);
    const Kokkos::View<double***> empty("a", 5, tall ? 3 : 0, tall ? 0 : 3);
    svd(exec, empty, tall ? vh : nothing, no_values, tall ? nothing : vh, status);
    const auto basis = on_host(vh);
    for (int i = 0; i < 9; ++i) EXPECT_EQ(basis(4, i / 3, i % 3), i % 4 == 0 ? 1 : 0);
    EXPECT_EQ(on_host(status)(4), Status::Ok);
  }
  EXPECT_NO_THROW(svd(exec, nothing, nothing, no_values, nothing));
  EXPECT_NO_THROW(svd_values(exec, Kokkos::View<double***>("a", 0, 4, 3), Kokkos::View<double**>("s", 0, 3)));
}

TEST_F(Interface, RefusesWrongExtentsBeforeWritingAnything) {
  const Kokkos::View<double***> narrow("narrow", 5, 4, 2);
  EXPECT_THAT([&] { svd(exec, a, narrow, s, vh); },
              refuses("orthobatch::svd: U has 2 columns, but needs min(m, n) = 3 for Thin or 4 for All"));
  EXPECT_THAT([&] { svd(exec, a, vh, s, none); },
              refuses("U has extents (5, 3, 3), but (batch, m, min(m, n)) is (5, 4, 3)"));
  EXPECT_THAT([&] { svd(exec, a, none, s, u); }, refuses("Vh has 4 rows"));
  EXPECT_THAT([&] { svd_values(exec, narrow, s); },
              refuses("orthobatch::svd_values: S has extents (5, 3), but (batch, min(m, n)) is (5, 2)"));
  EXPECT_THAT([&] { svd_values(exec, a, s, Kokkos::View<Status*>("status", 4)); },
              refuses("status has extents (4), but (batch) is (5)"));
  EXPECT_THAT(values(0), ElementsAre(0, 0, 0));
}

TEST_F(Interface, RefusesOutputsThatOverlapOrHaveNoMemory) {
  EXPECT_THAT([&] { svd(exec, a, a, s, vh); }, refuses("overlaps A (extents (5, 4, 3)"));
  EXPECT_THAT([&] { svd(exec, a, u, Kokkos::subview(vh, ALL, 1, ALL), vh); }, refuses("overlaps S"));
  using Strided = Kokkos::View<double**, Kokkos::LayoutStride>;
  EXPECT_THAT([&] { svd_values(exec, a, Strided(s.data(), Kokkos::LayoutStride(5, 2, 3, 1))); },
              refuses("S (extents (5, 3), strides (2, 1)) overlaps itself"));
  EXPECT_THAT(
      [&] { svd_values(exec, a, Strided(static_cast<double*>(nullptr), Kokkos::LayoutStride(5, 3, 3, 1))); },
      refuses("has no memory"));
}

TEST_F(Interface, RefusesOptionsOutOfRange) {
  const auto with = [&](SvdOptions options) { return [this, options] { svd_values(exec, a, s, options); }; };
  EXPECT_THAT(with({.tolerance = -1}),
              refuses("options.tolerance is -1, but must be at least 0 and below 1"));
  EXPECT_THAT(with({.tolerance = std::nan("")}), refuses("options.tolerance"));
  EXPECT_THAT(with({.max_sweeps = -3}), refuses("options.max_sweeps is -3"));
  EXPECT_THAT(with({.zero_multiplier = HUGE_VAL}), refuses("options.zero_multiplier is inf"));
  EXPECT_THAT(with({.method = static_cast<SvdMethod>(4)}), refuses("options.method"));
}

TEST_F(Interface, APlanRunsManyTimesAndHoldsCallsToItsShape) {
  using enum SvdVectors;
  const SvdPlan<double, Exec> plan(5, 4, 3, Thin, None);
  EXPECT_EQ(plan.workspace_bytes(), 0U);
  EXPECT_NE(plan.route(), SvdRoute::TeamJacobi);
  for (int run = 0; run < 2; ++run) {
    Kokkos::deep_copy(s, 0);
    plan.run(exec, a, u, s, none, status);
    EXPECT_THAT(values(2), ElementsAre(9, 6, 3));
  }
  EXPECT_THAT([&] { plan.run(exec, a, u, s, vh); },
              refuses("Vh is given, but the plan's job for it is None"));
  EXPECT_THAT([&] { plan.run(exec, a, none, s, none); }, refuses("U is none"));
  EXPECT_THAT([&] { plan.run(exec, vh, u, s, none); },
              refuses("A has extents (5, 3, 3), but (batch, m, n) is (5, 4, 3)"));
  EXPECT_THAT([] { SvdPlan<float>(1, -4, 3, Thin, Thin); }, refuses("orthobatch::SvdPlan: m is -4"));
  EXPECT_THAT([] { SvdPlan<float>(max_batch + 1, 4, 3, Thin, Thin); }, refuses("batch is 2147483648"));
}

}  // namespace
}  // namespace orthobatch::testing
