// What a profiler sees through Kokkos Tools.
#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::StartsWith;

struct Seen {
  std::vector<std::string> regions;
  std::vector<std::string> kernels;
  std::vector<std::string> views;
  int depth = 0;
  int kernels_outside = 0;
} seen;

class Labels : public ::testing::Test {
 protected:
  void SetUp() override {
    using namespace Kokkos::Tools::Experimental;
    detail::SpareWorkspace<Exec>::take(exec, 0);  // So that the calls allocate.
    seen = {};
    set_push_region_callback([](const char* name) {
      seen.regions.emplace_back(name);
      ++seen.depth;
    });
    set_pop_region_callback([] { --seen.depth; });
    set_begin_parallel_for_callback([](const char* name, std::uint32_t, std::uint64_t*) {
      seen.kernels.emplace_back(name);
      if (seen.depth == 0 && seen.kernels.back() != "orthobatch::prepare") ++seen.kernels_outside;
    });
    set_allocate_data_callback([](auto /*space*/, const char* name, const void*, std::uint64_t bytes) {
      if (bytes > 0) seen.views.emplace_back(name);
    });
  }

  void TearDown() override {
    using namespace Kokkos::Tools::Experimental;
    set_push_region_callback(nullptr);
    set_pop_region_callback(nullptr);
    set_begin_parallel_for_callback(nullptr);
    set_allocate_data_callback(nullptr);
  }

  static constexpr int order = 70;
  Exec exec;
  const Kokkos::View<double**> a{"A", order, order};
  const Kokkos::View<double**> u{"U", order, order};
  const Kokkos::View<double*> s{"S", order};
  const Kokkos::View<double*> d{"d", order};
  const Kokkos::View<double*> e{"e", order - 1};
};

TEST_F(Labels, EachCallIsARegionOfNamedKernelsAndViews) {
  svd(exec, a, u, s, none);
  qr(exec, a, s);
  pinv(exec, a, u);
  bdsdc(exec, d, e, u, s, none);
  const QrPlan<double> plan(exec, 1, order, order);
  plan.run(exec, a, s);
  exec.fence();
  EXPECT_THAT(seen.regions, ElementsAre("orthobatch::svd", "orthobatch::qr", "orthobatch::pinv",
                                        "orthobatch::bdsdc", "orthobatch::QrPlan"));
  EXPECT_EQ(seen.depth, 0);
  EXPECT_EQ(seen.kernels_outside, 0);
  EXPECT_THAT(seen.kernels, Contains("orthobatch::qr"));
  EXPECT_THAT(seen.kernels, Each(StartsWith("orthobatch::")));
  EXPECT_THAT(seen.views, Contains("orthobatch::workspace"));
  EXPECT_THAT(seen.views, Each(StartsWith("orthobatch::")));
}

TEST_F(Labels, ARefusedCallClosesItsRegion) {
  EXPECT_THAT([&] { qr(exec, a, e); }, refuses("tau has extents"));
  EXPECT_THAT(seen.regions, ElementsAre("orthobatch::qr"));
  EXPECT_EQ(seen.depth, 0);
}

}  // namespace
}  // namespace orthobatch::testing
