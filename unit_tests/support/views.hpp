// For tests that make their own Views.
#pragma once

#include <gmock/gmock.h>

#include "support/fixture.hpp"

namespace orthobatch::testing {

using Exec = Kokkos::DefaultExecutionSpace;

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

inline auto refuses(const std::string& text) {
  return ::testing::ThrowsMessage<std::invalid_argument>(::testing::HasSubstr(text));
}

}  // namespace orthobatch::testing
