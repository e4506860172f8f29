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

/// What every plan has: a name for its errors, and a workspace. Copies share the memory.
template <class Scalar, class Exec>
class Planned {
  static_assert(SupportedScalar<Scalar>,
                "orthobatch: a plan's Scalar must be float, double or a Kokkos::complex of either.");
  static_assert(CompiledSpace<Exec>,
                "orthobatch: a plan's Exec must be the default or the default host execution space.");

 public:
  /// The most level-0 scratch that a team takes.
  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }
  [[nodiscard]] std::size_t workspace_bytes() const { return bytes_; }

  /// Uses `memory`, a contiguous View of `workspace_bytes()` or more, from now on. The caller keeps it alive.
  template <View Memory>
  void borrow_workspace(const Memory& memory) {
    static_assert(
        OmittedOrReachable<Memory, Exec> && !std::is_const_v<typename Memory::value_type>,
        "orthobatch: a workspace must be a writable View in memory that the plan's space can reach.");
    const std::size_t bytes = memory.span_is_contiguous() ? memory.size() * sizeof(*memory.data()) : 0;
    if (bytes < bytes_) {
      refuse(name_, "the workspace has " + std::to_string(bytes) +
                        " contiguous bytes, but workspace_bytes() is " + std::to_string(bytes_));
    }
    if (reinterpret_cast<std::uintptr_t>(memory.data()) % 16 != 0) {
      refuse(name_, "the workspace must be aligned to 16 bytes");
    }
    owned_ = {};
    data_ = memory.data();
  }

 protected:
  explicit Planned(std::string_view name) : name_(name) {}

  void reserve(const Exec& exec, std::size_t scratch_bytes, std::size_t workspace_bytes,
               Workspace ownership) {
    scratch_bytes_ = scratch_bytes;
    bytes_ = workspace_bytes;
    if (bytes_ == 0 || ownership == Workspace::Borrowed) return;
    owned_ = Bytes(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string("orthobatch::workspace")), bytes_);
    data_ = owned_.data();
  }

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::byte* workspace() const { return static_cast<std::byte*>(data_); }

  /// The workspace as an output of a call. Throws if it is needed and was never lent.
  [[nodiscard]] Array describe_workspace() const {
    if (bytes_ > 0 && data_ == nullptr) {
      refuse(name_,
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

  std::string_view name_;
  std::size_t scratch_bytes_ = 0;
  std::size_t bytes_ = 0;
  Bytes owned_;
  void* data_ = nullptr;
};

}  // namespace detail
}  // namespace orthobatch
