// Plans for the QR family. Each is prepared for one batch size and shape, on the device of `exec` or of the
// default instance, and throws std::invalid_argument for a size out of range. Its `run` takes the arguments
// of the one-shot call, and neither allocates nor fences, so it can be captured in a graph.
//
// A plan that has a workspace must outlive its runs, and runs that share it must not overlap in time.
#pragma once

#include "orthobatch/arguments/qr_views.hpp"
#include "orthobatch/batched/qr_launch.hpp"
#include "orthobatch/planned.hpp"

namespace orthobatch {

namespace detail {

/// What the four plans and the one-shot calls share.
template <QrRoutine routine, class Scalar, class Exec>
class PlannedQr : public Planned<Scalar, Exec> {
 public:
  PlannedQr(std::string_view name, const Exec& exec, const QrRequest& request, const QrOptions& options,
            Workspace ownership)
      : Planned<Scalar, Exec>(name),
        request_(request),
        shape_(check_request(name, request, options.interleaved)),
        schedule_(schedule_qr(default_planner(kind_of<Scalar>, device_limits(exec)), shape_,
                              options.max_workspace_bytes)) {
    if (options.varying) this->plan_each(exec, each_shape(shape_), options.max_workspace_bytes);
    this->reserve(exec, schedule_.scratch_bytes, schedule_.workspace_bytes, ownership);
    prepare_qr<Scalar>(exec);
  }

  [[nodiscard]] QrRoute route() const { return schedule_.route; }

  /// Takes every argument of the family, with `none` for those that the routine lacks.
  template <class Input, class... Others>
  void enqueue(const Exec& exec, const Input& input, const Others&... others) const {
    if constexpr (valid_qr_views<routine, Exec, MatricesOf<Input>, Others...>()) {
      static_assert(std::same_as<ScalarOf<MatricesOf<Input>>, Scalar>,
                    "orthobatch: the matrices must hold the plan's Scalar.");
      const QrArguments arguments = describe_qr<routine>(matrices_of(input), others...);
      const Region region(this->name());
      check_arguments(this->name(), request_, arguments, this->describe_workspace());
      if (const Array shapes = describe_shapes<Exec>(input); shapes.given)
        return this->enqueue_each(exec, each_arguments(request_, arguments, shapes),
                                  {.side = request_.side, .op = request_.op});
      launch_qr(exec, schedule_, shape_, canonical_arrays<Scalar>(request_, arguments), this->workspace());
    }
  }

 private:
  QrRequest request_;
  QrShape shape_;
  ChainSchedule schedule_;
};

}  // namespace detail

/// `qr` of `batch` matrices of m x n.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class QrPlan : public detail::PlannedQr<detail::QrRoutine::Factor, Scalar, Exec> {
 public:
  QrPlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n, const QrOptions& options = {},
         Workspace ownership = Workspace::Owned)
      : QrPlan::PlannedQr("QrPlan", exec, {detail::QrRoutine::Factor, batch, m, n}, options, ownership) {}
  QrPlan(std::int64_t batch, std::int64_t m, std::int64_t n, const QrOptions& options = {},
         Workspace ownership = Workspace::Owned)
      : QrPlan(Exec(), batch, m, n, options, ownership) {}

  template <class A, class Tau, class StatusView = None>
  void run(const Exec& exec, const A& a, const Tau& tau, const StatusView& status = {}) const {
    this->enqueue(exec, a, none, tau, none, status);
  }
};

/// `form_q` of the first `columns` columns, from the factors of m x n matrices.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class FormQPlan : public detail::PlannedQr<detail::QrRoutine::Form, Scalar, Exec> {
 public:
  FormQPlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t columns,
            const QrOptions& options = {}, Workspace ownership = Workspace::Owned)
      : FormQPlan::PlannedQr("FormQPlan", exec, {detail::QrRoutine::Form, batch, m, n, columns}, options,
                             ownership) {}
  FormQPlan(std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t columns,
            const QrOptions& options = {}, Workspace ownership = Workspace::Owned)
      : FormQPlan(Exec(), batch, m, n, columns, options, ownership) {}

  template <class Packed, class Tau, class Q>
  void run(const Exec& exec, const Packed& packed, const Tau& tau, const Q& q) const {
    this->enqueue(exec, packed, q, tau, none, none);
  }
};

/// `apply_q` with the factors of m x n matrices. C has `vectors` columns from the left, or rows from the
/// right.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class ApplyQPlan : public detail::PlannedQr<detail::QrRoutine::Apply, Scalar, Exec> {
 public:
  ApplyQPlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n, Side side, Op op,
             std::int64_t vectors, const QrOptions& options = {}, Workspace ownership = Workspace::Owned)
      : ApplyQPlan::PlannedQr("ApplyQPlan", exec, {detail::QrRoutine::Apply, batch, m, n, vectors, side, op},
                              options, ownership) {}
  ApplyQPlan(std::int64_t batch, std::int64_t m, std::int64_t n, Side side, Op op, std::int64_t vectors,
             const QrOptions& options = {}, Workspace ownership = Workspace::Owned)
      : ApplyQPlan(Exec(), batch, m, n, side, op, vectors, options, ownership) {}

  template <class Packed, class Tau, class C>
  void run(const Exec& exec, const Packed& packed, const Tau& tau, const C& c) const {
    this->enqueue(exec, packed, c, tau, none, none);
  }
};

/// `orthonormalize` of `batch` matrices of m x n.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class OrthonormalizePlan : public detail::PlannedQr<detail::QrRoutine::Orthonormalize, Scalar, Exec> {
 public:
  OrthonormalizePlan(const Exec& exec, std::int64_t batch, std::int64_t m, std::int64_t n,
                     const QrOptions& options = {}, Workspace ownership = Workspace::Owned)
      : OrthonormalizePlan::PlannedQr("OrthonormalizePlan", exec,
                                      {detail::QrRoutine::Orthonormalize, batch, m, n}, options, ownership) {}
  OrthonormalizePlan(std::int64_t batch, std::int64_t m, std::int64_t n, const QrOptions& options = {},
                     Workspace ownership = Workspace::Owned)
      : OrthonormalizePlan(Exec(), batch, m, n, options, ownership) {}

  template <class A, class Q, class R = None, class StatusView = None>
  void run(const Exec& exec, const A& a, const Q& q, const R& r = {}, const StatusView& status = {}) const {
    this->enqueue(exec, a, q, none, r, status);
  }
};

}  // namespace orthobatch
