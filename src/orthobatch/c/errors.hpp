// Exceptions end here, as a code and a message.
#pragma once

#include <stdexcept>
#include <string>

#include "orthobatch/orthobatch.h"

namespace orthobatch::detail {

/// An error whose code doesn't follow from a standard exception's type.
struct CodedError : std::runtime_error {
  CodedError(int code, const std::string& reason) : runtime_error(reason), code(code) {}

  int code;
};

/// Keeps the message of the exception being handled, and returns its code.
int record_error(const char* routine) noexcept;

template <class Body>
int guarded(const char* routine, const Body& body) noexcept {
  try {
    body();
    return ORTHOBATCH_SUCCESS;
  } catch (...) {
    return record_error(routine);
  }
}

}  // namespace orthobatch::detail
