// Batches of matrices in Views of a layout chosen at run time, and their way to and from `Matrix`.
#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <limits>

#include "orthobatch/orthobatch.hpp"
#include "support/contract.hpp"

namespace orthobatch::testing {

enum class Layout {
  ColumnMajor,
  RowMajor,     ///< LayoutRight, the default on a CPU.
  Interleaved,  ///< LayoutLeft, the default on a GPU.
  Padded,       ///< Every stride has gaps, and the matrix index lies between the other two.
};

template <class Scalar>
inline constexpr Precision precision_of = static_cast<Precision>((sizeof(RealOf<Scalar>) == 8 ? 1 : 0) +
                                                                 (ComplexScalar<Scalar> ? 2 : 0));

/// Calls `use(Scalar{})` with the precision's type.
template <class Use>
auto with_scalar(Precision precision, const Use& use) {
  if (precision == Precision::Float) return use(float{});
  if (precision == Precision::Double) return use(double{});
  if (precision == Precision::ComplexFloat) return use(Kokkos::complex<float>{});
  return use(Kokkos::complex<double>{});
}

template <class Scalar>
Entry to_entry(const Scalar& value) {
  if constexpr (ComplexScalar<Scalar>) {
    return {value.real(), value.imag()};
  } else {
    return value;
  }
}

template <class Scalar>
Scalar from_entry(const Entry& value) {
  if constexpr (ComplexScalar<Scalar>) {
    return {static_cast<RealOf<Scalar>>(value.real()), static_cast<RealOf<Scalar>>(value.imag())};
  } else {
    return static_cast<Scalar>(value.real());
  }
}

/// Matrix i of `target` becomes matrix `indices(i)` of `source`.
template <class Target, class Source, class Indices>
struct Gather {
  Target target;
  Source source;
  Indices indices;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const {
    const std::size_t column = entry % target.extent(2);
    const std::size_t row = entry / target.extent(2) % target.extent(1);
    const std::size_t matrix = entry / target.extent(2) / target.extent(1);
    target(matrix, row, column) = source(indices(matrix), row, column);
  }
};

/// A rank-3 array. Every byte starts as 0xff, so an element that is never written reads as NaN.
template <class Value, class Memory>
class Batch {
 public:
  Batch(std::size_t count, std::size_t rows, std::size_t columns, Layout layout)
      : extents_{count, rows, columns}, strides_(strides_of(layout)) {
    std::size_t span = count * rows * columns == 0 ? 0 : 1;
    for (int axis = 0; axis < 3 && span > 0; ++axis) span += (extents_[axis] - 1) * strides_[axis];
    bytes_ = Kokkos::View<unsigned char*, Memory>(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("batch")), span * sizeof(Value));
    Kokkos::deep_copy(bytes_, 0xff);
  }

  [[nodiscard]] Value* data() const { return reinterpret_cast<Value*>(bytes_.data()); }
  [[nodiscard]] const auto& bytes() const { return bytes_; }
  [[nodiscard]] auto matrices() const {
    return Kokkos::View<Value***, Kokkos::LayoutStride, Memory>(
        data(),
        Kokkos::LayoutStride(extents_[0], strides_[0], extents_[1], strides_[1], extents_[2], strides_[2]));
  }
  [[nodiscard]] auto vectors() const {
    return Kokkos::View<Value**, Kokkos::LayoutStride, Memory>(
        data(), Kokkos::LayoutStride(extents_[0], strides_[0], extents_[1], strides_[1]));
  }

  /// Repeats `distinct` until the batch is full.
  void write(const std::vector<Matrix>& distinct) const {
    std::vector<std::size_t> sources(extents_[0]);
    for (std::size_t index = 0; index < sources.size(); ++index) sources[index] = index % distinct.size();
    const Compact compact("compact", distinct.size(), extents_[1], extents_[2]);
    const auto host = Kokkos::create_mirror_view(compact);
    for (std::size_t index = 0; index < distinct.size(); ++index) {
      const Matrix& matrix = distinct[index];
      for (int i = 0; i < matrix.rows(); ++i) {
        for (int j = 0; j < matrix.columns(); ++j) host(index, i, j) = from_entry<Value>(matrix(i, j));
      }
    }
    Kokkos::deep_copy(compact, host);
    gather(matrices(), compact, sources);
  }

  [[nodiscard]] std::vector<Matrix> read(const std::vector<std::size_t>& indices) const {
    const Compact compact("compact", indices.size(), extents_[1], extents_[2]);
    gather(compact, matrices(), indices);
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), compact);
    std::vector<Matrix> result(indices.size());
    for (std::size_t index = 0; index < indices.size(); ++index) {
      result[index] = make_matrix(static_cast<int>(extents_[1]), static_cast<int>(extents_[2]),
                                  [&](int i, int j) { return to_entry(host(index, i, j)); });
    }
    return result;
  }

 private:
  using Compact = Kokkos::View<Value***, Kokkos::LayoutRight, Memory>;

  template <class Target, class Source>
  static void gather(const Target& target, const Source& source, const std::vector<std::size_t>& sources) {
    const Kokkos::View<const std::size_t*, Kokkos::HostSpace> listed(sources.data(), sources.size());
    const Kokkos::View<std::size_t*, Memory> indices("indices", sources.size());
    Kokkos::deep_copy(indices, listed);
    using Policy = Kokkos::RangePolicy<typename Memory::execution_space, Kokkos::IndexType<std::int64_t>>;
    Kokkos::parallel_for(Policy(0, static_cast<std::int64_t>(target.size())),
                         Gather<Target, Source, decltype(indices)>{target, source, indices});
    Kokkos::fence();
  }

  [[nodiscard]] std::array<std::size_t, 3> strides_of(Layout layout) const {
    const auto [count, rows, columns] = extents_;
    if (layout == Layout::ColumnMajor) return {rows * columns, 1, rows};
    if (layout == Layout::RowMajor) return {rows * columns, columns, 1};
    if (layout == Layout::Interleaved) return {1, count, count * rows};
    return {2 * columns + 1, (2 * columns + 1) * count + 3, 2};
  }

  std::array<std::size_t, 3> extents_;
  std::array<std::size_t, 3> strides_;
  Kokkos::View<unsigned char*, Memory> bytes_;
};

struct Jobs {
  SvdVectors left = SvdVectors::Thin;
  SvdVectors right = SvdVectors::Thin;
};

inline constexpr Jobs values_only{SvdVectors::None, SvdVectors::None};

/// The arguments of one SVD call.
template <class Scalar, class Memory>
struct SvdBatch {
  /// `layouts` are those of A, U, S and Vh.
  SvdBatch(std::size_t count, int rows, int columns, Jobs jobs, const std::array<Layout, 4>& layouts)
      : jobs(jobs),
        a(count, rows, columns, layouts[0]),
        u(count, rows, width(jobs.left, rows, columns), layouts[1]),
        s(count, std::min(rows, columns), 1, layouts[2]),
        vh(count, width(jobs.right, columns, rows), columns, layouts[3]),
        status("status", count) {
    Kokkos::deep_copy(status, Status::InvalidShape);
  }

  static int width(SvdVectors job, int length, int other) {
    if (job == SvdVectors::None) return 0;
    return job == SvdVectors::All ? length : std::min(length, other);
  }

  /// Calls `use(a, u, s, vh)`, with `none` for a side that is not wanted.
  template <class Use>
  void with_views(const Use& use) const {
    const auto with_left = [&](const auto& left) {
      if (jobs.right == SvdVectors::None) return use(a.matrices(), left, s.vectors(), none);
      use(a.matrices(), left, s.vectors(), vh.matrices());
    };
    jobs.left == SvdVectors::None ? with_left(none) : with_left(u.matrices());
  }

  /// The arguments as kernels get them.
  [[nodiscard]] detail::SvdArrays<Scalar> arrays(bool with_status = true) const {
    detail::SvdArrays<Scalar> result;
    with_views([&](const auto&... views) {
      result = detail::canonical_arrays<Scalar>(detail::describe_svd(views..., status));
    });
    if (!with_status) result.status = {};
    return result;
  }

  [[nodiscard]] std::vector<Factors> read(const std::vector<std::size_t>& indices) const {
    const std::vector<Matrix> left = u.read(indices);
    const std::vector<Matrix> values = s.read(indices);
    const std::vector<Matrix> right = vh.read(indices);
    const auto statuses = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), status);
    std::vector<Factors> results(indices.size());
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if (jobs.left != SvdVectors::None) results[i].u = left[i];
      if (jobs.right != SvdVectors::None) results[i].vh = right[i];
      for (const Entry& value : values[i].entries()) results[i].s.push_back(value.real());
      results[i].status = statuses(indices[i]);
    }
    return results;
  }

  Jobs jobs;
  Batch<Scalar, Memory> a;
  Batch<Scalar, Memory> u;
  Batch<RealOf<Scalar>, Memory> s;
  Batch<Scalar, Memory> vh;
  Kokkos::View<Status*, Memory> status;
};

}  // namespace orthobatch::testing
