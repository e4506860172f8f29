// The memory that plans and one-shot calls work in.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "orthobatch/backend/runtime.hpp"
#include "orthobatch/backend/team.hpp"
#include "orthobatch/core/limits.hpp"

namespace orthobatch {

/// Whether a plan allocates its workspace, or is lent one through `borrow_workspace`.
enum class Workspace { Owned, Borrowed };

namespace detail {

template <class Exec>
using Bytes = Kokkos::View<char*, typename Exec::memory_space>;

template <class Exec>
Bytes<Exec> allocate_workspace(const Exec& exec, std::size_t bytes) {
  return Bytes<Exec>(
      Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string("orthobatch::workspace")), bytes);
}

/// A GPU takes longer to allocate than to run a small call. So each keeps one workspace between one-shot
/// calls, until Kokkos ends. A thread that finds it taken allocates its own.
template <class Exec>
class SpareWorkspace {
 public:
  static Bytes<Exec> take(const Exec& exec, std::size_t bytes) {
    Bytes<Exec> memory = exchange(exec, {});
    if (memory.size() >= bytes) return memory;
    memory = {};
    return allocate_workspace(exec, bytes);
  }

  /// No kernel may still be using it.
  static void keep(const Exec& exec, const Bytes<Exec>& memory) {
    if (memory.size() <= max_kept_workspace_bytes) exchange(exec, memory);
  }

 private:
  static Bytes<Exec> exchange([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Bytes<Exec>& memory) {
    if constexpr (is_gpu<Exec>) {
      static std::mutex mutex;
      // Never destroyed, as the program may end Kokkos from a static's destructor.
      static auto* const kept = new std::map<int, Bytes<Exec>>;
      const std::scoped_lock lock(mutex);
      if (kept->empty()) Kokkos::push_finalize_hook([] { kept->clear(); });
      return std::exchange((*kept)[device_of(exec)], memory);
    } else {
      return {};
    }
  }
};

/// A one-shot call: lends the plan what it needs for `enqueue(exec, arguments...)`, and then waits.
template <class Plan, class Exec, class... Arguments>
void run_once(Plan plan, const Exec& exec, const Arguments&... arguments) {
  if (plan.workspace_bytes() == 0) return plan.enqueue(exec, arguments...);
  const Bytes<Exec> memory = SpareWorkspace<Exec>::take(exec, plan.workspace_bytes());
  plan.borrow_workspace(memory);
  plan.enqueue(exec, arguments...);
  exec.fence();
  SpareWorkspace<Exec>::keep(exec, memory);
}

}  // namespace detail
}  // namespace orthobatch
