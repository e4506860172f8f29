// The arguments of one call of the QR family, in Views.
#pragma once

#include <optional>

#include "support/batch.hpp"
#include "support/qr_contract.hpp"

namespace orthobatch::testing {

using detail::QrRoutine;

struct QrCall {
  Precision precision;
  QrRoutine routine = QrRoutine::Factor;
  int count = 0;  ///< The columns of Q to form, or the vectors in C.
  Side side = Side::Left;
  Op op = Op::None;
  std::array<Layout, 3> layouts = {};  ///< Of the matrices, of Q or C, and of tau and R.
  bool in_place = false;               ///< Whether Q is written over the matrices.
  /// Plans with these in place of the device's own.
  std::optional<detail::QrTuning> tuning = {};
  std::size_t max_workspace_bytes = default_max_workspace_bytes;
};

template <class Scalar, class Memory>
struct QrBatch {
  QrBatch(const QrCall& call, std::size_t count, int rows, int columns)
      : call(call),
        input(count, rows, columns, call.layouts[0]),
        output(call.routine == QrRoutine::Factor || call.in_place ? input
               : call.side == Side::Right
                   ? Batch<Scalar, Memory>(count, call.count, rows, call.layouts[1])
                   : Batch<Scalar, Memory>(count, rows, has_r() ? std::min(rows, columns) : call.count,
                                           call.layouts[1])),
        tau(count, has_r() ? 0 : std::min(rows, columns), 1, call.layouts[2]),
        r(count, has_r() ? std::min(rows, columns) : 0, columns, call.layouts[2]),
        status("status", count) {
    if (has_r() || call.routine == QrRoutine::Factor) Kokkos::deep_copy(status, Status::InvalidShape);
  }

  [[nodiscard]] bool has_r() const { return call.routine == QrRoutine::Orthonormalize; }

  /// Through the one-shot call.
  template <class Exec>
  void run(const Exec& exec) const {
    if (call.routine == QrRoutine::Factor) qr(exec, input.matrices(), tau.vectors(), status);
    if (call.routine == QrRoutine::Form) form_q(exec, input.matrices(), tau.vectors(), output.matrices());
    if (call.routine == QrRoutine::Apply)
      apply_q(exec, call.side, call.op, input.matrices(), tau.vectors(), output.matrices());
    if (has_r()) orthonormalize(exec, input.matrices(), output.matrices(), r.matrices(), status);
  }

  /// What a plan would hand to the compiled library.
  struct Prepared {
    detail::ChainSchedule schedule;
    detail::QrShape shape;
    detail::QrArrays<Scalar> arrays;
    Batch<std::byte, Memory> workspace;
  };

  [[nodiscard]] Prepared prepare(const detail::DeviceLimits& limits) const {
    detail::QrArguments arguments = detail::describe_qr<QrRoutine::Apply>(
        input.matrices(), output.matrices(), tau.vectors(), r.matrices(), status);
    const detail::QrRequest request = detail::infer_request(call.routine, arguments, call.side, call.op);
    const detail::QrShape shape = detail::check_request("test", request);
    if (call.routine == QrRoutine::Form || call.routine == QrRoutine::Apply) arguments.status = {};
    detail::PassPlanner planner = detail::default_planner(detail::kind_of<Scalar>, limits);
    planner.tuning = call.tuning.value_or(planner.tuning);
    const detail::ChainSchedule schedule = detail::schedule_qr(planner, shape, call.max_workspace_bytes);
    return {schedule,
            shape,
            detail::canonical_arrays<Scalar>(request, arguments),
            {schedule.workspace_bytes, 1, 1, Layout::ColumnMajor}};
  }

  [[nodiscard]] std::vector<QrResult> read(const std::vector<std::size_t>& indices) const {
    const std::vector<Matrix> outputs = output.read(indices);
    const std::vector<Matrix> taus = tau.read(indices);
    const std::vector<Matrix> triangles = r.read(indices);
    const auto statuses = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), status);
    std::vector<QrResult> results(indices.size());
    for (std::size_t i = 0; i < indices.size(); ++i)
      results[i] = {outputs[i], taus[i], triangles[i], statuses(indices[i])};
    return results;
  }

  QrCall call;
  Batch<Scalar, Memory> input;
  Batch<Scalar, Memory> output;
  Batch<Scalar, Memory> tau;
  Batch<Scalar, Memory> r;
  Kokkos::View<Status*, Memory> status;
};

}  // namespace orthobatch::testing
