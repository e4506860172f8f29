// Included only by the files that instantiate `plan_distributed`.
#pragma once

#include "orthobatch/distributed/factorisation.hpp"
#include "orthobatch/distributed/rank_share.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, class Exec>
class TypedFactorisation : public Factorisation<Exec> {
 public:
  TypedFactorisation(std::string_view routine, const Exec& exec, MPI_Comm communicator,
                     const DistributedRequest& request)
      : routine_(routine),
        ranks_(routine, communicator),
        request_(request),
        place_(check_request(routine, ranks_, request)),
        thin_(std::min(place_.total_rows, request.columns)) {
    // One rank may run out of memory alone.
    ranks_.agree([&] {
      if (request.batch > 0 && thin_ > 0) share_.emplace(routine, exec, ranks_, request, place_);
    });
  }

  [[nodiscard]] std::int64_t total_rows() const override { return place_.total_rows; }

  void run(const Exec& exec, const DistributedArguments& arguments) const override {
    const Region region(routine_);
    check_arguments(routine_, ranks_, request_, thin_, arguments);
    if (share_) {
      share_->run(exec, arguments);
    } else {
      Chores<Scalar, Exec>(exec, request_.batch)
          .run(RemoveScales<Scalar>{.status = arguments.status.reference<Status>()});
    }
    exec.fence();
  }

 private:
  std::string_view routine_;
  Communicator ranks_;
  DistributedRequest request_;
  TreePlace place_;
  std::int64_t thin_;
  std::optional<RankShare<Scalar, Exec>> share_;
};

template <class Exec>
std::unique_ptr<Factorisation<Exec>> plan_distributed(std::string_view routine, const Exec& exec,
                                                      MPI_Comm communicator,
                                                      const DistributedRequest& request) {
  std::unique_ptr<Factorisation<Exec>> planned;
  const auto offer = [&]<class Scalar>(Scalar) {
    if constexpr (is_built<Scalar>) {
      if (request.scalar == kind_of<Scalar>)
        planned = std::make_unique<TypedFactorisation<Scalar, Exec>>(routine, exec, communicator, request);
    }
  };
  offer(float{});
  offer(double{});
  offer(Kokkos::complex<float>{});
  offer(Kokkos::complex<double>{});
  return planned;
}

}  // namespace orthobatch::detail
