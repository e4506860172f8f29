// The small kernels between the plans of a distributed call.
#pragma once

#include <string>

#include "orthobatch/batched/kernel_sink.hpp"

namespace orthobatch::detail {

struct CopyStatus {
  static constexpr Crew crew = Crew::Warp;

  BatchReference<const Status> source;
  BatchReference<Status> target;

  static ORTHOBATCH_INLINE std::int64_t items() { return 1; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t /*item*/) const {
    if (team.lane() == 0) target[matrix](0, 0) = source[matrix](0, 0);
  }
};

/// Enqueues chores for a whole batch.
template <SupportedScalar Scalar, class Exec>
class Chores {
 public:
  Chores(const Exec& exec, std::int64_t batch)
      : exec(exec), batch(batch), sink_{{label_, exec}, device_limits(exec)} {}
  Chores(const Chores&) = delete;
  Chores& operator=(const Chores&) = delete;

  template <Chore Work>
  void run(const Work& chore) const {
    sink_(chore, batch);
  }

  /// Writes zeros where the target is larger.
  template <SupportedScalar Value>
  void copy(const Operand<Value>& source, const Operand<Value>& target) const {
    sink_.template copy<Value, Value>(source, target, batch);
  }

  const Exec& exec;
  std::int64_t batch;

 private:
  std::string label_ = "orthobatch::mpi";
  KernelSink<Scalar, Launcher<Exec>, CopyStatus> sink_;
};

}  // namespace orthobatch::detail
