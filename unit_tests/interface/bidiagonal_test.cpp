// The public calls and plans of the bidiagonal path, on ordinary Views.
#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

using enum SvdVectors;

class Stages : public ::testing::Test {
 protected:
  Stages() {
    Kokkos::deep_copy(d, 2);
    Kokkos::deep_copy(e, -1);
  }

  Exec exec;
  Kokkos::View<double**> d{"d", 4, 3};
  Kokkos::View<double**> e{"e", 4, 2};
  Kokkos::View<double**> s{"s", 4, 3};
  Kokkos::View<double***> u{"u", 4, 3, 3};
  Kokkos::View<double***> vh{"vh", 4, 3, 3};
  Kokkos::View<Status*> status{"status", 4};
};

TEST_F(Stages, OneMatrixDropsTheFirstIndex) {
  const auto row = [](const auto& view) { return Kokkos::subview(view, 2, Kokkos::ALL); };
  stedc(exec, row(d), row(e), row(s), Kokkos::subview(u, 2, Kokkos::ALL, Kokkos::ALL),
        Kokkos::subview(status, 2));
  EXPECT_NEAR(on_host(s)(2, 0), 2 - std::sqrt(2.0), 1e-15);
  EXPECT_NEAR(std::abs(on_host(u)(2, 1, 0)), std::sqrt(0.5), 1e-15);
  EXPECT_EQ(on_host(s)(1, 0), 0);
}

TEST_F(Stages, PlansAgreeWithEachOtherOnABorrowedWorkspace) {
  BdsdcPlan<double> divides(4, 3, Thin, None, {}, Workspace::Borrowed);
  EXPECT_THAT([&] { divides.run(exec, d, e, u, s, none); }, refuses("call borrow_workspace"));
  const Kokkos::View<char*> memory("memory", divides.workspace_bytes());
  divides.borrow_workspace(memory);
  divides.run(exec, d, e, u, s, none, status);
  const double largest = on_host(s)(3, 0);
  const double entry = std::abs(on_host(u)(3, 2, 0));
  const BdsqrPlan<double> iterates(exec, 4, 3, All, All);
  iterates.run(exec, d, e, u, s, vh);
  EXPECT_NEAR(on_host(s)(3, 0), largest, 1e-14);
  EXPECT_NEAR(std::abs(on_host(u)(3, 2, 0)), entry, 1e-14);
  const StedcPlan<double> bisects(4, 3, None);
  bisects.run(exec, d, e, s);
  EXPECT_NEAR(on_host(s)(3, 1), 2, 1e-15);
}

TEST_F(Stages, AnEmptyMatrixIsOk) {
  const Kokkos::View<double**> empty("empty", 4, 0);
  Kokkos::deep_copy(status, Status::InvalidShape);
  bdsdc(exec, empty, empty, none, empty, none, status);
  EXPECT_EQ(on_host(status)(3), Status::Ok);
  Kokkos::deep_copy(status, Status::InvalidShape);
  gebrd(exec, Kokkos::View<double***>("a", 4, 0, 5), empty, empty, empty, empty, status);
  EXPECT_EQ(on_host(status)(3), Status::Ok);
}

TEST_F(Stages, WrongArgumentsAreRefusedByName) {
  EXPECT_THAT([&] { stedc(exec, d, d, s); },
              refuses("stedc: e has extents (4, 3), but (batch, n - 1) is (4, 2)"));
  EXPECT_THAT([&] { bdsqr(exec, d, e, u, s, u); }, refuses("Vh (extents (4, 3, 3)"));
  EXPECT_THAT([&] { bdsdc(exec, d, e, u, d, vh); }, refuses("overlaps d"));
  EXPECT_THAT([&] { gebrd(exec, u, d, e, s, s); }, refuses("overlaps tauq"));
  EXPECT_THAT([&] { BdsdcPlan<double>(4, 3, None, None).run(exec, d, e, u, s, none); },
              refuses("U is given"));
  EXPECT_THAT([&] { StedcPlan<double>(4, 4, None).run(exec, d, e, s); }, refuses("(batch, n) is (4, 4)"));
  EXPECT_THAT([&] { StedcPlan<double>(4, max_short_side + 1, None); }, refuses("n is 1048577"));
  EXPECT_THAT([&] { GebrdPlan<double>(4, 1, max_reduced_side + 1); }, refuses("max(m, n) is"));
}

}  // namespace
}  // namespace orthobatch::testing
