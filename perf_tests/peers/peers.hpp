// The libraries that we are measured against. Each gets the layout that it is built for.
#pragma once

#include <tuple>

#include "solver.hpp"

namespace orthobatch::perf {

void add_lapack(std::vector<Library>& libraries);
void add_kokkos_kernels(std::vector<Library>& libraries);
void add_cusolver(std::vector<Library>& libraries);
void add_magma(std::vector<Library>& libraries);
void add_rocsolver(std::vector<Library>& libraries);

/// The one of a C library's four functions, or types, that goes with the scalar.
template <class Scalar, class... Choices>
auto pick(Choices... choices) {
  return std::get<static_cast<int>(testing::precision_of<Scalar>)>(std::tuple{choices...});
}

/// Converts to whichever pointer type a C library uses for the same bytes.
struct AnyPointer {
  void* address;

  template <class Value>
  operator Value*() const {
    return static_cast<Value*>(address);
  }
};

/// How a peer writes the right singular vectors.
enum class RightFactor { Adjoint, Plain };

/// Column-major arrays for a peer that overwrites its input.
template <class Scalar, class Memory = Exec::memory_space>
class Peer : public Solver {
 public:
  Peer(const Case& timed, const Matrices& input, SvdVectors job, RightFactor right)
      : m(timed.rows),
        n(timed.columns),
        count(static_cast<int>(timed.batch)),
        vectors(timed.vectors),
        arrays(timed.batch, m, n, {job, job},
               {column, column, column, right == RightFactor::Plain ? row : column}),
        info("info", timed.batch),
        original_(timed.batch, m, n, column),
        right_(right) {
    original_.write(input);
  }

  void restore() override { Kokkos::deep_copy(arrays.a.bytes(), original_.bytes()); }

  [[nodiscard]] std::vector<testing::Factors> read(const Indices& indices) const override {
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
    return results;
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

}  // namespace orthobatch::perf
