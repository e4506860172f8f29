#pragma once

#include "orthobatch/arguments/svd_views.hpp"
#include "orthobatch/batched/qr_launch.hpp"
#include "orthobatch/batched/svd_launch.hpp"
#include "orthobatch/workspace.hpp"

namespace orthobatch {

namespace detail {

/// What a plan and a one-shot call share, once the Views' types are erased.
template <SupportedScalar Scalar, class Exec>
class PlannedSvd {
 public:
  PlannedSvd(std::string_view routine, const Exec& exec, const SvdRequest& request, Workspace ownership)
      : request_((check_request(routine, request), request)),
        shape_(canonical_shape(request.batch, static_cast<int>(request.rows),
                               static_cast<int>(request.columns), request.left, request.right)),
        schedule_(
            schedule_svd(kind_of<Scalar>, shape_, device_limits(exec), request.options.max_workspace_bytes)),
        workspace_(exec, schedule_.workspace_bytes, ownership) {
    prepare_svd<Scalar>(exec);
    if (schedule_.reduction) prepare_qr<Scalar>(exec);
  }

  void run(std::string_view routine, const Exec& exec, const SvdArguments& arguments) const {
    check_arguments(routine, request_, arguments, workspace_.describe(routine));
    launch_svd(exec, schedule_, shape_, canonical_arrays<Scalar>(arguments), request_.options,
               workspace_.data());
  }

  [[nodiscard]] const SvdSchedule& schedule() const { return schedule_; }
  WorkspaceMemory<Exec>& workspace() { return workspace_; }

 private:
  SvdRequest request_;
  SvdShape shape_;
  SvdSchedule schedule_;
  WorkspaceMemory<Exec> workspace_;
};

}  // namespace detail

/// An SVD of one batch size, shape and job, prepared for many runs.
///
/// A plan that has a workspace must outlive its runs, and runs that share it must not overlap in time.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class SvdPlan {
  static_assert(SupportedScalar<Scalar>,
                "orthobatch::SvdPlan: Scalar must be float, double or a Kokkos::complex of either.");
  static_assert(detail::CompiledSpace<Exec>,
                "orthobatch::SvdPlan: Exec must be the default or the default host execution space.");

 public:
  /// Plans for `batch` matrices of m x n on the device of `exec`. `left` is the job for U, `right` for Vh.
  /// \throws std::invalid_argument for a size or an option out of range.
  SvdPlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n, SvdVectors left,
          SvdVectors right, const SvdOptions& options = {}, Workspace ownership = Workspace::Owned)
      : planned_("SvdPlan", exec, {batch, m, n, left, right, options}, ownership) {}

  /// Plans for the default instance of `Exec`.
  SvdPlan(std::int64_t batch, std::int64_t m, std::int64_t n, SvdVectors left, SvdVectors right,
          const SvdOptions& options = {}, Workspace ownership = Workspace::Owned)
      : SvdPlan(Exec(), batch, m, n, left, right, options, ownership) {}

  [[nodiscard]] SvdRoute route() const {
    return planned_.schedule().reduction ? SvdRoute::QrJacobi : planned_.schedule().route;
  }
  /// The most level-0 scratch that a team takes.
  [[nodiscard]] std::size_t scratch_bytes() const {
    const detail::SvdSchedule& schedule = planned_.schedule();
    return std::max(schedule.scratch_bytes, schedule.reduction ? schedule.reduction->scratch_bytes : 0);
  }
  [[nodiscard]] std::size_t workspace_bytes() const { return planned_.schedule().workspace_bytes; }

  /// Uses `memory`, a contiguous View of `workspace_bytes()` or more, from now on. The caller keeps it alive.
  template <detail::View Memory>
  void borrow_workspace(const Memory& memory) {
    planned_.workspace().borrow("SvdPlan::borrow_workspace", memory);
  }

  /// Enqueues the SVD on `exec`, with the arguments of `svd`. A side whose job is `None` takes `none`.
  /// It neither allocates nor fences, so it can be captured in a graph.
  /// \throws std::invalid_argument if an argument doesn't match the plan; nothing has been written then.
  template <class A, class U, class S, class Vh, class StatusView = None>
  void run(const Exec& exec, const A& a, const U& u, const S& s, const Vh& vh,
           const StatusView& status = {}) const {
    if constexpr (detail::valid_svd_views<Exec, A, U, S, Vh, StatusView>()) {
      static_assert(std::same_as<detail::ScalarOf<A>, Scalar>,
                    "orthobatch::SvdPlan: A must hold the plan's Scalar.");
      planned_.run("SvdPlan::run", exec, detail::describe_svd(a, u, s, vh, status));
    }
  }

 private:
  detail::PlannedSvd<Scalar, Exec> planned_;
};

}  // namespace orthobatch
