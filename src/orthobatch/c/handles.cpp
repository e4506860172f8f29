// The lives of the handles, and of a Kokkos that the program didn't start.
#include "orthobatch/c/handles.hpp"

#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>

#include "orthobatch/arguments/checks.hpp"
#include "orthobatch/backend/gemm.hpp"
#include "orthobatch/backend/runtime.hpp"
#include "orthobatch/c/errors.hpp"

namespace orthobatch::detail {
namespace {

struct Registry {
  std::recursive_mutex mutex;  ///< Ending Kokkos calls `release_queues`.
  std::map<orthobatch_handle, std::unique_ptr<orthobatch_queue>> handles;
  bool watches_kokkos = false;
  bool owns_kokkos = false;
  bool ended = false;
};

/// Never destroyed, as the program may end Kokkos or destroy a handle from a static's destructor.
Registry& registry() {
  static auto* const only = new Registry;
  return *only;
}

/// Views and instances must not outlive Kokkos, whoever ends it.
void release_queues() {
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [handle, owner] : registry().handles) {
    handle->host.reset();
    handle->device.reset();
  }
  registry().ended = true;
}

void require_not_ended() {
  if (registry().ended || kokkos_has_ended())
    throw CodedError(ORTHOBATCH_FINALIZED, "Kokkos has been finalized, and can't start again");
}

void ensure_kokkos() {
  require_not_ended();
  if (registry().watches_kokkos) return;
  const bool starts = !Kokkos::is_initialized();
  if (starts) start_kokkos();
  Kokkos::push_finalize_hook(release_queues);
  registry().watches_kokkos = true;
  registry().owns_kokkos = starts;
  if (!starts) return;
  // Exit runs in reverse, and ending Kokkos frees the BLAS handles. So their statics have to be made first.
  prepare_gemm(Kokkos::DefaultExecutionSpace());
  std::atexit([] { orthobatch_finalize(); });
}

void require_known(const char* routine, orthobatch_handle handle) {
  if (!registry().handles.contains(handle))
    refuse(routine,
           handle == nullptr ? "the handle is NULL" : "the handle was never created, or is destroyed");
}

template <class Fill>
int create(const char* routine, orthobatch_handle* handle, const Fill& fill) {
  return guarded(routine, [&] {
    if (handle == nullptr) refuse(routine, "the place for the handle is NULL");
    *handle = nullptr;
    const std::scoped_lock lock(registry().mutex);
    ensure_kokkos();
    auto owner = std::make_unique<orthobatch_queue>();
    fill(*owner);
    orthobatch_handle made = owner.get();
    registry().handles.emplace(made, std::move(owner));
    *handle = made;
  });
}

void wait_for(orthobatch_queue& queues) {
  queues.visit([](const auto& queue) { queue.exec().fence(); });
}

}  // namespace

void require_usable(const char* routine, orthobatch_handle handle) {
  const std::scoped_lock lock(registry().mutex);
  require_known(routine, handle);
  require_not_ended();
}

}  // namespace orthobatch::detail

using namespace orthobatch::detail;

int orthobatch_create_host(orthobatch_handle* handle) {
  return create("create_host", handle,
                [](orthobatch_queue& queues) { queues.host.emplace(Kokkos::DefaultHostExecutionSpace()); });
}

int orthobatch_create_device(orthobatch_handle* handle, void* stream) {
  return create("create_device", handle, [&](orthobatch_queue& queues) {
    const auto exec = space_on_stream(stream);
    if (!exec) throw CodedError(ORTHOBATCH_NOT_BUILT, "this build's Kokkos has neither CUDA nor HIP");
    queues.device.emplace(*exec);
  });
}

int orthobatch_synchronize(orthobatch_handle handle) {
  return guarded("synchronize", [&] {
    require_usable("synchronize", handle);
    wait_for(*handle);
  });
}

int orthobatch_destroy(orthobatch_handle handle) {
  return guarded("destroy", [&] {
    if (handle == nullptr) return;
    std::unique_lock lock(registry().mutex);
    require_known("destroy", handle);
    const auto owner = registry().handles.extract(handle);
    lock.unlock();  // Other threads' calls go on while this stream drains.
    wait_for(*handle);
  });
}

int orthobatch_finalize() {
  return guarded("finalize", [] {
    const std::scoped_lock lock(registry().mutex);
    if (!registry().owns_kokkos || registry().ended) return;
    Kokkos::fence();
    Kokkos::finalize();
  });
}
