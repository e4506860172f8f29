// Plans for the routines of bidiagonal.hpp, under the terms of qr_plan.hpp. All of them have a workspace.
#pragma once

#include "orthobatch/arguments/bidiagonal_views.hpp"
#include "orthobatch/batched/bidiagonal_launch.hpp"
#include "orthobatch/planned.hpp"

namespace orthobatch {

namespace detail {

/// What the four plans and the one-shot calls share.
template <class Scalar, class Exec>
class PlannedBidiagonal : public Planned<Scalar, Exec> {
 public:
  PlannedBidiagonal(std::string_view name, const Exec& exec, const BidiagonalRequest& request,
                    const BidiagonalOptions& options, Workspace ownership)
      : Planned<Scalar, Exec>(name), request_(request), shape_(check_request(name, request)) {
    const PassPlanner planner = default_planner(kind_of<Scalar>, device_limits(exec));
    schedule_ = schedule_bidiagonal(planner, default_bidiagonal_tuning(kind_of<Scalar>, planner.limits),
                                    shape_, options.max_workspace_bytes);
    this->reserve(exec, schedule_.scratch_bytes, schedule_.workspace_bytes, ownership);
    prepare_bidiagonal<Scalar>(exec);
  }

  void enqueue(const Exec& exec, const BidiagonalArguments& arguments) const {
    const Region region(this->name());
    check_arguments(this->name(), request_, arguments, this->describe_workspace());
    launch_bidiagonal(exec, schedule_, shape_, canonical_arrays<Scalar>(request_, arguments),
                      this->workspace());
  }

 protected:
  template <class D, class... Others>
  void solve(const Exec& exec, const D& d, const Others&... others) const {
    if constexpr (valid_diagonal_views<Exec, D, Others...>()) {
      static_assert(std::same_as<ScalarOf<D>, Scalar>, "orthobatch: d must hold the plan's Real.");
      enqueue(exec, describe_diagonals(request_.routine, d, others...));
    }
  }

 private:
  BidiagonalRequest request_;
  BidiagonalShape shape_;
  BidiagonalSchedule schedule_;
};

template <BidiagonalRoutine routine, class Real, class Exec>
class BidiagonalSvdPlan : public PlannedBidiagonal<Real, Exec> {
 public:
  BidiagonalSvdPlan(const Exec& exec, std::int64_t batch, std::int64_t n, SvdVectors left, SvdVectors right,
                    const BidiagonalOptions& options = {}, Workspace ownership = Workspace::Owned)
      : BidiagonalSvdPlan::PlannedBidiagonal(
            routine == BidiagonalRoutine::Bdsdc ? "BdsdcPlan" : "BdsqrPlan", exec,
            {routine, batch, n, n, left != SvdVectors::None, right != SvdVectors::None}, options, ownership) {
  }
  BidiagonalSvdPlan(std::int64_t batch, std::int64_t n, SvdVectors left, SvdVectors right,
                    const BidiagonalOptions& options = {}, Workspace ownership = Workspace::Owned)
      : BidiagonalSvdPlan(Exec(), batch, n, left, right, options, ownership) {}

  template <class D, class E, class U, class S, class Vh, class StatusView = None>
  void run(const Exec& exec, const D& d, const E& e, const U& u, const S& s, const Vh& vh,
           const StatusView& status = {}) const {
    this->solve(exec, d, e, u, s, vh, status);
  }
};

}  // namespace detail

/// `gebrd` of `batch` matrices of m x n.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class GebrdPlan : public detail::PlannedBidiagonal<Scalar, Exec> {
 public:
  GebrdPlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n,
            const BidiagonalOptions& options = {}, Workspace ownership = Workspace::Owned)
      : GebrdPlan::PlannedBidiagonal("GebrdPlan", exec, {detail::BidiagonalRoutine::Gebrd, batch, m, n},
                                     options, ownership) {}
  GebrdPlan(std::int64_t batch, std::int64_t m, std::int64_t n, const BidiagonalOptions& options = {},
            Workspace ownership = Workspace::Owned)
      : GebrdPlan(Exec(), batch, m, n, options, ownership) {}

  template <class A, class D, class E, class TauQ, class TauP, class StatusView = None>
  void run(const Exec& exec, const A& a, const D& d, const E& e, const TauQ& tauq, const TauP& taup,
           const StatusView& status = {}) const {
    if constexpr (detail::valid_gebrd_views<Exec, A, D, E, TauQ, TauP, StatusView>()) {
      static_assert(std::same_as<detail::ScalarOf<A>, Scalar>,
                    "orthobatch::GebrdPlan: A must hold the plan's Scalar.");
      this->enqueue(exec, detail::describe_gebrd(a, d, e, tauq, taup, status));
    }
  }
};

/// `stedc` of `batch` matrices of order n. `Thin` and `All` both ask for the eigenvectors.
template <class Real, class Exec = Kokkos::DefaultExecutionSpace>
class StedcPlan : public detail::PlannedBidiagonal<Real, Exec> {
 public:
  StedcPlan(const Exec& exec, std::int64_t batch, std::int64_t n, SvdVectors vectors,
            const BidiagonalOptions& options = {}, Workspace ownership = Workspace::Owned)
      : StedcPlan::PlannedBidiagonal(
            "StedcPlan", exec,
            {detail::BidiagonalRoutine::Stedc, batch, n, n, false, vectors != SvdVectors::None}, options,
            ownership) {}
  StedcPlan(std::int64_t batch, std::int64_t n, SvdVectors vectors, const BidiagonalOptions& options = {},
            Workspace ownership = Workspace::Owned)
      : StedcPlan(Exec(), batch, n, vectors, options, ownership) {}

  template <class D, class E, class W, class Z = None, class StatusView = None>
  void run(const Exec& exec, const D& d, const E& e, const W& w, const Z& z = {},
           const StatusView& status = {}) const {
    this->solve(exec, d, e, none, w, z, status);
  }
};

/// `bdsdc` and `bdsqr` of `batch` matrices of order n, with a job for U and one for Vh.
template <class Real, class Exec = Kokkos::DefaultExecutionSpace>
using BdsdcPlan = detail::BidiagonalSvdPlan<detail::BidiagonalRoutine::Bdsdc, Real, Exec>;

template <class Real, class Exec = Kokkos::DefaultExecutionSpace>
using BdsqrPlan = detail::BidiagonalSvdPlan<detail::BidiagonalRoutine::Bdsqr, Real, Exec>;

}  // namespace orthobatch
