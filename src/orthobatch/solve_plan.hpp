// Plans for the routines of solve.hpp, under the terms of qr_plan.hpp. Each takes `varying` batches too.
#pragma once

#include "orthobatch/arguments/solve_views.hpp"
#include "orthobatch/planned.hpp"

namespace orthobatch {

namespace detail {

/// What the four plans and the one-shot calls share.
template <Solver solver, class Scalar, class Exec>
class PlannedSolve : public Planned<Scalar, Exec> {
 public:
  PlannedSolve(std::string_view name, const Exec& exec, const SolveRequest& request, Workspace ownership)
      : Planned<Scalar, Exec>(name), request_(request) {
    this->plan_each(exec, check_request(name, request, kind_of<Scalar>), request.max_workspace_bytes);
    this->reserve(exec, 0, 0, ownership);
  }

  [[nodiscard]] SolveRoute route() const { return this->each_route(); }

  /// Takes the arguments in the roles of `EachRoutine`, then perm, rank and status.
  template <class A, class... Others>
  void enqueue(const Exec& exec, const A& a, const Others&... others) const {
    if constexpr (valid_solve_views<solver, Exec, MatricesOf<A>, Others...>()) {
      static_assert(std::same_as<ScalarOf<MatricesOf<A>>, Scalar>,
                    "orthobatch: A must hold the plan's Scalar.");
      const EachArguments arguments =
          describe_solve<solver>(matrices_of(a), describe_shapes<Exec>(a), others...);
      const Region region(this->name());
      check_arguments(this->name(), request_, arguments, this->describe_workspace());
      this->enqueue_each(exec, arguments, request_.options);
    }
  }

 private:
  SolveRequest request_;
};

inline SolveRequest pivoted_request(std::int64_t batch, std::int64_t m, std::int64_t n, double rcond) {
  return {EachRoutine::QrPivoted, batch, m, n, {.lstsq = {rcond}}, default_max_workspace_bytes};
}

inline SolveRequest lstsq_request(std::int64_t batch, std::int64_t m, std::int64_t n,
                                  std::optional<std::int64_t> vectors, const LstsqOptions& options) {
  return {EachRoutine::Lstsq, batch, m, n, {.lstsq = options}, options.max_workspace_bytes, vectors};
}

inline SolveRequest polar_request(std::int64_t batch, std::int64_t m, std::int64_t n,
                                  const PolarOptions& options) {
  return {EachRoutine::Polar, batch, m, n, {.svd = {.proper = options.proper}}, options.max_workspace_bytes};
}

}  // namespace detail

/// `qr_pivoted` of `batch` matrices of m x n.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class QrPivotedPlan : public detail::PlannedSolve<detail::Solver::QrPivoted, Scalar, Exec> {
 public:
  QrPivotedPlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n, double rcond = -1,
                Workspace ownership = Workspace::Owned)
      : QrPivotedPlan::PlannedSolve("QrPivotedPlan", exec, detail::pivoted_request(batch, m, n, rcond),
                                    ownership) {}
  QrPivotedPlan(std::int64_t batch, std::int64_t m, std::int64_t n, double rcond = -1,
                Workspace ownership = Workspace::Owned)
      : QrPivotedPlan(Exec(), batch, m, n, rcond, ownership) {}

  template <class A, class Tau, class Perm, class Rank = None, class StatusView = None>
  void run(const Exec& exec, const A& a, const Tau& tau, const Perm& perm, const Rank& rank = {},
           const StatusView& status = {}) const {
    this->enqueue(exec, a, none, tau, perm, rank, status);
  }
};

/// `lstsq` of `batch` matrices of m x n, each with that many right-hand sides.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class LstsqPlan : public detail::PlannedSolve<detail::Solver::Lstsq, Scalar, Exec> {
 public:
  LstsqPlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n,
            std::int64_t right_hand_sides, const LstsqOptions& options = {},
            Workspace ownership = Workspace::Owned)
      : LstsqPlan::PlannedSolve("LstsqPlan", exec,
                                detail::lstsq_request(batch, m, n, right_hand_sides, options), ownership) {}
  LstsqPlan(std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t right_hand_sides,
            const LstsqOptions& options = {}, Workspace ownership = Workspace::Owned)
      : LstsqPlan(Exec(), batch, m, n, right_hand_sides, options, ownership) {}

  template <class A, class B, class X, class Rank = None, class StatusView = None>
  void run(const Exec& exec, const A& a, const B& b, const X& x, const Rank& rank = {},
           const StatusView& status = {}) const {
    this->enqueue(exec, a, x, b, none, rank, status);
  }
};

/// `pinv` of `batch` matrices of m x n.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class PinvPlan : public detail::PlannedSolve<detail::Solver::Pinv, Scalar, Exec> {
 public:
  PinvPlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n, double rcond = -1,
           Workspace ownership = Workspace::Owned)
      : PinvPlan::PlannedSolve("PinvPlan", exec, detail::lstsq_request(batch, m, n, {}, {rcond}), ownership) {
  }
  PinvPlan(std::int64_t batch, std::int64_t m, std::int64_t n, double rcond = -1,
           Workspace ownership = Workspace::Owned)
      : PinvPlan(Exec(), batch, m, n, rcond, ownership) {}

  template <class A, class P, class Rank = None, class StatusView = None>
  void run(const Exec& exec, const A& a, const P& p, const Rank& rank = {},
           const StatusView& status = {}) const {
    this->enqueue(exec, a, p, none, none, rank, status);
  }
};

/// `polar` of `batch` matrices of m x n.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class PolarPlan : public detail::PlannedSolve<detail::Solver::Polar, Scalar, Exec> {
 public:
  PolarPlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n,
            const PolarOptions& options = {}, Workspace ownership = Workspace::Owned)
      : PolarPlan::PlannedSolve("PolarPlan", exec, detail::polar_request(batch, m, n, options), ownership) {}
  PolarPlan(std::int64_t batch, std::int64_t m, std::int64_t n, const PolarOptions& options = {},
            Workspace ownership = Workspace::Owned)
      : PolarPlan(Exec(), batch, m, n, options, ownership) {}

  template <class A, class W, class H, class StatusView = None>
  void run(const Exec& exec, const A& a, const W& w, const H& h, const StatusView& status = {}) const {
    this->enqueue(exec, a, w, h, none, none, status);
  }
};

}  // namespace orthobatch
