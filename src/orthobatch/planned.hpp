#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "orthobatch/arguments/checks.hpp"
#include "orthobatch/arguments/solve_checks.hpp"
#include "orthobatch/backend/built_scalars.hpp"
#include "orthobatch/backend/region.hpp"
#include "orthobatch/batched/each_launch.hpp"
#include "orthobatch/varying.hpp"
#include "orthobatch/workspace.hpp"

namespace orthobatch::detail {

/// Stops the compiler unless the library has kernels for the pair.
template <class Scalar, class Exec>
class Compiled {
  static_assert(SupportedScalar<Scalar>,
                "orthobatch: a plan's Scalar must be float, double or a Kokkos::complex of either.");
  static_assert(CompiledSpace<Exec>,
                "orthobatch: a plan's Exec must be the default or the default host execution space.");
  static_assert(is_built<Scalar>, "orthobatch: this build has cut the scalar; add it to ORTHOBATCH_SCALARS.");
};

/// What every plan has: a name for its errors, and a workspace. Copies share the memory.
template <class Scalar, class Exec>
class Planned : Compiled<Scalar, Exec> {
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

  /// Prepares the kernel that takes each matrix on its own. It comes before `reserve`, which makes room for
  /// it.
  void plan_each(const Exec& exec, const EachShape& shape, std::size_t max_workspace_bytes) {
    each_shape_ = shape;
    each_ = schedule_each(kind_of<Scalar>, shape, device_limits(exec), max_workspace_bytes);
    prepare_each<Scalar>(exec, *each_);
  }

  [[nodiscard]] SolveRoute each_route() const { return each_.value_or(EachSchedule{}).route; }

  /// All but `shapes` have been checked.
  void enqueue_each(const Exec& exec, const EachArguments& arguments, const EachOptions& options) const {
    if (!each_) refuse(name_, "the batch is varying, but the plan was built without options.varying");
    check_shapes(name_, each_shape_.routine, arguments, describe_workspace());
    launch_each(exec, *each_, each_shape_, canonical_arrays<Scalar>(arguments), options, workspace());
  }

  void reserve(const Exec& exec, std::size_t scratch_bytes, std::size_t workspace_bytes,
               Workspace ownership) {
    scratch_bytes_ = std::max(scratch_bytes, each_ ? each_->scratch_bytes : 0);
    bytes_ = std::max(workspace_bytes, each_ ? each_->workspace_bytes : 0);
    if (bytes_ == 0 || ownership == Workspace::Borrowed) return;
    owned_ = allocate_workspace(exec, bytes_);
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
  std::string_view name_;
  EachShape each_shape_;
  std::optional<EachSchedule> each_;
  std::size_t scratch_bytes_ = 0;
  std::size_t bytes_ = 0;
  Bytes<Exec> owned_;
  void* data_ = nullptr;
};

}  // namespace orthobatch::detail
