#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <string>

#include "orthobatch/arguments/checks.hpp"
#include "orthobatch/arguments/views.hpp"

namespace orthobatch {

/// Whether a plan allocates its workspace, or is lent one through `borrow_workspace`.
enum class Workspace { Owned, Borrowed };

namespace detail {

/// A plan's workspace. Copies share the memory.
template <class Exec>
class WorkspaceMemory {
 public:
  WorkspaceMemory(const Exec& exec, std::size_t bytes, Workspace ownership) : bytes_(bytes) {
    if (bytes == 0 || ownership == Workspace::Borrowed) return;
    owned_ = Bytes(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string("orthobatch::workspace")), bytes);
    data_ = owned_.data();
  }

  template <View Memory>
  void borrow(std::string_view routine, const Memory& memory) {
    static_assert(
        OmittedOrReachable<Memory, Exec> && !std::is_const_v<typename Memory::value_type>,
        "orthobatch: a workspace must be a writable View in memory that the plan's space can reach.");
    const std::size_t bytes = memory.span_is_contiguous() ? memory.size() * sizeof(*memory.data()) : 0;
    if (bytes < bytes_) {
      refuse(routine, "the workspace has " + std::to_string(bytes) +
                          " contiguous bytes, but workspace_bytes() is " + std::to_string(bytes_));
    }
    if (reinterpret_cast<std::uintptr_t>(memory.data()) % 16 != 0) {
      refuse(routine, "the workspace must be aligned to 16 bytes");
    }
    owned_ = {};
    data_ = memory.data();
  }

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_); }

  /// The workspace as an output of a call. Throws if it is needed and was never lent.
  [[nodiscard]] Array describe(std::string_view routine) const {
    if (bytes_ > 0 && data_ == nullptr) {
      refuse(routine,
             "the plan needs a workspace of " + std::to_string(bytes_) + " bytes; call borrow_workspace");
    }
    return {.name = "the workspace",
            .given = true,
            .data = data_,
            .element_bytes = 1,
            .rank = 1,
            .extents = {static_cast<std::int64_t>(bytes_), 1, 1},
            .strides = {1, 0, 0}};
  }

 private:
  using Bytes = Kokkos::View<char*, typename Exec::memory_space>;

  std::size_t bytes_;
  Bytes owned_;
  void* data_ = nullptr;
};

}  // namespace detail
}  // namespace orthobatch
