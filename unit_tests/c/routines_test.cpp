// The C interface in a program that starts Kokkos itself. On a GPU it gets device pointers and its own
// stream.
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <thread>

#include "c/padded.hpp"
#include "orthobatch/orthobatch.h"
#include "support/families.hpp"
#include "support/qr_contract.hpp"

namespace orthobatch::testing {
namespace {

using Memory = Kokkos::DefaultExecutionSpace::memory_space;
using ::testing::HasSubstr;

constexpr int count = 3;
constexpr std::array<std::pair<int, int>, 5> shapes{{{7, 4}, {4, 7}, {1, 1}, {300, 5}, {70, 66}}};

class CHandle : public ::testing::Test {
 protected:
  /// The stream doesn't wait for the default one, so work on the wrong stream would come late.
  void SetUp() override {
#if defined(KOKKOS_ENABLE_CUDA)
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    ok(orthobatch_create_device(&handle, stream));
#elif defined(KOKKOS_ENABLE_HIP)
    ASSERT_EQ(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), hipSuccess);
    ok(orthobatch_create_device(&handle, stream));
#else
    ok(orthobatch_create_host(&handle));
#endif
  }

  void TearDown() override {
    ok(orthobatch_destroy(handle));
#if defined(KOKKOS_ENABLE_CUDA)
    EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
#elif defined(KOKKOS_ENABLE_HIP)
    EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
#endif
  }

  static void ok(int code) { EXPECT_EQ(code, ORTHOBATCH_SUCCESS) << orthobatch_last_error(); }

  void finish(int code) const {
    ok(code);
    ok(orthobatch_synchronize(handle));
  }

  static std::string refusal(int code) {
    EXPECT_EQ(code, ORTHOBATCH_INVALID_ARGUMENT);
    return orthobatch_last_error();
  }

  orthobatch_handle handle = nullptr;
#if defined(KOKKOS_ENABLE_CUDA)
  cudaStream_t stream = nullptr;
#elif defined(KOKKOS_ENABLE_HIP)
  hipStream_t stream = nullptr;
#endif
};

template <class Scalar>
class CRoutines : public CHandle {
 protected:
  static constexpr Precision precision = precision_of<Scalar>;
  static constexpr int scalar = static_cast<int>(precision);

  static std::vector<Matrix> drawn(int rows, int columns, std::string_view family = "random") {
    std::vector<Matrix> matrices(count);
    for (int seed = 0; seed < count; ++seed) matrices[seed] = draw(family, precision, rows, columns, seed);
    return matrices;
  }

  /// They start as -1.
  const Batch<int, Memory> status{count, 1, 1, Layout::ColumnMajor};
  const Batch<int, Memory> rank{count, 1, 1, Layout::ColumnMajor};
};

int value_of(const Batch<int, Memory>& values, std::size_t index) {
  return static_cast<int>(values.read({index})[0](0, 0).real());
}

std::vector<Wide> real_parts(const Matrix& column) {
  std::vector<Wide> parts;
  for (const Entry& entry : column.entries()) parts.push_back(entry.real());
  return parts;
}

using Scalars = ::testing::Types<float, double, Kokkos::complex<float>, Kokkos::complex<double>>;
TYPED_TEST_SUITE(CRoutines, Scalars, );

TYPED_TEST(CRoutines, SvdMeetsTheContractForEachJob) {
  constexpr int thin = ORTHOBATCH_VECTORS_THIN;
  constexpr int all = ORTHOBATCH_VECTORS_ALL;
  constexpr int omitted = ORTHOBATCH_VECTORS_NONE;
  for (const auto& [m, n] : shapes) {
    const int k = std::min(m, n);
    const std::vector<Matrix> input = this->drawn(m, n);
    const Padded<TypeParam, Memory> a(input);
    const Reference reference(input.back(), this->precision, Accuracy::Normwise);
    for (const auto& [left, right] :
         {std::pair{thin, thin}, {m < 100 ? all : thin, omitted}, {omitted, all}}) {
      const Padded<TypeParam, Memory> u(count, m, left == all ? m : k);
      const Padded<RealOf<TypeParam>, Memory> s(count, k, 1);
      const Padded<TypeParam, Memory> vh(count, right == all ? n : k, n);
      this->finish(orthobatch_svd(this->handle, this->scalar, ORTHOBATCH_METHOD_AUTO, left, right, count, m,
                                  n, a.data(), a.leading, a.stride, u.data(), u.leading, u.stride, s.data(),
                                  s.stride, vh.data(), vh.leading, vh.stride, this->status.data()));
      Factors factors{.s = real_parts(s[count - 1])};
      if (left != omitted) factors.u = u[count - 1];
      if (right != omitted) factors.vh = vh[count - 1];
      EXPECT_LE(measure(reference, factors).worst(), contract_bound(m, n)) << m << " x " << n;
      EXPECT_EQ(value_of(this->status, count - 1), ORTHOBATCH_STATUS_OK);
    }
  }
}

TYPED_TEST(CRoutines, QrAndItsProductsMeetTheContract) {
  for (const auto& [m, n] : shapes) {
    SCOPED_TRACE(std::to_string(m) + " x " + std::to_string(n));
    const int k = std::min(m, n);
    const std::vector<Matrix> input = this->drawn(m, n);
    const Padded<TypeParam, Memory> a(input);
    const Padded<TypeParam, Memory> tau(count, k, 1);
    const Padded<TypeParam, Memory> q(count, m, k);
    this->ok(orthobatch_qr(this->handle, this->scalar, count, m, n, a.data(), a.leading, a.stride, tau.data(),
                           tau.stride, this->status.data()));
    this->finish(orthobatch_form_q(this->handle, this->scalar, count, m, n, k, a.data(), a.leading, a.stride,
                                   tau.data(), tau.stride, q.data(), q.leading, q.stride));
    const QrResult factors{a[count - 1], tau[count - 1]};
    Errors errors = measure_packed(input.back(), this->precision, factors);
    errors.include(measure_difference(multiply_by_q(Side::Left, Op::None, factors, identity(m, k)),
                                      this->precision, q[count - 1]));
    for (const auto& [side, op] : {std::pair{Side::Left, Op::Adjoint}, {Side::Right, Op::None}}) {
      const std::vector<Matrix> given = side == Side::Left ? this->drawn(m, 2) : this->drawn(2, m);
      const Padded<TypeParam, Memory> c(given);
      this->finish(orthobatch_apply_q(this->handle, this->scalar, static_cast<int>(side),
                                      static_cast<int>(op), count, m, n, 2, a.data(), a.leading, a.stride,
                                      tau.data(), tau.stride, c.data(), c.leading, c.stride));
      const Matrix expected = multiply_by_q(side, op, factors, given.back());
      EXPECT_LE(measure_difference(expected, this->precision, c[count - 1]).residual, contract_bound(m, n));
    }
    EXPECT_LE(errors.worst(), contract_bound(m, n)) << errors.text();
    EXPECT_EQ(value_of(this->status, count - 1), ORTHOBATCH_STATUS_OK);
  }
}

/// With orthonormal columns, X is A^H B / (1 + damping^2). B is A G, so nothing is left of it.
TYPED_TEST(CRoutines, LstsqSolvesWithDampingAndReportsEachMatrix) {
  for (const auto& [m, n] : {std::pair{9, 4}, {300, 5}}) {
    std::vector<Matrix> input = this->drawn(m, n, "orthonormal");
    const Matrix given = rounded(input.back() * this->drawn(n, 2)[0], this->precision);
    input[0](1, 1) = std::numeric_limits<Wide>::infinity();
    const Padded<TypeParam, Memory> a(input);
    const Padded<TypeParam, Memory> b({given});
    const Padded<TypeParam, Memory> x(count, n, 2);
    for (const double damping : {0.0, 2.0}) {
      this->finish(orthobatch_lstsq(this->handle, this->scalar, count, m, n, 2, a.data(), a.leading, a.stride,
                                    b.data(), b.leading, 0, x.data(), x.leading, x.stride, -1, damping, 0,
                                    this->rank.data(), this->status.data()));
      const Matrix expected = scaled(adjoint(input.back()) * given, 1 / (1 + damping * damping));
      EXPECT_LE(measure_difference(expected, this->precision, x[count - 1]).worst(), contract_bound(m, n));
      EXPECT_EQ(value_of(this->rank, count - 1), n);
      EXPECT_EQ(value_of(this->status, count - 1), ORTHOBATCH_STATUS_OK);
      EXPECT_EQ(value_of(this->status, 0), ORTHOBATCH_STATUS_NON_FINITE_INPUT);
    }
  }
}

TEST_F(CHandle, LstsqTakesRcondAndScalesColumns) {
  const Padded<double, Memory> a({make_matrix(2, 2, [](int i, int j) {
    return i != j ? 0 : i == 0 ? 1 : 1e-6;
  })});
  const Padded<double, Memory> x(1, 2, 2);
  const Batch<int, Memory> rank(1, 1, 1, Layout::ColumnMajor);
  const auto rank_with = [&](double rcond, int scale_columns) {
    finish(orthobatch_lstsq(handle, ORTHOBATCH_DOUBLE, 1, 2, 2, 2, a.data(), a.leading, 0, a.data(),
                            a.leading, 0, x.data(), x.leading, 0, rcond, 0, scale_columns, rank.data(),
                            nullptr));
    return value_of(rank, 0);
  };
  EXPECT_EQ(rank_with(-1, 0), 2);
  EXPECT_EQ(rank_with(1e-3, 0), 1);
  EXPECT_EQ(rank_with(1e-3, 1), 2);
}

TEST_F(CHandle, BadArgumentsGetACodeAndAMessageAndWriteNothing) {
  const Matrix input = draw("random", Precision::Double, 4, 3, 0);
  const Padded<double, Memory> a({input, input});
  const Padded<double, Memory> tau(2, 3, 1);
  const auto qr = [&](int scalar, std::int64_t m, void* data, std::int64_t leading, std::int64_t stride) {
    return refusal(
        orthobatch_qr(handle, scalar, 2, m, 3, data, leading, stride, tau.data(), tau.stride, nullptr));
  };
  constexpr int scalar = ORTHOBATCH_DOUBLE;
  EXPECT_THAT(qr(4, 4, a.data(), a.leading, a.stride), HasSubstr("orthobatch::qr: scalar is 4"));
  EXPECT_THAT(qr(scalar, -1, a.data(), a.leading, a.stride), HasSubstr("m is -1"));
  EXPECT_THAT(qr(scalar, 4, nullptr, a.leading, a.stride), HasSubstr("a is NULL"));
  EXPECT_THAT(qr(scalar, 4, a.data(), 3, a.stride), HasSubstr("lda is 3"));
  EXPECT_THAT(qr(scalar, 4, a.data(), a.leading, -1), HasSubstr("stride_a is -1"));
  EXPECT_THAT(qr(scalar, 4, a.data(), a.leading, 0), HasSubstr("overlaps itself"));
  EXPECT_THAT(qr(scalar, 4, a.data(), INT64_MAX, a.stride), HasSubstr("span more than"));
  EXPECT_THAT(qr(scalar, 4, tau.data(), a.leading, a.stride), HasSubstr("overlaps A"));
  EXPECT_THAT(qr(scalar, 4, reinterpret_cast<char*>(a.data()) + 4, a.leading, a.stride),
              HasSubstr("aligned to 8"));
  const auto svd = [&](int method, int job_u) {
    return refusal(orthobatch_svd(handle, scalar, method, job_u, ORTHOBATCH_VECTORS_NONE, 2, 4, 3, a.data(),
                                  a.leading, a.stride, nullptr, 4, 12, tau.data(), tau.stride, nullptr, 0, 0,
                                  nullptr));
  };
  EXPECT_THAT(svd(9, ORTHOBATCH_VECTORS_NONE), HasSubstr("method is 9"));
  EXPECT_THAT(svd(ORTHOBATCH_METHOD_AUTO, 7), HasSubstr("the job for U is 7"));
  EXPECT_THAT(svd(ORTHOBATCH_METHOD_AUTO, ORTHOBATCH_VECTORS_THIN), HasSubstr("u is NULL"));
  finish(orthobatch_qr(handle, scalar, 2, 0, 3, nullptr, 1, 0, nullptr, 0, nullptr));
  finish(orthobatch_qr(handle, scalar, 0, 4, 3, nullptr, 4, 12, nullptr, 3, nullptr));
  EXPECT_EQ(a[1].entries(), input.entries());
}

TEST_F(CHandle, HandlesAreCheckedAndEachThreadHasItsOwnMessage) {
  orthobatch_handle gone = nullptr;
  ok(orthobatch_create_host(&gone));
  ok(orthobatch_destroy(gone));
  EXPECT_THAT(refusal(orthobatch_destroy(gone)), HasSubstr("is destroyed"));
  EXPECT_THAT(refusal(orthobatch_create_host(nullptr)), HasSubstr("is NULL"));
  EXPECT_THAT(refusal(orthobatch_synchronize(nullptr)), HasSubstr("the handle is NULL"));
  std::thread([&] { EXPECT_THAT(refusal(orthobatch_synchronize(gone)), HasSubstr("is destroyed")); }).join();
  EXPECT_THAT(orthobatch_last_error(), HasSubstr("the handle is NULL"));
  ok(orthobatch_finalize());
  EXPECT_TRUE(Kokkos::is_initialized()) << "the program started Kokkos, so only the program ends it";
}

/// Only the pages that are touched take memory.
TEST_F(CHandle, LeadingDimensionsAndStridesPass32Bits) {
  constexpr std::int64_t leading = (std::int64_t{1} << 32U) + 2;
  constexpr std::size_t bytes = sizeof(float) * (3 * leading + 2);
  void* const memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "the system lends no 48 GiB of addresses";
  auto* const a = static_cast<float*>(memory);
  for (int column = 0; column < 4; ++column)
    a[column * leading + column % 2] = static_cast<float>(1 << column);
  std::array<float, 4> s{};
  orthobatch_handle host = nullptr;
  ok(orthobatch_create_host(&host));
  ok(orthobatch_svd(host, ORTHOBATCH_FLOAT, ORTHOBATCH_METHOD_JACOBI, ORTHOBATCH_VECTORS_NONE,
                    ORTHOBATCH_VECTORS_NONE, 2, 2, 2, a, leading, 2 * leading, nullptr, 0, 0, s.data(), 2,
                    nullptr, 0, 0, nullptr));
  ok(orthobatch_destroy(host));
  EXPECT_THAT(s, ::testing::Pointwise(::testing::FloatEq(), {2.0F, 1.0F, 8.0F, 4.0F}));
  munmap(memory, bytes);
}

#ifdef KOKKOS_ENABLE_CUDA
/// A capture takes only what is enqueued on its stream, and fails on a wait or an allocation.
TEST_F(CHandle, ACallThatHasItsWorkspaceOnlyEnqueuesOnTheStream) {
  constexpr int m = 5000;
  const Padded<double, Memory> a({draw("random", Precision::Double, m, 6, 0)});
  const Padded<double, Memory> s(1, 6, 1);
  const auto values = [&] {
    return orthobatch_svd(handle, ORTHOBATCH_DOUBLE, ORTHOBATCH_METHOD_AUTO, ORTHOBATCH_VECTORS_NONE,
                          ORTHOBATCH_VECTORS_NONE, 1, m, 6, a.data(), a.leading, 0, nullptr, 0, 0, s.data(),
                          0, nullptr, 0, 0, nullptr);
  };
  finish(values());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  ok(values());
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph), cudaSuccess);
  const Matrix later = draw("random", Precision::Double, m, 6, 1);
  a.write({later});
  ASSERT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
  ok(orthobatch_synchronize(handle));
  EXPECT_LE(measure({later, Precision::Double}, {.s = real_parts(s[0])}).worst(), contract_bound(m, 6));
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

TEST_F(CHandle, HostMemoryIsRefusedUnlessTheDeviceReachesIt) {
  std::array<double, 3> cells{3, 4, 0};
  const int code =
      orthobatch_qr(handle, ORTHOBATCH_DOUBLE, 1, 2, 1, cells.data(), 2, 0, &cells[2], 0, nullptr);
  if (Kokkos::Cuda().cuda_device_prop().pageableMemoryAccess == 0) {
    EXPECT_THAT(refusal(code), HasSubstr("a is in host memory"));
  } else {
    finish(code);
    EXPECT_DOUBLE_EQ(cells[0], -5);
  }
}
#endif

}  // namespace
}  // namespace orthobatch::testing

/// The last check can only follow the end of Kokkos, which a handle must survive.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(argc, argv);
  orthobatch_handle late = nullptr;
  const bool passed = RUN_ALL_TESTS() == 0 && orthobatch_create_host(&late) == ORTHOBATCH_SUCCESS;
  Kokkos::finalize();
  const bool survived =
      orthobatch_synchronize(late) == ORTHOBATCH_FINALIZED && orthobatch_destroy(late) == ORTHOBATCH_SUCCESS;
  if (passed && !survived) std::cerr << "A handle didn't survive the end of Kokkos\n";
  return passed && survived ? 0 : 1;
}
