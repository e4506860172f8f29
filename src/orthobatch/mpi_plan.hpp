// Plans for the routines of mpi.hpp. Building, running and destroying one are collective. Its `run` takes the
// arguments of the one-shot call and allocates no View. Copies share their memory and their communicator.
#pragma once

#include "orthobatch/arguments/qr_views.hpp"
#include "orthobatch/arguments/svd_views.hpp"
#include "orthobatch/distributed/factorisation.hpp"
#include "orthobatch/planned.hpp"

namespace orthobatch {

namespace detail {

/// What the two plans and the one-shot calls share.
template <class Scalar, class Exec>
class PlannedDistributed : Compiled<Scalar, Exec> {
 public:
  PlannedDistributed(std::string_view name, const Exec& exec, MPI_Comm communicator,
                     const DistributedRequest& request)
      : factorisation_(plan_distributed(name, exec, communicator, request)) {}

  /// The rows of all ranks together.
  [[nodiscard]] std::int64_t total_rows() const { return factorisation_->total_rows(); }

  template <class A, class Left, class S, class Right, class StatusView>
  void factor(const Exec& exec, std::string_view left_name, std::string_view right_name, const A& a,
              const Left& left, const S& s, const Right& right, const StatusView& status) const {
    static_assert(std::same_as<ScalarOf<A>, Scalar>, "orthobatch: A must hold the plan's Scalar.");
    DistributedArguments arguments = describe_svd(a, left, s, right, status);
    arguments.u.name = left_name;
    arguments.vh.name = right_name;
    factorisation_->run(exec, arguments);
  }

 private:
  std::shared_ptr<const Factorisation<Exec>> factorisation_;
};

}  // namespace detail

namespace mpi {

/// `mpi::orthonormalize` of `batch` matrices with n columns, of which this rank has `local_rows`.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class OrthonormalizePlan : public detail::PlannedDistributed<Scalar, Exec> {
 public:
  OrthonormalizePlan(const Exec& exec, MPI_Comm communicator, std::int64_t batch, std::int64_t local_rows,
                     std::int64_t n, const Options& options = {})
      : OrthonormalizePlan::PlannedDistributed("mpi::OrthonormalizePlan", exec, communicator,
                                               {false, detail::kind_of<Scalar>, batch, local_rows, n,
                                                SvdVectors::Thin, SvdVectors::Thin, options}) {}

  template <class A, class Q, class R = None, class StatusView = None>
  void run(const Exec& exec, const A& a, const Q& q, const R& r = {}, const StatusView& status = {}) const {
    if constexpr (detail::valid_qr_views<detail::QrRoutine::Orthonormalize, Exec, A, Q, None, R,
                                         StatusView>())
      this->factor(exec, "Q", "R", a, q, none, r, status);
  }
};

/// `mpi::svd` likewise. `left` is the job for U and `right` for Vh: `Thin` or `None`.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class SvdPlan : public detail::PlannedDistributed<Scalar, Exec> {
 public:
  SvdPlan(const Exec& exec, MPI_Comm communicator, std::int64_t batch, std::int64_t local_rows,
          std::int64_t n, SvdVectors left, SvdVectors right, const Options& options = {})
      : SvdPlan::PlannedDistributed(
            "mpi::SvdPlan", exec, communicator,
            {true, detail::kind_of<Scalar>, batch, local_rows, n, left, right, options}) {}

  template <class A, class U, class S, class Vh, class StatusView = None>
  void run(const Exec& exec, const A& a, const U& u, const S& s, const Vh& vh,
           const StatusView& status = {}) const {
    if constexpr (detail::valid_svd_views<Exec, A, U, S, Vh, StatusView>())
      this->factor(exec, "U", "Vh", a, u, s, vh, status);
  }
};

}  // namespace mpi
}  // namespace orthobatch
