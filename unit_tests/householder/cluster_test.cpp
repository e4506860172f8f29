// The QR across a cluster: on the card where it has clusters, and elsewhere with a CPU thread for each block.
#include <barrier>
#include <limits>
#include <thread>

#include "orthobatch/arguments/cluster_checks.hpp"
#include "orthobatch/householder/cluster_tree.hpp"
#include "support/cluster_kernel.hpp"
#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

#ifdef ORTHOBATCH_HAS_CLUSTER

template <class Scalar>
std::vector<QrResult> factor_in_cluster(const std::vector<Matrix>& matrices, int blocks, Layout layout) {
  const cluster::QrConfiguration<Scalar> configuration(matrices[0].rows(), matrices[0].columns(), blocks);
  const QrCall call{.precision = precision_of<Scalar>, .layouts = {layout, layout, layout}};
  return qr_with<Scalar, Kokkos::CudaSpace>(call, {matrices}, [&](const auto& batch) {
    cluster::launch(
        "test", Kokkos::Cuda(), configuration, std::ssize(matrices),
        ClusterKernel<Scalar>{configuration, batch.input.matrices(), batch.tau.vectors(), batch.status});
  });
}

TEST(ClusterLaunch, RefusesWhatDoesNotFitAndReportsAWrongShape) {
  EXPECT_THAT([] { factor_in_cluster<double>({Matrix(40000, 8)}, 4, {}); },
              refuses("a tile of 10000 x 8 needs"));
  const QrBatch<float, Kokkos::CudaSpace> batch({Precision::Float}, 1, 20, 2);
  Kokkos::deep_copy(batch.status, Status::Ok);
  const cluster::QrConfiguration<float> configuration(21, 2, 2);
  cluster::launch(
      "test", Kokkos::Cuda(), configuration, 1,
      ClusterKernel<float>{configuration, batch.input.matrices(), batch.tau.vectors(), batch.status});
  EXPECT_EQ(batch.read({0})[0].status, Status::InvalidShape);
}

#elif !defined(ORTHOBATCH_HAS_GPU)

struct ThreadExchange {
  int own;
  std::ptrdiff_t block_bytes;
  std::barrier<>& meeting;

  [[nodiscard]] int rank() const { return own; }
  template <class Value>
  Value* in_team(int other, Value* pointer) const {
    return reinterpret_cast<Value*>(reinterpret_cast<std::byte*>(pointer) + (other - own) * block_bytes);
  }
  void barrier() const { meeting.arrive_and_wait(); }
};

template <class Scalar>
std::vector<QrResult> factor_in_cluster(const std::vector<Matrix>& matrices, int blocks, Layout /*layout*/) {
  const detail::ClusterLayout layout{matrices[0].rows(), matrices[0].columns(), blocks};
  const int height = layout.tile_rows();
  const int tile_size = height * layout.columns;
  const int size = tile_size + layout.columns + layout.end();
  std::vector<QrResult> results;
  for (const Matrix& matrix : matrices) {
    std::vector<Scalar> shared(size * blocks, Scalar(std::numeric_limits<RealOf<Scalar> >::quiet_NaN()));
    const auto at = [&](int i, int j) -> Scalar& {
      return shared[i / height * size + j * height + i % height];
    };
    for (int j = 0; j < layout.columns; ++j) {
      for (int i = 0; i < layout.rows; ++i) at(i, j) = from_entry<Scalar>(matrix(i, j));
    }
    std::barrier<> meeting(blocks);
    std::vector<Status> statuses(blocks);
    std::vector<std::jthread> threads(blocks);
    for (int rank = 0; rank < blocks; ++rank) {
      threads[rank] = std::jthread([&, rank] {
        const detail::SoloTeam team;
        const ThreadExchange exchange{rank, static_cast<std::ptrdiff_t>(size * sizeof(Scalar)), meeting};
        Scalar* tau = &shared[rank * size + tile_size];
        statuses[rank] =
            detail::ClusterTree<Scalar, detail::SoloTeam, ThreadExchange>{
                team, exchange, layout, tau - tile_size, tau, tau + layout.columns}
                .run();
      });
    }
    threads.clear();
    EXPECT_THAT(statuses, ::testing::Each(statuses[0]));
    results.push_back(
        {make_matrix(layout.rows, layout.columns, [&](int i, int j) { return to_entry(at(i, j)); }),
         make_matrix(std::min(layout.rows, layout.columns), 1,
                     [&](int i, int) { return to_entry(shared[tile_size + i]); }),
         {},
         statuses[0]});
  }
  return results;
}

#endif

TEST(ClusterRules, EachRefusalNamesTheRuleAndTheNumbers) {
  EXPECT_THAT([] { detail::check_cluster(1023, 32, 3, 8); },
              refuses("blocks is 3, but must be a power of two up to 8"));
  EXPECT_THAT([] { detail::check_cluster(1023, 32, 16, 8); }, refuses("blocks is 16"));
  EXPECT_THAT([] { detail::check_cluster(127, 32, 4, 8); },
              refuses("127 x 32, but 4 blocks need m >= n x blocks = 128"));
  EXPECT_THAT([] { detail::check_cluster(0, 32, 1, 8); }, refuses("0 x 32, but must have from 1"));
  EXPECT_THAT([] { detail::check_cluster(1 << 30, 1 << 30, 1, 8); }, refuses("to 16777216 entries"));
  EXPECT_THAT([] { detail::check_cluster_memory(256, 32, 900, 101, 1000); },
              refuses("needs 900 bytes of shared memory and the kernel 101 more"));
}

#if defined(ORTHOBATCH_HAS_CLUSTER) || !defined(ORTHOBATCH_HAS_GPU)

class Cluster : public ::testing::TestWithParam<Precision> {
 protected:
  static std::vector<QrResult> factor(const std::vector<Matrix>& matrices, int blocks, Layout layout = {}) {
    return with_scalar(GetParam(), [&]<class Scalar>(Scalar) {
      return factor_in_cluster<Scalar>(matrices, blocks, layout);
    });
  }

  static std::vector<QrResult> expect_contract(const std::vector<Matrix>& matrices, int blocks,
                                               Layout layout = {}) {
    std::vector<QrResult> results = factor(matrices, blocks, layout);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Matrix& matrix = matrices[i];
      EXPECT_EQ(results[i].status, Status::Ok);
      EXPECT_TRUE(
          within_contract(measure_packed(matrix, GetParam(), results[i]), matrix.rows(), matrix.columns()))
          << "matrix " << i << " of " << matrix.rows() << " x " << matrix.columns() << " over " << blocks;
    }
    return results;
  }
};

TEST_P(Cluster, GivesTheFactorsOfThePlainQr) {
  // 9 rows over 8 blocks leave a short tile and three empty ones.
  for (const auto [rows, columns, blocks] :
       {std::array{1023, 32, 4}, {9, 1, 8}, {17, 2, 8}, {10, 5, 2}, {5, 9, 1}, {200, 40, 1}}) {
    const Matrix matrix = draw("random", GetParam(), rows, columns, 0);
    const QrResult plain = runners().front()(QrCall{GetParam()}, {{matrix}})[0];
    for (const Layout layout : {Layout::ColumnMajor, Layout::RowMajor}) {
      const QrResult result = expect_contract({matrix}, blocks, layout)[0];
      EXPECT_TRUE(
          within_contract(measure_difference(plain.output, GetParam(), result.output), rows, columns));
      EXPECT_TRUE(within_contract(measure_difference(plain.tau, GetParam(), result.tau), rows, columns));
    }
  }
}

TEST_P(Cluster, MeetsTheContractOnHardFamilies) {
  std::vector<Matrix> matrices;
  for (const std::string_view family : family_names())
    matrices.push_back(draw(family, GetParam(), 101, 7, 1));
  for (const int blocks : {1, 2, 8}) expect_contract(matrices, blocks);
}

TEST_P(Cluster, ReportsFailuresAndLeavesTheIdentityAlone) {
  std::vector<Matrix> matrices(3, identity(50, 4));
  matrices[0](49, 3) = std::numeric_limits<Wide>::infinity();
  matrices[1] = make_matrix(50, 4, [](int, int) { return Entry(format_of(GetParam()).largest); });
  const std::vector<QrResult> results = factor(matrices, 4);
  EXPECT_EQ(results[0].status, Status::NonFiniteInput);
  EXPECT_TRUE(is_all_nan(results[0].output) && is_all_nan(results[0].tau));
  EXPECT_EQ(results[1].status, Status::Overflow);
  EXPECT_EQ(results[2].output.entries(), matrices[2].entries());
  EXPECT_EQ(column_norm(results[2].tau, 0), 0);
}

INSTANTIATE_TEST_SUITE_P(Each, Cluster, ::testing::ValuesIn(all_precisions));

#endif

}  // namespace
}  // namespace orthobatch::testing
