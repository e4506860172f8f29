#pragma once

#include <algorithm>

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
    auto* data = workspace_ == nullptr ? nullptr : reinterpret_cast<Value*>(workspace_ + used_);
    used_ += round_up(sizeof(Value) * size * batch, 16);
    needs.workspace_bytes = std::max(needs.workspace_bytes, used_);
    return {{data, size, 1, rows}, rows, columns};
  }

  /// Runs an action over a matrix that is shaped and tiled like `like`.
  void run(Action action, const Operand<const Scalar>& like, Pass<Scalar> pass, bool whole = true) {
    // Measuring counts on the layout that takes the largest teams.
    const bool interleaved =
        measures || like.data.matrix_stride < std::min(like.data.row_stride, like.data.column_stride);
    pass.shape = {action, batch, like.rows, like.columns, like.tile_rows, interleaved};
    const PassSchedule schedule = planner.schedule(pass.shape, whole);
    needs.scratch_bytes = std::max<std::size_t>(needs.scratch_bytes, schedule.layout.bytes);
    note(QrRoute::OnChip);
    sink_(pass, schedule);
  }

  template <Chore Work>
  void run(const Work& chore) const {
    if (chore.items() > 0) sink_(chore, batch);
  }

  /// Measuring counts on every output being wanted.
  [[nodiscard]] bool wants(const Operand<Scalar>& output) const { return measures || output.wanted(); }

  void note(QrRoute route) { needs.route = std::max(needs.route, route); }

  const PassPlanner& planner;
  std::int64_t batch;
  ChainNeeds needs;

 private:
  static constexpr bool measures = std::same_as<Sink, Discard>;

  std::byte* workspace_;
  std::size_t used_ = 0;
  const Sink& sink_;
};

}  // namespace orthobatch::detail
