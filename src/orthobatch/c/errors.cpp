#include "orthobatch/c/errors.hpp"

#include <array>
#include <cstdio>

namespace orthobatch::detail {
namespace {

/// Of fixed size, so that running out of memory can be reported.
thread_local std::array<char, 1024> last_message{};

int record(int code, const char* routine, const char* reason) {
  std::snprintf(last_message.data(), last_message.size(), "orthobatch::%s: %s", routine, reason);
  return code;
}

}  // namespace

int record_error(const char* routine) noexcept {
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    std::snprintf(last_message.data(), last_message.size(), "%s", error.what());  // It names the routine.
    return ORTHOBATCH_INVALID_ARGUMENT;
  } catch (const CodedError& error) {
    return record(error.code, routine, error.what());
  } catch (const std::exception& error) {
    return record(ORTHOBATCH_FAILED, routine, error.what());
  } catch (...) {
    return record(ORTHOBATCH_FAILED, routine, "an exception of unknown type");
  }
}

}  // namespace orthobatch::detail

const char* orthobatch_last_error() { return orthobatch::detail::last_message.data(); }
