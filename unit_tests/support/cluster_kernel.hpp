#pragma once

#include "orthobatch/orthobatch.hpp"

#ifdef ORTHOBATCH_HAS_CLUSTER

namespace orthobatch::testing {

/// `qr` of a batch, with a cluster to each matrix.
template <class Scalar>
struct ClusterKernel {
  cluster::QrConfiguration<Scalar> configuration;
  Kokkos::View<Scalar***, Kokkos::LayoutStride> a;
  Kokkos::View<Scalar**, Kokkos::LayoutStride> taus;
  Kokkos::View<Status*> status;

  __device__ void operator()(int index, Scalar* tile) const {
    const auto matrix = Kokkos::subview(a, index, Kokkos::ALL, Kokkos::ALL);
    Scalar* tau = tile + configuration.tile_size();
    status(index) = [&] {
      if (cluster::load(configuration, matrix, tile) != Status::Ok) return Status::InvalidShape;
      const Status result = cluster::qr(configuration, tile, tau, tau + configuration.tau_size());
      cluster::store(configuration, tile, matrix);
      for (int i = threadIdx.x; cluster::block_rank() == 0 && i < configuration.tau_size(); i += blockDim.x)
        taus(index, i) = tau[i];
      return result;
    }();
  }
};

}  // namespace orthobatch::testing

#endif
