// Runs the SVD on `Matrix`es, wherever a test asks for it.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "support/batch.hpp"

namespace orthobatch::testing {

inline constexpr detail::DeviceLimits nvidia_limits{
    .lanes = 32, .concurrency = 132 * 2048, .scratch_bytes = 40920};
inline constexpr detail::DeviceLimits amd_limits{
    .lanes = 64, .concurrency = 304 * 2048, .scratch_bytes = 57304};

struct Call {
  Precision precision;
  Jobs jobs = {};
  SvdOptions options = {};
  std::array<Layout, 4> layouts = {};
  bool with_status = true;
  /// Runs this schedule in place of the plan's.
  std::optional<detail::SvdSchedule> schedule = {};
};

/// A place to run: a real execution space, or emulated lanes with a GPU's limits.
struct Runner {
  std::string name;
  std::function<detail::DeviceLimits()> limits;
  std::function<std::vector<Factors>(const Call&, const std::vector<Matrix>&)> factor;
  /// Whether every shape is sent down the whole-team route.
  bool whole_team = false;
  /// Emulated lanes are slow, so tests give them fewer large matrices.
  bool emulated = false;

  std::vector<Factors> operator()(Call call, const std::vector<Matrix>& matrices) const;
};

/// The default space, the host space where that is another, and the emulated GPUs where they are built.
const std::vector<Runner>& runners();

detail::ScalarKind kind_of(Precision precision);
detail::SvdShape shape_of(const Call& call, const std::vector<Matrix>& matrices);

/// Fills a batch, has `run(batch)` factor it, and reads it back.
template <class Scalar, class Memory, class Run>
std::vector<Factors> factor_with(const Call& call, const std::vector<Matrix>& matrices, const Run& run) {
  const SvdBatch<Scalar, Memory> batch(matrices.size(), matrices[0].rows(), matrices[0].columns(), call.jobs,
                                       call.layouts);
  batch.a.write(matrices);
  run(batch);
  std::vector<std::size_t> indices(matrices.size());
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = i;
  return batch.read(indices);
}

template <class Scalar>
std::vector<Factors> factor_emulated(const detail::DeviceLimits& limits, const Call& call,
                                     const std::vector<Matrix>& matrices);

}  // namespace orthobatch::testing
