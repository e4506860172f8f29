// Shapes that need a workspace, and a plan's run in a graph.
#include "support/views.hpp"

namespace orthobatch::testing {
namespace {

using enum SvdVectors;

class Workspaces : public ::testing::Test {
 protected:
  static constexpr int rows = 40000;

  Workspaces() { batch.a.write(matrices); }

  void expect_right(const SvdPlan<double>& plan) const {
    plan.run(exec, batch.a.matrices(), batch.u.matrices(), batch.s.vectors(), batch.vh.matrices(),
             batch.status);
    const std::vector<Factors> results = batch.read({0, 1, 2});
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(meets_contract({matrices[i], Precision::Double}, results[i]));
  }

  Exec exec;
  std::vector<Matrix> matrices{draw("random", Precision::Double, rows, 3, 0),
                               draw("zero", Precision::Double, rows, 3, 0),
                               draw("rank_one", Precision::Double, rows, 3, 0)};
  SvdBatch<double, Exec::memory_space> batch{3, rows, 3, {}, {}};
};

TEST_F(Workspaces, ACappedWorkspaceServesTheBatchInTurn) {
  const SvdPlan<double> plan(exec, 3, rows, 3, Thin, Thin, {.max_workspace_bytes = 1});
  EXPECT_EQ(plan.route(), SvdRoute::QrJacobi);
  EXPECT_LT(plan.workspace_bytes(), sizeof(double) * 2 * rows * 3);
  expect_right(plan);
}

TEST_F(Workspaces, ABorrowedWorkspaceIsChecked) {
  SvdPlan<double> plan(exec, 3, rows, 3, Thin, Thin, {}, Workspace::Borrowed);
  EXPECT_THAT([&] { expect_right(plan); }, refuses("call borrow_workspace"));
  EXPECT_THAT([&] { plan.borrow_workspace(Kokkos::View<char*>("short", plan.workspace_bytes() - 1)); },
              refuses("but workspace_bytes() is"));
  const Kokkos::View<char*> memory("memory", plan.workspace_bytes() + 16);
  EXPECT_THAT(
      [&] {
        plan.borrow_workspace(Kokkos::subview(memory, std::pair<std::size_t, std::size_t>(8, memory.size())));
      },
      refuses("aligned"));
  plan.borrow_workspace(Kokkos::subview(memory, std::pair<std::size_t, std::size_t>(16, memory.size())));
  expect_right(plan);
}

#ifdef KOKKOS_ENABLE_CUDA
/// ctest gives it a process of its own, so that these are the library's first launches.
TEST(Graph, CapturesAndReplaysARun) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  const auto replay_on = [&]<class Scalar>(Scalar, Shape shape, SvdMethod method) {
    const Exec exec(stream);
    const Matrix matrix = draw("random", precision_of<Scalar>, shape.rows, shape.columns, 0);
    const SvdBatch<Scalar, Exec::memory_space> batch(5, shape.rows, shape.columns, {}, {});
    const SvdPlan<Scalar> plan(exec, 5, shape.rows, shape.columns, Thin, Thin, {.method = method});
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    plan.run(exec, batch.a.matrices(), batch.u.matrices(), batch.s.vectors(), batch.vh.matrices(),
             batch.status);
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&replay, graph), cudaSuccess);
    batch.a.write({matrix});
    ASSERT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
    exec.fence();
    EXPECT_TRUE(meets_contract({matrix, precision_of<Scalar>, Accuracy::Normwise}, batch.read({4})[0]));
    cudaGraphExecDestroy(replay);
    cudaGraphDestroy(graph);
  };
  // The complex kernels come first, as they have some in common with the real ones.
  for (const Precision precision : {Precision::ComplexDouble, Precision::Double}) {
    with_scalar(precision, [&](auto scalar) {
      for (const Shape shape : {Shape{9, 6}, {2000, 6}, {300, 100}})
        replay_on(scalar, shape, SvdMethod::Auto);
      for (const SvdMethod method : {SvdMethod::Jacobi, SvdMethod::BidiagonalQr})
        replay_on(scalar, {100, 100}, method);
    });
  }
  cudaStreamDestroy(stream);
}
#endif

}  // namespace
}  // namespace orthobatch::testing
