// Messages in an execution space's memory.
#pragma once

#include <Kokkos_Core.hpp>
#include <span>
#include <string>

#include "orthobatch/backend/mpi_support.hpp"
#include "orthobatch/backend/team.hpp"
#include "orthobatch/distributed/request.hpp"

namespace orthobatch::detail {

/// MPI knows no streams, so each call first waits for `exec`. Staged messages go through the host's memory.
template <class Exec>
class Transport {
 public:
  Transport(const Communicator& ranks, mpi::Transfer transfer, std::size_t largest_bytes)
      : ranks_(ranks),
        staged_(transfer == mpi::Transfer::Staged ||
                (transfer == mpi::Transfer::Auto && is_gpu<Exec> && !mpi_takes_device_memory())),
        staging_(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("orthobatch::mpi::staging")),
                 largest_bytes) {}

  template <class Value>
  void send(const Exec& exec, std::span<Value> values, int target) const {
    exchange(exec, values, staged_, true, false, [&](std::span<char> bytes) { ranks_.send(bytes, target); });
  }

  template <class Value>
  void receive(const Exec& exec, std::span<Value> values, int source) const {
    exchange(exec, values, staged_, false, true,
             [&](std::span<char> bytes) { ranks_.receive(bytes, source); });
  }

  template <class Value>
  void broadcast(const Exec& exec, std::span<Value> values, int root) const {
    const bool sends = ranks_.rank() == root;
    exchange(exec, values, staged_, sends, !sends,
             [&](std::span<char> bytes) { ranks_.broadcast(bytes, root); });
  }

  /// The least of each of these positive factors over the ranks, with 0 for a NaN, on which MPI's minimum is
  /// undefined.
  template <class Real>
  void minimise(const Exec& exec, std::span<Real> factors) const {
    exchange(exec, factors, true, true, true, [&](std::span<char> bytes) {
      const std::span<Real> own(reinterpret_cast<Real*>(bytes.data()), factors.size());
      for (Real& factor : own) factor = factor > 0 ? factor : 0;
      ranks_.minimise(own);
    });
  }

 private:
  template <class Value, class Communicate>
  void exchange(const Exec& exec, std::span<Value> values, bool staged, bool reads, bool writes,
                const Communicate& communicate) const {
    const Kokkos::View<char*, typename Exec::memory_space> own(reinterpret_cast<char*>(values.data()),
                                                               values.size_bytes());
    const Kokkos::View<char*, Kokkos::HostSpace> staging(staging_.data(), values.size_bytes());
    if (staged && reads) Kokkos::deep_copy(exec, staging, own);
    exec.fence();
    communicate({staged ? staging.data() : own.data(), values.size_bytes()});
    if (staged && writes) Kokkos::deep_copy(exec, own, staging);
  }

  const Communicator& ranks_;
  bool staged_;
  Kokkos::View<char*, Kokkos::HostSpace> staging_;
};

}  // namespace orthobatch::detail
