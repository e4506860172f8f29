// Memory, fences and host threads.
#include <malloc.h>

#include <future>

#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

using enum SvdVectors;
using Memory = Exec::memory_space;
namespace tools = Kokkos::Tools::Experimental;

constexpr int count = 3;

/// The arrays of every routine, for one shape.
struct Arrays {
  explicit Arrays(Shape shape, int seed = 0)
      : m(shape.rows), n(shape.columns), input{draw("random", Precision::Double, m, n, seed)} {
    batch.a.write(input);
    Kokkos::deep_copy(Kokkos::subview(shapes, Kokkos::ALL, 0), m - 1);
    Kokkos::deep_copy(Kokkos::subview(shapes, Kokkos::ALL, 1), n);
    Kokkos::fence();
  }

  int m;
  int n;
  std::vector<Matrix> input;
  SvdBatch<double, Memory> batch{count, m, n, {}, {}};
  Kokkos::View<double***, Kokkos::LayoutStride, Memory> a = batch.a.matrices();
  Kokkos::View<double***, Kokkos::LayoutStride, Memory> u = batch.u.matrices();
  Kokkos::View<double**, Kokkos::LayoutStride, Memory> s = batch.s.vectors();
  Kokkos::View<double***, Kokkos::LayoutStride, Memory> vh = batch.vh.matrices();
  Kokkos::View<double**> b{"b", count, static_cast<std::size_t>(m)};
  Kokkos::View<int**> permutation{"permutation", count, static_cast<std::size_t>(n)};
  Kokkos::View<int**> shapes{"shapes", count, 2};
};

struct Seen {
  int allocations = 0;
  int fences = 0;
  std::int64_t held_bytes = 0;
} seen;

class Resources : public ::testing::Test {
 protected:
  static void watch() {
    seen = {};
    // Kokkos reports an allocation of no bytes for each team launch on a GPU.
    tools::set_allocate_data_callback([](auto /*space*/, const char*, const void*, std::uint64_t bytes) {
      seen.allocations += bytes > 0 ? 1 : 0;
      seen.held_bytes += static_cast<std::int64_t>(bytes);
    });
    tools::set_deallocate_data_callback([](auto /*space*/, const char*, const void*, std::uint64_t bytes) {
      seen.held_bytes -= static_cast<std::int64_t>(bytes);
    });
    tools::set_begin_fence_callback([](const char*, std::uint32_t, std::uint64_t*) { ++seen.fences; });
  }

  void TearDown() override {
    tools::set_allocate_data_callback(nullptr);
    tools::set_deallocate_data_callback(nullptr);
    tools::set_begin_fence_callback(nullptr);
  }

  void drop_spare_workspace() const { detail::SpareWorkspace<Exec>::take(exec, 0); }

  Exec exec;
};

TEST_F(Resources, ARunNeitherAllocatesNorFences) {
  for (const Shape shape : {Shape{5, 3}, {40000, 3}, {80, 70}}) {
    const Arrays x(shape);
    const int m = shape.rows;
    const int n = shape.columns;
    const auto expect_quiet = [&](const char* name, const auto& plan, const auto&... arguments) {
      watch();
      plan.run(exec, arguments...);
      EXPECT_EQ(std::pair(seen.allocations, seen.fences), std::pair(0, 0)) << name << ' ' << m << " x " << n;
      exec.fence();
    };
    for (const SvdMethod method : {SvdMethod::Jacobi, SvdMethod::DivideAndConquer})
      expect_quiet("svd", SvdPlan<double>(count, m, n, Thin, Thin, {.method = method}), x.a, x.u, x.s, x.vh);
    expect_quiet("varying svd", SvdPlan<double>(count, m, n, Thin, Thin, {.varying = true}),
                 varying(x.a, x.shapes), x.u, x.s, x.vh);
    expect_quiet("lstsq", LstsqPlan<double>(count, m, n, 1), x.a, x.b, x.s);
    expect_quiet("polar", PolarPlan<double>(count, m, n), x.a, x.u, x.vh);
    expect_quiet("orthonormalize", OrthonormalizePlan<double>(count, m, n), x.a, x.u, x.vh);
    expect_quiet("qr", QrPlan<double>(count, m, n), x.a, x.s);
    expect_quiet("form_q", FormQPlan<double>(count, m, n, n), x.a, x.s, x.u);
    expect_quiet("apply_q", ApplyQPlan<double>(count, m, n, Side::Left, Op::None, 1), x.a, x.s, x.b);
    expect_quiet("varying qr", QrPlan<double>(count, m, n, {.varying = true}), varying(x.a, x.shapes), x.s);
    expect_quiet("qr_pivoted", QrPivotedPlan<double>(count, m, n), x.a, x.s, x.permutation);
  }
  // A one-shot call shows that both are seen, though Kokkos 3.4 reports no fence of an instance.
  const Arrays x({40000, 3});
  drop_spare_workspace();
  watch();
  svd_values(exec, x.a, x.s);
  EXPECT_GT(seen.allocations, 0);
  EXPECT_TRUE(seen.fences > 0 || KOKKOS_VERSION < 30500);
}

TEST_F(Resources, TenThousandCallsLeakNothing) {
  const Arrays x({5, 3});
  const Arrays tall({70, 2});
  const auto ten_calls = [&] {
    for (const SvdMethod method : {SvdMethod::Auto, SvdMethod::DivideAndConquer})
      svd(exec, x.a, x.u, x.s, x.vh, {.method = method});
    svd_values(exec, varying(x.a, x.shapes), x.s);
    lstsq(exec, tall.a, tall.b, tall.s);
    polar(exec, x.a, x.u, x.vh);
    orthonormalize(exec, tall.a, tall.u);
    qr(exec, tall.u, tall.s);
    SvdPlan<double>(count, x.m, x.n, None, None, {.method = SvdMethod::BidiagonalQr})
        .run(exec, x.a, none, x.s, none);
    EXPECT_THROW(svd_values(exec, x.a, x.b, {.method = SvdMethod::DivideAndConquer}), std::invalid_argument);
    EXPECT_THROW(qr(exec, x.a, x.b), std::invalid_argument);
  };
  ten_calls();
  drop_spare_workspace();
  watch();
  const std::size_t heap = mallinfo2().uordblks;
  for (int turn = 0; turn < 1000; ++turn) ten_calls();
  exec.fence();
  drop_spare_workspace();
  EXPECT_GE(seen.allocations, 1000);
  EXPECT_EQ(seen.held_bytes, 0);
  // The least block that one of the ten could leak takes 32 bytes.
  EXPECT_LT(mallinfo2().uordblks, heap + 16000);
}

TEST_F(Resources, AFailedAllocationThrowsAndLeavesTheInputWhole) {
  const Arrays x({40000, 3});
  const auto expect_failure = [&](const auto& call) {
    drop_spare_workspace();
    tools::set_allocate_data_callback(
        [](auto /*space*/, const char*, const void* memory, std::uint64_t bytes) {
          if (bytes == 0) return;
          Memory().deallocate(const_cast<void*>(memory), bytes);
          throw std::bad_alloc();
        });
    EXPECT_ANY_THROW(call());
    tools::set_allocate_data_callback(nullptr);
    EXPECT_EQ(x.batch.a.read({2})[0].entries(), x.input[0].entries());
    EXPECT_TRUE(is_all_nan(x.batch.s.read({2})[0]));
  };
  expect_failure([&] { qr(exec, x.a, x.s); });
  expect_failure([&] { orthonormalize(exec, x.a, x.a); });
  expect_failure([&] { svd(exec, x.a, x.u, x.s, x.vh); });
  expect_failure([&] { lstsq(exec, x.a, x.b, x.s); });

  // The allocator itself refuses these petabytes. AddressSanitizer's would end the program.
  const Kokkos::View<double***, Kokkos::LayoutStride, Memory> repeated(
      x.a.data(), Kokkos::LayoutStride(max_batch, 0, 1 << 24, 0, 32, 0));
  if (!is_instrumented) {
    EXPECT_ANY_THROW(svd(exec, repeated, none, none, none, {.max_workspace_bytes = SIZE_MAX}));
  }
  svd(exec, x.a, x.u, x.s, x.vh, x.batch.status);
  EXPECT_TRUE(meets_contract({x.input[0], Precision::Double}, x.batch.read({2})[0]));
}

/// Otherwise a varying batch's bits would depend on the order in which threads fill a bin.
TEST_F(Resources, AShortLastPartRoundsAsTheOthersDo) {
  if (detail::is_gpu<Exec>) GTEST_SKIP() << "a GPU takes a bin in one part";
  const SvdBatch<double, Memory> batch(9, 20, 18, {}, {});
  batch.a.write({draw("random", Precision::Double, 20, 18, 1)});
  SvdOptions options{.method = SvdMethod::DivideAndConquer};
  options.max_workspace_bytes = SvdPlan<double>(8, 20, 18, Thin, Thin, options).workspace_bytes();
  svd(exec, batch.a.matrices(), batch.u.matrices(), batch.s.vectors(), batch.vh.matrices(), batch.status,
      options);
  const std::vector<Factors> ends = batch.read({0, 8});
  EXPECT_TRUE(same_bits(ends[0], ends[1]));
}

/// A GPU's threads each have a stream. A CPU's share the default instance.
std::vector<Exec> instances(std::size_t threads) {
#ifdef ORTHOBATCH_HAS_GPU
  return Kokkos::Experimental::partition_space(Exec(), std::vector<int>(threads, 1));
#else
  return std::vector<Exec>(threads);
#endif
}

TEST_F(Resources, HostThreadsDoNotInterfere) {
  const auto factor = [](const Exec& own, const Arrays& x) {
    svd(own, varying(x.a, x.shapes), x.u, x.s, x.vh);
    orthonormalize(own, x.u, x.u);
    svd(own, x.a, none, x.s, x.vh, x.batch.status);
    own.fence();
  };
  std::vector<Arrays> all;
  std::vector<Factors> alone;
  for (const Shape shape : {Shape{6, 5}, {2000, 4}, {70, 66}, {70, 66}}) {
    factor(exec, all.emplace_back(shape, all.size()));
    alone.push_back(all.back().batch.read({2})[0]);
  }
  const std::vector<Exec> spaces = instances(all.size());
  for (int round = 0; round < 4; ++round) {
    std::vector<std::future<void>> threads(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      threads[i] = std::async(std::launch::async, [&, i] {
        for (int turn = 0; turn < (detail::is_gpu<Exec> ? 20 : 2); ++turn) factor(spaces[i], all[i]);
      });
    }
    for (std::future<void>& thread : threads) thread.get();
    for (std::size_t i = 0; i < all.size(); ++i)
      EXPECT_TRUE(same_bits(alone[i], all[i].batch.read({2})[0])) << i;
  }
}

}  // namespace
}  // namespace orthobatch::testing
