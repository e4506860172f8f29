#pragma once

#include <algorithm>
#include <optional>

#include "orthobatch/distributed/buffer.hpp"
#include "orthobatch/distributed/chores.hpp"
#include "orthobatch/distributed/request.hpp"
#include "orthobatch/householder/column_scales.hpp"
#include "orthobatch/qr_plan.hpp"
#include "orthobatch/svd_plan.hpp"

namespace orthobatch::detail {

/// What the root computes and all ranks get.
template <SupportedScalar Scalar, class Exec>
struct SharedResults {
  Buffer<Scalar, Exec> right;  ///< R or Vh.
  Buffer<RealOf<Scalar>, Exec> values;
  Buffer<Status, Exec> status;
};

/// The root's last stack, which has the R, the values and the right vectors of the whole matrix.
template <SupportedScalar Scalar, class Exec>
class Top {
  using Real = RealOf<Scalar>;

 public:
  Top(std::string_view routine, const Exec& exec, const DistributedRequest& request,
      const Operand<Scalar>& stack)
      : stack_(stack) {
    if (request.is_svd) {
      svd_.emplace(routine, exec,
                   SvdRequest{request.batch, stack.rows, stack.columns, request.left, request.right,
                              request.options.svd},
                   Workspace::Borrowed);
    } else {
      qr_.emplace(exec, request.batch, stack.rows, stack.columns, QrOptions{.interleaved = false},
                  Workspace::Borrowed);
    }
  }

  template <class Use>
  void for_plans(const Use& use) {
    if (svd_) use(*svd_);
    if (qr_) use(*qr_);
  }

  /// The stack is scaled by `factors`, and the results are not.
  void factor(const Chores<Scalar, Exec>& chores, const DistributedArguments& wanted,
              BatchReference<const Real> factors, const Operand<Scalar>& left,
              const SharedResults<Scalar, Exec>& results) const {
    const auto stack = view_of<Exec>(stack_, chores.batch);
    const auto vectors = view_of<Exec>(left, chores.batch);
    const auto right = view_of<Exec>(results.right.operand(), chores.batch);
    const BatchReference<Status> status = results.status.operand().data;
    const int steps = std::min(stack_.rows, stack_.columns);
    if (svd_) {
      SvdArguments arguments =
          describe_svd(stack, vectors, results.values.vectors(), right, results.status.entries());
      if (!wanted.u.given) arguments.u = {};
      if (!wanted.vh.given) arguments.vh = {};
      if (!wanted.status.given) arguments.status = {};  // A failure then shows as NaN.
      svd_->enqueue(chores.exec, arguments, {});
      chores.run(RemoveScales<Real>{results.values.operand(), factors, steps, false, status, false});
    } else {
      wanted.u.given ? qr_->run(chores.exec, stack, vectors, right)
                     : qr_->run(chores.exec, stack, none, right);
      chores.run(RemoveScales<Scalar>{results.right.operand(), factors, steps, true, status});
    }
  }

 private:
  Operand<Scalar> stack_;
  std::optional<PlannedSvd<Scalar, Exec>> svd_;
  std::optional<OrthonormalizePlan<Scalar, Exec>> qr_;
};

}  // namespace orthobatch::detail
