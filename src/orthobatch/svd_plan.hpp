#pragma once

#include "orthobatch/arguments/svd_views.hpp"
#include "orthobatch/batched/svd_launch.hpp"
#include "orthobatch/core/panel_tuning.hpp"
#include "orthobatch/planned.hpp"

namespace orthobatch {

namespace detail {

/// What a plan and a one-shot call share, once the Views' types are erased.
template <class Scalar, class Exec>
class PlannedSvd : public Planned<Scalar, Exec> {
 public:
  PlannedSvd(std::string_view name, const Exec& exec, const SvdRequest& request, Workspace ownership)
      : Planned<Scalar, Exec>(name),
        request_((check_request(name, request, kind_of<Scalar>), request)),
        shape_(canonical_shape(request.batch, static_cast<int>(request.rows),
                               static_cast<int>(request.columns), request.left, request.right,
                               request.options.interleaved)),
        schedule_(schedule_svd(kind_of<Scalar>, shape_, device_limits(exec),
                               request.options.max_workspace_bytes, request.options.method)) {
    if (request.options.varying || request.options.proper) {
      this->plan_each(exec,
                      {.routine = EachRoutine::Svd,
                       .batch = shape_.batch,
                       .rows = static_cast<int>(request.rows),
                       .columns = static_cast<int>(request.columns),
                       .binned = !request.options.proper,
                       .with_vectors = request.left != SvdVectors::None || request.right != SvdVectors::None,
                       .method = request.options.method},
                      request.options.max_workspace_bytes);
    }
    this->reserve(exec,
                  std::max(schedule_.scratch_bytes, schedule_.chain ? schedule_.chain->scratch_bytes : 0),
                  schedule_.workspace_bytes, ownership);
    prepare_svd<Scalar>(exec, schedule_);
  }

  [[nodiscard]] SvdRoute route() const { return schedule_.whole_route(); }

  void enqueue(const Exec& exec, const SvdArguments& arguments, const Array& shapes) const {
    const Region region(this->name());
    check_arguments(this->name(), request_, arguments, this->describe_workspace());
    const auto& [a, u, s, vh, status] = arguments;
    const SvdOptions& options = request_.options;
    // A tiny proper SVD is one kernel, in registers.
    const bool alone =
        shapes.given || (options.proper && shape_.rows <= most_small_order && !schedule_.chain);
    if (!alone)
      launch_svd(exec, schedule_, shape_, canonical_arrays<Scalar>(arguments), options, this->workspace());
    if (alone || options.proper) {
      this->enqueue_each(exec,
                         {.a = a,
                          .shapes = shapes,
                          .first = u,
                          .second = vh,
                          .status = alone ? status : Array{},
                          .values = s},
                         {.svd = options, .only_proper = !alone});
    }
  }

 private:
  SvdRequest request_;
  SvdShape shape_;
  SvdSchedule schedule_;
};

}  // namespace detail

/// An SVD of one batch size, shape and job, prepared for many runs.
///
/// A plan that has a workspace must outlive its runs, and runs that share it must not overlap in time.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class SvdPlan : public detail::PlannedSvd<Scalar, Exec> {
 public:
  /// Plans for `batch` matrices of m x n on the device of `exec`. `left` is the job for U, `right` for Vh.
  /// \throws std::invalid_argument for a size or an option out of range.
  SvdPlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n, SvdVectors left,
          SvdVectors right, const SvdOptions& options = {}, Workspace ownership = Workspace::Owned)
      : SvdPlan::PlannedSvd("SvdPlan", exec, {batch, m, n, left, right, options}, ownership) {}

  /// Plans for the default instance of `Exec`.
  SvdPlan(std::int64_t batch, std::int64_t m, std::int64_t n, SvdVectors left, SvdVectors right,
          const SvdOptions& options = {}, Workspace ownership = Workspace::Owned)
      : SvdPlan(Exec(), batch, m, n, left, right, options, ownership) {}

  /// Enqueues the SVD on `exec`, with the arguments of `svd`. A side whose job is `None` takes `none`.
  /// It neither allocates nor fences, so it can be captured in a graph.
  /// \throws std::invalid_argument if an argument doesn't match the plan; nothing has been written then.
  template <class A, class U, class S, class Vh, class StatusView = None>
  void run(const Exec& exec, const A& a, const U& u, const S& s, const Vh& vh,
           const StatusView& status = {}) const {
    if constexpr (detail::valid_svd_views<Exec, detail::MatricesOf<A>, U, S, Vh, StatusView>()) {
      static_assert(std::same_as<detail::ScalarOf<detail::MatricesOf<A>>, Scalar>,
                    "orthobatch::SvdPlan: A must hold the plan's Scalar.");
      this->enqueue(exec, detail::describe_svd(detail::matrices_of(a), u, s, vh, status),
                    detail::describe_shapes<Exec>(a));
    }
  }
};

}  // namespace orthobatch
