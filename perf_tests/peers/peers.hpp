// The libraries that we are measured against. Each gets the layout that it is built for.
#pragma once

#include "solver.hpp"
#include "support/c_library.hpp"

namespace orthobatch::perf {

using testing::AnyPointer;
using testing::pick;

void add_cluster(std::vector<Library>& libraries);
void add_lapack(std::vector<Library>& libraries);
void add_kokkos_kernels(std::vector<Library>& libraries);
void add_cusolver(std::vector<Library>& libraries);
void add_magma(std::vector<Library>& libraries);
void add_rocsolver(std::vector<Library>& libraries);

/// How a peer writes the right singular vectors.
enum class RightFactor { Adjoint, Plain };

/// Column-major arrays for an SVD that overwrites its input.
template <class Scalar, class Memory = Exec::memory_space>
class Peer : public Solver {
 public:
  Peer(const Case& timed, const Matrices& input, SvdVectors job, RightFactor right)
      : m(timed.rows),
        n(timed.columns),
        count(static_cast<int>(timed.batch)),
        vectors(timed.job == Job::Vectors),
        arrays(timed.batch, m, n, {job, job},
               {column, column, column, right == RightFactor::Plain ? row : column}),
        info("info", timed.batch),
        original_(timed.batch, m, n, column),
        right_(right) {
    original_.write(input);
  }

  void restore() override { Kokkos::deep_copy(arrays.a.bytes(), original_.bytes()); }

  [[nodiscard]] Check check(const Sample& sample) const override {
    const Indices& indices = sample.indices;
    std::vector<testing::Factors> results = arrays.read(indices);
    const auto codes = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), info);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      testing::Factors& factors = results[i];
      factors.status = codes(indices[i]) == 0 ? Status::Ok : Status::NotConverged;
      if (!vectors) factors.u = factors.vh = std::nullopt;
      if (!factors.vh || right_ == RightFactor::Adjoint) continue;
      const testing::Matrix transposed = *factors.vh;  // V by columns is V^T by rows.
      factors.vh = testing::make_matrix(transposed.rows(), n,
                                        [&](int r, int c) { return std::conj(transposed(r, c)); });
    }
    return [&sample, results = std::move(results)] { return sample.errors(results); };
  }

 protected:
  static constexpr testing::Layout column = testing::Layout::ColumnMajor;
  static constexpr testing::Layout row = testing::Layout::RowMajor;

  [[nodiscard]] AnyPointer a(std::size_t matrix = 0) const {
    return AnyPointer{arrays.a.data() + matrix * m * n};
  }
  [[nodiscard]] AnyPointer s(std::size_t matrix = 0) const {
    return AnyPointer{arrays.s.data() + matrix * k};
  }
  [[nodiscard]] AnyPointer u(std::size_t matrix = 0) const {
    return AnyPointer{arrays.u.data() + matrix * m * arrays.width(arrays.jobs.left, m, n)};
  }
  [[nodiscard]] AnyPointer v(std::size_t matrix = 0) const {
    return AnyPointer{arrays.vh.data() + matrix * n * arrays.width(arrays.jobs.right, n, m)};
  }

  int m;
  int n;
  int k = std::min(m, n);
  int count;
  bool vectors;
  testing::SvdBatch<Scalar, Memory> arrays;
  Kokkos::View<int*, Memory> info;

 private:
  testing::Batch<Scalar, Memory> original_;
  RightFactor right_;
};

/// The arrays of a call of the QR family. The factors that `form_q` and `apply_q` take are our own.
template <class Scalar, class Memory = Exec::memory_space>
class QrSolver : public Solver {
 public:
  QrSolver(const Case& timed, const Matrices& input, testing::Layout layout = testing::Layout::ColumnMajor)
      : m(timed.rows),
        n(timed.columns),
        count(static_cast<int>(timed.batch)),
        arrays(in_layout(timed, layout).qr_call(), timed.batch, m, n),
        job_(timed.job),
        original_(timed.batch, m, n, layout) {
    original_.write(input);
    Kokkos::deep_copy(arrays.input.bytes(), original_.bytes());
    Kokkos::deep_copy(arrays.status, Status::Ok);
    if (takes_factors())
      qr(typename Memory::execution_space(), arrays.input.matrices(), arrays.tau.vectors());
  }

  bool run() override { return false; }
  void restore() override {
    if (job_ == Job::Qr || job_ == Job::ApplyQ) Kokkos::deep_copy(arrays.output.bytes(), original_.bytes());
  }

  [[nodiscard]] Check check(const Sample& sample) const override {
    std::vector<testing::QrResult> results = read(sample.indices);
    const Matrices packed = takes_factors() ? arrays.input.read(sample.indices) : Matrices{};
    std::vector<testing::QrResult> factors;
    factors.reserve(packed.size());
    for (std::size_t i = 0; i < packed.size(); ++i) factors.push_back({packed[i], results[i].tau});
    return [&sample, results = std::move(results), factors = std::move(factors)] {
      return sample.errors(results, factors);
    };
  }

  [[nodiscard]] virtual std::vector<testing::QrResult> read(const Indices& indices) const {
    return arrays.read(indices);
  }

  /// For column-major arrays.
  [[nodiscard]] AnyPointer a(std::size_t matrix = 0) const {
    return AnyPointer{arrays.input.data() + matrix * m * n};
  }
  [[nodiscard]] AnyPointer tau(std::size_t matrix = 0) const {
    return AnyPointer{arrays.tau.data() + matrix * std::min(m, n)};
  }

  int m;
  int n;
  int count;
  testing::QrBatch<Scalar, Memory> arrays;

 private:
  static Case in_layout(Case timed, testing::Layout layout) {
    timed.layout = layout;
    return timed;
  }
  [[nodiscard]] bool takes_factors() const { return job_ == Job::FormQ || job_ == Job::ApplyQ; }

  Job job_;
  testing::Batch<Scalar, Memory> original_;
};

/// An array on the device of `address(matrix)` for each matrix.
template <class Address>
Kokkos::View<AnyPointer*> pointers_to(int count, const Address& address) {
  Kokkos::View<AnyPointer*> device("pointers", count);
  const auto host = Kokkos::create_mirror_view(device);
  for (int matrix = 0; matrix < count; ++matrix) host(matrix) = address(matrix);
  Kokkos::deep_copy(device, host);
  return device;
}

}  // namespace orthobatch::perf
