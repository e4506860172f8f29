// Plans, communicators, and arguments that are wrong on one rank only.
#include <gmock/gmock.h>

#include "distributed/spread.hpp"
#include "support/families.hpp"

namespace orthobatch::testing {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using enum SvdVectors;

auto throws(const std::string& text) {
  return ::testing::ThrowsMessage<std::invalid_argument>(::testing::HasSubstr(text));
}

/// Each rank has the same 6 x 3 block, so R grows with the root of their number.
template <class Space>
struct Blocks {
  Blocks() { batch.a.write({block}); }

  void expect_factors_over(int ranks) const {
    const Factors result = batch.read({1})[0];
    const Wide growth = std::sqrt(Wide(ranks));
    const QrResult own{scaled(*result.u, growth), {}, scaled(*result.vh, 1 / growth)};
    EXPECT_LE(measure_explicit(block, Precision::Double, own).worst(), contract_bound(6 * ranks, 3));
  }

  Space exec;
  Matrix block = draw("random", Precision::Double, 6, 3, 0);
  SvdBatch<double, typename Space::memory_space> batch{2, 6, 3, {}, {}};
  using Matrices = decltype(batch.a.matrices());
  Matrices a = batch.a.matrices();
  Matrices q = batch.u.matrices();
  Matrices r = batch.vh.matrices();
};

class DistributedCalls : public ::testing::Test, protected Blocks<Exec> {
 protected:
  const bool is_last = world_rank() == world_size() - 1;
  const std::string on_last = " (on rank " + std::to_string(world_size() - 1) + ")";
};

int allocations = 0;

TEST_F(DistributedCalls, APlanRunsAgainAndAllocatesNoView) {
  const mpi::OrthonormalizePlan<double> plan(exec, MPI_COMM_WORLD, 2, 6, 3);
  EXPECT_EQ(plan.total_rows(), 6 * world_size());
  plan.run(exec, a, none, r);
  block = draw("random", Precision::Double, 6, 3, 1);
  batch.a.write({block});
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](auto /*space*/, const char*, const void*, std::uint64_t bytes) {
        allocations += bytes > 0 ? 1 : 0;
      });
  plan.run(exec, a, q, r);
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  EXPECT_EQ(allocations, 0);
  expect_factors_over(world_size());
}

TEST_F(DistributedCalls, QMayBeA) {
  batch.u.write({block});
  mpi::orthonormalize(exec, MPI_COMM_WORLD, q, q, r);
  expect_factors_over(world_size());
}

TEST_F(DistributedCalls, OneMatrixDropsTheFirstIndex) {
  const auto second = [](const auto& view) { return Kokkos::subview(view, 1, Kokkos::ALL, Kokkos::ALL); };
  mpi::orthonormalize(exec, MPI_COMM_WORLD, second(a), second(q), second(r),
                      Kokkos::subview(batch.status, 1));
  expect_factors_over(world_size());
  EXPECT_EQ(batch.read({1})[0].status, Status::Ok);
}

TEST(DistributedHost, TheHostSpaceSendsItsBuffersDirectly) {
  const Blocks<Kokkos::DefaultHostExecutionSpace> host;
  mpi::orthonormalize(host.exec, MPI_COMM_WORLD, host.a, host.q, host.r, none, {mpi::Transfer::Direct});
  host.expect_factors_over(world_size());
}

TEST_F(DistributedCalls, ACommunicatorKeepsItsOwnMessages) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, -world_rank(), &half);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(half, &rank);
  MPI_Comm_size(half, &ranks);
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &request);
  mpi::orthonormalize(exec, half, a, q, r);
  MPI_Send(&rank, 1, MPI_INT, rank, 0, half);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&half);
  EXPECT_EQ(received, rank);
  expect_factors_over(ranks);
}

TEST_F(DistributedCalls, ABadArgumentOnOneRankThrowsOnAllBeforeAnythingIsWritten) {
  const auto qr = [&](const Matrices& left, const Matrices& right) {
    return
        [=, this] { mpi::orthonormalize(exec, MPI_COMM_WORLD, a, is_last ? left : q, is_last ? right : r); };
  };
  EXPECT_THAT(qr(r, r),
              throws("orthobatch::mpi::orthonormalize: Q has extents (2, 3, 3), but (batch, local rows, "
                     "min(total rows, n)) is (2, 6, 3)" +
                     on_last));
  EXPECT_THAT(qr(q, Kokkos::subview(a, Kokkos::ALL, std::pair(0, 3), Kokkos::ALL)), throws("overlaps A"));
  const auto plan = [&](std::int64_t rows, SvdVectors left, mpi::Options options) {
    return [=, this] {
      mpi::SvdPlan<double>(exec, MPI_COMM_WORLD, 2, is_last ? rows : 6, 3, is_last ? left : Thin, Thin,
                           is_last ? options : mpi::Options{});
    };
  };
  EXPECT_THAT(plan(-1, Thin, {}), throws("m is -1"));
  EXPECT_THAT(plan(6, All, {}), throws("Thin or None" + on_last));
  EXPECT_THAT(plan(6, Thin, {.svd = {.tolerance = std::nan("")}}), throws("tolerance is nan"));
  EXPECT_THAT(plan(6, Thin, {static_cast<mpi::Transfer>(3)}), throws("options.transfer is 3"));
  const mpi::SvdPlan<double> values(exec, MPI_COMM_WORLD, 2, 6, 3, None, None);
  EXPECT_THAT([&] { values.run(exec, a, q, batch.s.vectors(), none); }, throws("U is given"));

  EXPECT_TRUE(std::isnan((*batch.read({0})[0].u)(0, 0).real()));
  EXPECT_TRUE(std::isnan((*batch.read({0})[0].vh)(0, 0).real()));
  mpi::orthonormalize(exec, MPI_COMM_WORLD, a, q, r);
  expect_factors_over(world_size());
}

TEST_F(DistributedCalls, RanksThatDisagreeAllThrow) {
  if (world_size() == 1) GTEST_SKIP() << "one rank agrees with itself";
  using Plan = mpi::OrthonormalizePlan<double>;
  MPI_Comm world = MPI_COMM_WORLD;
  EXPECT_THAT([&] { Plan(exec, world, 2, 6, is_last ? 4 : 3); },
              throws("n must be the same on all ranks, but ranges from 3 to 4"));
  EXPECT_THAT([&] { Plan(exec, world, is_last ? 0 : 2, 6, 3); }, throws("batch must be the same"));
  EXPECT_THAT(
      [&] {
        is_last ? void(mpi::OrthonormalizePlan<float>(exec, world, 2, 6, 3))
                : void(Plan(exec, world, 2, 6, 3));
      },
      throws("the size of the scalar"));
  EXPECT_THAT(
      [&] {
        is_last ? mpi::svd(exec, world, a, q, batch.s.vectors(), r)
                : mpi::orthonormalize(exec, world, a, q, r);
      },
      throws("whether the routine is the SVD"));
  const Plan plan(exec, world, 2, 6, 3);
  EXPECT_THAT([&] { is_last ? plan.run(exec, a, none, r) : plan.run(exec, a, q, r); },
              throws("whether Q is given"));
}

TEST_F(DistributedCalls, LimitsAndCommunicatorsAreChecked) {
  using Plan = mpi::SvdPlan<double>;
  EXPECT_THAT([&] { Plan(exec, MPI_COMM_NULL, 2, 6, 3, Thin, Thin); }, throws("MPI_COMM_NULL"));
  EXPECT_THAT([&] { Plan(exec, MPI_COMM_WORLD, 1 << 20, 16, 16, Thin, Thin); },
              throws("would pass 2147483647 bytes"));
  EXPECT_THAT([&] { Plan(exec, MPI_COMM_WORLD, 2, 6, 3, Thin, Thin, {.svd = {.proper = true}}); },
              throws("it is " + std::to_string(6 * world_size()) + " x 3"));
}

}  // namespace
}  // namespace orthobatch::testing
