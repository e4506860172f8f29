// A C caller's pointers, checked and wrapped as Views.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

#include "orthobatch/arguments/checks.hpp"
#include "orthobatch/arguments/views.hpp"
#include "orthobatch/backend/runtime.hpp"

namespace orthobatch::detail {

/// The most scalars from an array's first entry to its last. It keeps every offset in bytes within 63 bits.
inline constexpr double max_pointer_span = 0x1p58;

/// A plan has checked the extents. `name` is the argument's, as in orthobatch.h.
template <class Exec>
class Pointers {
  template <class Data>
  using Strided = Kokkos::View<Data, Kokkos::LayoutStride, typename Exec::memory_space>;

 public:
  Pointers(const char* routine, const Exec& exec, std::int64_t batch)
      : routine_(routine), exec_(exec), batch_(batch) {}

  template <class Value>
  Strided<Value***> matrices(const std::string& name, Value* data, std::int64_t rows, std::int64_t columns,
                             std::int64_t leading, std::int64_t stride) const {
    if (leading < 1 || leading < rows) {
      refuse(routine_, "ld" + name + " is " + std::to_string(leading) + ", but must be at least 1 and the " +
                           std::to_string(rows) + " rows");
    }
    check(name, data, alignof(Value), rows * columns,
          static_cast<double>(leading) * static_cast<double>(columns), stride);
    return Strided<Value***>(data, Kokkos::LayoutStride(batch_, stride, rows, 1, columns, leading));
  }

  template <class Value>
  Strided<Value**> vectors(const std::string& name, Value* data, std::int64_t length,
                           std::int64_t stride) const {
    check(name, data, alignof(Value), length, static_cast<double>(length), stride);
    return Strided<Value**>(data, Kokkos::LayoutStride(batch_, stride, length, 1));
  }

  /// Calls `use` with one `Value` for each matrix, or with `none` for a null pointer.
  template <class Value, class Use>
  void with_optional(const std::string& name, int* data, const Use& use) const {
    if (data == nullptr) return use(none);
    check(name, data, alignof(int), 1, 1, 1);
    use(Strided<Value*>(reinterpret_cast<Value*>(data), Kokkos::LayoutStride(batch_, 1)));
  }

 private:
  /// One matrix has that many `entries`, spread over `span`.
  void check(const std::string& name, const void* data, std::size_t alignment, std::int64_t entries,
             double span, std::int64_t stride) const {
    if (stride < 0)
      refuse(routine_, "stride_" + name + " is " + std::to_string(stride) + ", but must be at least 0");
    if (span + static_cast<double>(stride) * static_cast<double>(batch_) > max_pointer_span)
      refuse(routine_, "the leading dimension and stride of " + name + " span more than 2^58 scalars");
    if (batch_ == 0 || entries == 0) return;
    if (data == nullptr) refuse(routine_, name + " is NULL");
    if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0)
      refuse(routine_, name + " must be aligned to " + std::to_string(alignment) + " bytes");
    if (is_out_of_reach(exec_, data))
      refuse(routine_, name + " is in host memory, which the device can't reach");
  }

  const char* routine_;
  const Exec& exec_;
  std::int64_t batch_;
};

}  // namespace orthobatch::detail
