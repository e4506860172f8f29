#pragma once

#include <algorithm>
#include <utility>

#include "orthobatch/backend/gemm.hpp"
#include "orthobatch/backend/launch.hpp"
#include "orthobatch/core/chore.hpp"
#include "orthobatch/plan/pass_schedule.hpp"
#include "orthobatch/plan/qr_schedule.hpp"

namespace orthobatch::detail {

/// Receives a routine's kernels in order: to launch them, to emulate them, or only to measure them.
template <class Sink, class Scalar>
concept StepSink = requires(const Sink& sink, const Pass<Scalar>& pass, const PassSchedule& schedule) {
  sink(pass, schedule);
};

struct Discard {
  template <class... Arguments>
  void operator()(const Arguments&...) const {}
};

/// What a routine is written against: it takes workspace from here, and hands its kernels over.
/// Without a workspace every array is null, and the same code finds how large the workspace must be.
template <SupportedScalar Scalar, StepSink<Scalar> Sink>
class Steps {
 public:
  /// Frees what was taken during its life.
  class Scope {
   public:
    explicit Scope(Steps& steps) : steps_(steps), used_(steps.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { steps_.used_ = used_; }

   private:
    Steps& steps_;
    std::size_t used_;
  };

  Steps(const PassPlanner& planner, std::int64_t batch, std::byte* workspace, const Sink& sink)
      : planner(planner), batch(batch), workspace_(workspace), sink_(sink) {}

  /// A column-major matrix for each of the batch.
  template <class Value = Scalar>
  Operand<Value> take(int rows, int columns) {
    const std::int64_t size = std::int64_t{rows} * columns;
    return {
        {reinterpret_cast<Value*>(take_bytes(sizeof(Value) * size * batch)), size, 1, rows}, rows, columns};
  }

  std::byte* take_bytes(std::size_t bytes) {
    const std::size_t offset = std::exchange(used_, used_ + round_up(bytes, workspace_alignment));
    needs.workspace_bytes = std::max(needs.workspace_bytes, used_);
    return workspace_ == nullptr ? nullptr : workspace_ + offset;
  }

  /// Runs an action over a matrix that is shaped and tiled like `like`.
  void run(Action action, const Operand<const Scalar>& like, Pass<Scalar> pass, bool whole = true) {
    pass.shape = {action, batch, like.rows, like.columns, like.tile_rows, interleaved(like)};
    const PassSchedule schedule = planner.schedule(pass.shape, whole);
    needs.scratch_bytes = std::max<std::size_t>(needs.scratch_bytes, schedule.layout.bytes);
    note(QrRoute::OnChip);
    sink_(pass, schedule);
  }

  template <Chore Work>
  void run(const Work& chore) const {
    sink_(chore, batch);
  }

  /// A kernel that brings its own teams.
  template <class Step>
  void launch(const Step& step, const LaunchShape& shape) {
    needs.scratch_bytes = std::max<std::size_t>(needs.scratch_bytes, shape.scratch_bytes);
    sink_(step, shape);
  }

  /// Writes zeros where the target is larger.
  template <SupportedScalar Target, SupportedScalar Source>
  void copy(const Operand<const Source>& source, const Operand<Target>& target) const {
    if constexpr (!measures) sink_.copy(source, target, batch);
  }

  /// `each` products for each matrix.
  template <SupportedScalar Value>
  void multiply(int rows, int columns, int depth, GemmOperand<const Value> left,
                GemmOperand<const Value> right, GemmOperand<Value> target, bool accumulates, int each = 1) {
    const Scope scope(*this);
    sink_(Gemm<Value>{batch * each, rows, columns, depth, left, right, target, accumulates,
                      take_bytes(planner.limits.lanes > 1 ? gemm_workspace_bytes : 0), each});
  }

  /// Measuring counts on every output being wanted.
  [[nodiscard]] bool wants(const Operand<Scalar>& output) const { return measures || output.wanted(); }

  /// It counts on every array being interleaved, too.
  [[nodiscard]] bool interleaved(const Operand<const Scalar>& array) const {
    return measures || array.data.interleaved(array.columns);
  }

  void note(QrRoute route) { needs.route = std::max(needs.route, route); }

  static constexpr bool measures = std::same_as<Sink, Discard>;

  const PassPlanner& planner;
  std::int64_t batch;
  ChainNeeds needs;

 private:
  static constexpr std::size_t workspace_alignment = 128;  // A GPU's cache line.

  std::byte* workspace_;
  std::size_t used_ = 0;
  const Sink& sink_;
};

/// Of column-major matrices.
template <class Value>
GemmOperand<Value> gemm_operand(const BatchReference<std::remove_const_t<Value>>& matrices) {
  return {matrices.data, static_cast<int>(matrices.column_stride), matrices.matrix_stride};
}

/// Calls `run(steps, first matrix)` for each of the worker's parts of the batch. The workers take turns, so
/// that all have some of the used matrices.
template <SupportedScalar Scalar, class Sink, class Run>
void for_parts(const ChainSchedule& schedule, std::int64_t batch, std::byte* workspace, const Sink& sink,
               const Run& run, int worker = 0) {
  PassPlanner planner = schedule.planner;
  planner.part = schedule.matrices;
  workspace += schedule.workspace_bytes / schedule.workers * worker;
  for (std::int64_t first = schedule.matrices * worker; first < batch;
       first += schedule.matrices * schedule.workers) {
    Sink own = sink;
    own.used = sink.used.from(first);
    Steps<Scalar, Sink> steps(planner, at_most(batch - first, schedule.matrices), workspace, own);
    run(steps, first);
  }
}

}  // namespace orthobatch::detail
