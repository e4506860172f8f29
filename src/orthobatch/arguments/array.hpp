// A View with its type erased, so that the checks on it are compiled once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "orthobatch/core/references.hpp"

namespace orthobatch::detail {

/// Axes are (matrix, row, column). One that the View lacks has extent 1 and stride 0.
struct Array {
  using Extents = std::array<std::int64_t, 3>;

  std::string_view name;
  bool given = false;  ///< False for `none`.
  const void* data = nullptr;
  std::size_t element_bytes = 0;
  int first_axis = 0;  ///< 1 in a call for a single matrix.
  int rank = 0;
  Extents extents{1, 1, 1};
  Extents strides{0, 0, 0};

  [[nodiscard]] bool empty() const { return !given || extents[0] == 0 || extents[1] == 0 || extents[2] == 0; }

  template <class Value>
  [[nodiscard]] BatchReference<Value> reference() const {
    return {static_cast<Value*>(const_cast<void*>(data)), strides[0], strides[1], strides[2]};
  }

  [[nodiscard]] bool interleaved() const { return reference<const std::byte>().interleaved(extents[2]); }
};

}  // namespace orthobatch::detail
