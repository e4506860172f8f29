// A team that holds one large matrix of an interleaved batch would use a single scalar of each memory
// transaction. Such arrays go through column-major copies in the workspace.
#pragma once

#include "orthobatch/plan/steps.hpp"

namespace orthobatch::detail {

/// The copies for one part of the batch. If it isn't `active`, or an array isn't interleaved, the array
/// stands for itself.
template <SupportedScalar Scalar, class Sink>
class Staging {
  using Given = Operand<const Scalar>;
  using Matrices = Operand<Scalar>;

 public:
  Staging(Steps<Scalar, Sink>& steps, bool active) : steps_(steps), scope_(steps), active_(active) {}

  /// Where to compute an output, which `store` then writes.
  Matrices room_for(const Matrices& output) {
    return takes(output) ? steps_.take(output.rows, output.columns) : output;
  }

  void store(const Matrices& room, const Matrices& output) const {
    if (takes(output)) steps_.template copy<Scalar, Scalar>(room, output);
  }

  Given load(const Given& input) {
    return takes(input) ? load_into(input, steps_.take(input.rows, input.columns)) : input;
  }

  /// Into room that may be overwritten anyway.
  Given load_into(const Given& input, const Matrices& room) const {
    if (!takes(input)) return input;
    steps_.copy(input, room);
    return room;
  }

 private:
  [[nodiscard]] bool takes(const Given& array) const { return active_ && steps_.interleaved(array); }

  Steps<Scalar, Sink>& steps_;
  typename Steps<Scalar, Sink>::Scope scope_;
  bool active_;
};

/// Calls `emit(first matrix, staging)` for parts of the batch whose copies of `arrays` take no more room than
/// the largest of those does.
template <SupportedScalar Scalar, class Sink, class Emit>
void with_staging(Steps<Scalar, Sink>& steps, bool may_interleave,
                  std::initializer_list<Operand<const std::type_identity_t<Scalar>>> arrays,
                  const Emit& emit) {
  std::size_t each = 0;
  std::size_t largest = 0;
  int side = 0;
  bool interleaved = false;
  for (const Operand<const Scalar>& array : arrays) {
    const std::size_t bytes = sizeof(Scalar) * array.rows * array.columns;
    each += bytes;
    largest = std::max(largest, bytes);
    side = std::max({side, array.rows, array.columns});
    interleaved |= steps.interleaved(array);
  }
  const StagingTuning& tuning = steps.planner.tuning.staging;
  const std::int64_t batch = steps.batch;
  const double total = static_cast<double>(largest) * static_cast<double>(batch);
  const auto most =
      static_cast<std::int64_t>(std::min(total, tuning.most_bytes) / static_cast<double>(at_least(each, 1)));
  const bool active = may_interleave && interleaved && side > tuning.most_direct_side &&
                      static_cast<double>(largest) >= tuning.least_matrix_bytes &&
                      total >= tuning.least_bytes && most >= tuning.least_matrices;
  const auto emit_part = [&](std::int64_t first, std::int64_t matrices, bool staged) {
    steps.batch = matrices;
    Staging<Scalar, Sink> staging(steps, staged);
    emit(first, staging);
    steps.batch = batch;
  };
  if (!active || steps.measures) emit_part(0, batch, false);
  if (!active) return;
  if (steps.measures) return emit_part(0, most, true);
  const std::int64_t part = divide_up(batch, divide_up(batch, most));
  for (std::int64_t first = 0; first < batch; first += part)
    emit_part(first, at_most(part, batch - first), true);
}

}  // namespace orthobatch::detail
