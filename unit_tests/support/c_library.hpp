// Calling C libraries that have one function for each scalar.
#pragma once

#include <tuple>

#include "support/batch.hpp"

namespace orthobatch::testing {

/// The one of a C library's four functions, or types, that goes with the scalar.
template <class Scalar, class... Choices>
auto pick(Choices... choices) {
  return std::get<static_cast<int>(precision_of<Scalar>)>(std::tuple{choices...});
}

/// Converts to whichever pointer type a C library uses for the same bytes.
struct AnyPointer {
  void* address;

  template <class Value>
  operator Value*() const {
    return static_cast<Value*>(address);
  }
};

}  // namespace orthobatch::testing
