// What a handle holds.
#pragma once

#include <Kokkos_Core.hpp>
#include <optional>
#include <string>

#include "orthobatch/orthobatch.h"

namespace orthobatch::detail {

template <class Space>
class Queue {
 public:
  using Exec = Space;

  explicit Queue(const Exec& exec) : exec_(exec) {}

  [[nodiscard]] const Exec& exec() const { return exec_; }

  /// Calls on one stream follow each other, so they can share a workspace and needn't wait.
  template <class Plan>
  void lend_workspace(Plan& plan) {
    if (plan.workspace_bytes() > workspace_.size()) {
      exec_.fence();
      workspace_ = {};
      workspace_ =
          Bytes(Kokkos::view_alloc(exec_, Kokkos::WithoutInitializing, std::string("orthobatch::workspace")),
                plan.workspace_bytes());
    }
    if (plan.workspace_bytes() > 0) plan.borrow_workspace(workspace_);
  }

 private:
  using Bytes = Kokkos::View<char*, typename Exec::memory_space>;

  Exec exec_;
  Bytes workspace_;
};

/// Throws unless the handle exists and Kokkos runs.
void require_usable(const char* routine, orthobatch_handle handle);

}  // namespace orthobatch::detail

/// It has one of the two queues, and none once Kokkos has ended.
struct orthobatch_queue {
  std::optional<orthobatch::detail::Queue<Kokkos::DefaultHostExecutionSpace>> host;
  std::optional<orthobatch::detail::Queue<Kokkos::DefaultExecutionSpace>> device;

  template <class Use>
  void visit(const Use& use) {
    if (host) use(*host);
    if (device) use(*device);
  }
};
