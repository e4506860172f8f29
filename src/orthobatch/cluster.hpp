// The QR of one tall matrix across the shared memory of a thread block cluster, for users' own kernels.
// It exists where ORTHOBATCH_HAS_CLUSTER is defined.
//
// Every thread of the cluster calls each device function. A block has any shape, with a multiple of 32
// threads, and `tile`, `tau` and `workspace` lie at the same places of each block's shared memory.
#pragma once

#include "orthobatch/backend/cluster.hpp"

#ifdef ORTHOBATCH_HAS_CLUSTER

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include "orthobatch/arguments/checks.hpp"
#include "orthobatch/arguments/cluster_checks.hpp"
#include "orthobatch/core/limits.hpp"
#include "orthobatch/householder/cluster_tree.hpp"

namespace orthobatch::cluster {

/// An m x n matrix over the blocks of a cluster. Block b holds rows b x `tile_rows()` and on, as a
/// column-major tile whose leading dimension is `tile_rows()`. Built on the host and passed to kernels by
/// value.
template <SupportedScalar Scalar>
class QrConfiguration {
 public:
  /// \throws std::invalid_argument unless m and n are positive, `blocks` is 1, 2, 4 or 8, and m >= n x
  /// blocks.
  ///         One block takes any m.
  QrConfiguration(std::int64_t m, std::int64_t n, int blocks)
      : layout_((detail::check_cluster(m, n, blocks, detail::most_cluster_blocks),
                 detail::ClusterLayout{static_cast<int>(m), static_cast<int>(n), blocks})) {}

  [[nodiscard]] KOKKOS_FUNCTION int rows() const { return layout_.rows; }
  [[nodiscard]] KOKKOS_FUNCTION int columns() const { return layout_.columns; }
  [[nodiscard]] KOKKOS_FUNCTION int blocks() const { return layout_.teams; }
  /// ceil(m / blocks). The last tiles may be short or empty.
  [[nodiscard]] KOKKOS_FUNCTION int tile_rows() const { return layout_.tile_rows(); }

  /// The scalars that each block needs of the three arrays.
  [[nodiscard]] KOKKOS_FUNCTION int tile_size() const { return tile_rows() * columns(); }
  [[nodiscard]] KOKKOS_FUNCTION int tau_size() const { return detail::at_most(rows(), columns()); }
  [[nodiscard]] KOKKOS_FUNCTION int workspace_size() const { return layout_.end(); }
  [[nodiscard]] KOKKOS_FUNCTION std::size_t shared_memory_bytes() const {
    return sizeof(Scalar) * (tile_size() + tau_size() + workspace_size());
  }

  [[nodiscard]] KOKKOS_FUNCTION const detail::ClusterLayout& layout() const { return layout_; }

 private:
  detail::ClusterLayout layout_;
};

/// The calling block's number within its cluster.
KOKKOS_INLINE_FUNCTION int block_rank() { return detail::ClusterExchange::rank(); }

}  // namespace orthobatch::cluster

namespace orthobatch::detail {

KOKKOS_INLINE_FUNCTION bool launched_for(const ClusterLayout& layout) {
  return ClusterExchange::teams() == layout.teams && BlockTeam::threads() % BlockTeam::lanes() == 0;
}

/// Calls `move(entry of a, its index in the tile)`, in the order of a's smaller stride, between two barriers.
template <class A, class Move>
KOKKOS_INLINE_FUNCTION Status move_tile(const ClusterLayout& layout, const A& a, const Move& move) {
  static_assert(A::rank == 2, "orthobatch::cluster: A must be a View of rank 2.");
  if (!launched_for(layout) || a.extent_int(0) != layout.rows || a.extent_int(1) != layout.columns)
    return Status::InvalidShape;
  const BlockTeam team;
  const int rows = layout.rows_in(ClusterExchange::rank());
  const int first = ClusterExchange::rank() * layout.tile_rows();
  const bool by_rows = a.stride(0) <= a.stride(1);
  team.barrier();
  for (int index = thread_index(team); index < rows * layout.columns; index += thread_count(team)) {
    const int row = by_rows ? index % rows : index / layout.columns;
    const int column = by_rows ? index / rows : index % layout.columns;
    move(a(first + row, column), column * layout.tile_rows() + row);
  }
  team.barrier();
  return Status::Ok;
}

}  // namespace orthobatch::detail

namespace orthobatch::cluster {

/// Copies this block's rows of `a`, a rank-2 View of any layout, to its tile.
/// Returns `InvalidShape`, having touched nothing, if `a` or the launch doesn't match the configuration.
template <SupportedScalar Scalar, class A>
KOKKOS_INLINE_FUNCTION Status load(const QrConfiguration<Scalar>& configuration, const A& a, Scalar* tile) {
  return detail::move_tile(configuration.layout(), a,
                           [&](const Scalar& entry, int index) { tile[index] = entry; });
}

/// The reverse of `load`.
template <SupportedScalar Scalar, class A>
KOKKOS_INLINE_FUNCTION Status store(const QrConfiguration<Scalar>& configuration, const Scalar* tile,
                                    const A& a) {
  return detail::move_tile(configuration.layout(), a, [&](Scalar& entry, int index) { entry = tile[index]; });
}

/// Replaces the tiles by the packed factors that `orthobatch::qr` gives, and leaves tau in block 0.
/// Every thread gets the status. It begins and ends with a barrier of the cluster.
template <SupportedScalar Scalar>
KOKKOS_INLINE_FUNCTION Status qr(const QrConfiguration<Scalar>& configuration, Scalar* tile, Scalar* tau,
                                 Scalar* workspace) {
  if (!detail::launched_for(configuration.layout())) return Status::InvalidShape;
  const detail::BlockTeam team;
  const detail::ClusterExchange exchange;
  return detail::ClusterTree<Scalar, detail::BlockTeam, detail::ClusterExchange>{
      team, exchange, configuration.layout(), tile, tau, workspace}
      .run();
}

/// Enqueues `kernel(index of the cluster, shared)` for every thread of `clusters` clusters. `shared` is the
/// block's `shared_memory_bytes()`, followed by `extra_bytes` for the kernel's own use.
/// \throws std::invalid_argument if that is more than the device has.
template <SupportedScalar Scalar, class Kernel>
void launch(const std::string& label, const Kokkos::Cuda& exec, const QrConfiguration<Scalar>& configuration,
            std::int64_t clusters, const Kernel& kernel, std::size_t extra_bytes = 0) {
  detail::require_count("cluster::launch", "clusters", clusters, max_batch / configuration.blocks());
  detail::check_cluster_memory(configuration.tile_rows(), configuration.columns(),
                               configuration.shared_memory_bytes(), extra_bytes,
                               detail::raise_cluster_shared_limit<Scalar, Kernel>(exec));
  if (clusters == 0) return;
  const Kokkos::Profiling::ScopedRegion region(label);
  detail::launch_clusters<Scalar>(exec, static_cast<int>(clusters), configuration.blocks(),
                                  configuration.shared_memory_bytes() + extra_bytes, kernel);
}

}  // namespace orthobatch::cluster

#endif
