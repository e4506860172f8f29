// What a handle holds.
#pragma once

#include <Kokkos_Core.hpp>
#include <optional>

#include "orthobatch/orthobatch.h"
#include "orthobatch/workspace.hpp"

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
      workspace_ = allocate_workspace(exec_, plan.workspace_bytes());
    }
    if (plan.workspace_bytes() > 0) plan.borrow_workspace(workspace_);
  }

 private:
  Exec exec_;
  Bytes<Exec> workspace_;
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
