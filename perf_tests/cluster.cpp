// Our QR across a thread block cluster, as a user's kernel would call it, beside the plan's own routes.
#include "peers/peers.hpp"
#include "support/cluster_kernel.hpp"

#ifdef ORTHOBATCH_HAS_CLUSTER

namespace orthobatch::perf {
namespace {

template <class Scalar>
class ClusterQr : public QrSolver<Scalar> {
 public:
  static bool takes(const Case& timed) { return timed.job == Job::Qr && timed.rows >= 4 * timed.columns; }

  ClusterQr(const Case& timed, const Matrices& input, int blocks)
      : QrSolver<Scalar>(timed, input, timed.layout), blocks_(blocks) {}

  bool run() override {
    try {
      const cluster::QrConfiguration<Scalar> configuration(this->m, this->n, blocks_);
      cluster::launch("cluster QR", Exec(), configuration, this->count,
                      testing::ClusterKernel<Scalar>{configuration, this->arrays.input.matrices(),
                                                     this->arrays.tau.vectors(), this->arrays.status});
      return true;
    } catch (const std::invalid_argument&) {
      return false;
    }
  }

 private:
  int blocks_;
};

}  // namespace

void add_cluster(std::vector<Library>& libraries) {
  for (const int blocks : {1, 2, 4, 8})
    libraries.push_back(library<ClusterQr>("cluster_of_" + std::to_string(blocks), blocks));
}

}  // namespace orthobatch::perf

#endif
