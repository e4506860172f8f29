#pragma once

#include <Kokkos_Core.hpp>
#include <span>
#include <string>

#include "orthobatch/core/operand.hpp"

namespace orthobatch::detail {

/// A batch of column-major matrices without gaps, as the chores, the plans and MPI each take it.
template <class Value, class Exec>
class Buffer {
  using Memory = typename Exec::memory_space;

 public:
  Buffer() = default;
  Buffer(const Exec& exec, const std::string& name, std::int64_t batch, int rows, int columns)
      : batch_(batch),
        rows_(rows),
        columns_(columns),
        bytes_(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "orthobatch::mpi::" + name),
               sizeof(Value) * batch * rows * columns) {}

  /// The start of the same memory, as smaller matrices.
  [[nodiscard]] Buffer reshaped(int rows, int columns) const {
    Buffer smaller = *this;
    smaller.rows_ = rows;
    smaller.columns_ = columns;
    return smaller;
  }

  [[nodiscard]] Operand<Value> operand() const {
    return {
        {reinterpret_cast<Value*>(bytes_.data()), std::int64_t{rows_} * columns_, 1, rows_}, rows_, columns_};
  }

  [[nodiscard]] std::span<Value> values() const {
    return {operand().data.data, static_cast<std::size_t>(batch_ * rows_ * columns_)};
  }

  /// Of matrices with one column.
  [[nodiscard]] auto vectors() const {
    return Kokkos::View<Value**, Kokkos::LayoutStride, Memory>(values().data(),
                                                               Kokkos::LayoutStride(batch_, rows_, rows_, 1));
  }

  /// Of matrices with one entry.
  [[nodiscard]] auto entries() const { return Kokkos::View<Value*, Memory>(values().data(), batch_); }

 private:
  std::int64_t batch_ = 0;
  int rows_ = 0;
  int columns_ = 0;
  Kokkos::View<char*, Memory> bytes_;
};

template <class Exec, class Value>
auto view_of(const Operand<Value>& matrices, std::int64_t batch) {
  const auto& [data, matrix_stride, row_stride, column_stride] = matrices.data;
  return Kokkos::View<Value***, Kokkos::LayoutStride, typename Exec::memory_space>(
      data,
      Kokkos::LayoutStride(batch, matrix_stride, matrices.rows, row_stride, matrices.columns, column_stride));
}

}  // namespace orthobatch::detail
