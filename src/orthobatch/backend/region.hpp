#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <string_view>

namespace orthobatch::detail {

/// A region of Kokkos Tools named "orthobatch::<routine>". Without a tool it builds no string.
class Region {
 public:
  explicit Region(std::string_view routine) : open_(Kokkos::Profiling::profileLibraryLoaded()) {
    if (open_) Kokkos::Profiling::pushRegion("orthobatch::" + std::string(routine));
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (open_) Kokkos::Profiling::popRegion();
  }

 private:
  bool open_;
};

}  // namespace orthobatch::detail
