// The two kinds of memory in which a kernel may lay out its arrays.
#pragma once

#include <cstddef>
#include <cstdint>

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

/// Contiguous, with offsets in bytes.
struct ByteMemory {
  template <class Value>
  using Pointer = Value*;

  std::byte* bytes;

  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE Value* at(std::size_t offset) const {
    return reinterpret_cast<Value*>(bytes + offset);
  }
};

/// A caller's work array, with any stride. Each value takes one cell, and offsets count cells.
template <class Cell>
struct CellMemory {
  template <class Value>
  struct Pointer {
    static_assert(sizeof(Value) <= sizeof(Cell));

    Cell* cells;
    std::int64_t stride;

    ORTHOBATCH_INLINE Value& operator[](int index) const {
      return *reinterpret_cast<Value*>(cells + index * stride);
    }
    ORTHOBATCH_INLINE Pointer operator+(std::ptrdiff_t count) const {
      return {cells + count * stride, stride};
    }
  };

  Cell* cells;
  std::int64_t stride;

  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE Pointer<Value> at(std::size_t offset) const {
    return {cells + static_cast<std::int64_t>(offset) * stride, stride};
  }
};

template <class Memory, class Value>
using PointerIn = typename Memory::template Pointer<Value>;

}  // namespace orthobatch::detail
