// Runs the library on `Matrix`es, wherever a test asks for it.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "support/qr_batch.hpp"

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

/// Limits on the QR kernels under which small matrices take the routes of large ones.
inline constexpr detail::QrTuning small_tuning{.tallest = 32,
                                               .tile_rows = 32,
                                               .panel = 7,
                                               .least_panel = 3,
                                               .widest = 8,
                                               .least_scaled_aspect = 2,
                                               .least_wide_aspect = 2,
                                               .staging = {.most_direct_side = 8, .most_bytes = 8000}};

struct QrInputs {
  std::vector<Matrix> matrices;
  std::vector<Matrix> taus;
  std::vector<Matrix> c;  ///< Repeated until the batch is full.
};

/// A place to run: a real execution space, or emulated lanes with a GPU's limits.
struct Runner {
  std::string name;
  std::function<detail::DeviceLimits()> limits;
  std::function<std::vector<Factors>(const Call&, const std::vector<Matrix>&)> factor;
  std::function<std::vector<QrResult>(const QrCall&, const QrInputs&)> qr;
  /// Whether the SVD always takes the whole-team route, and QR has `small_tuning`.
  bool large_routes = false;
  /// Emulated lanes are slow, so tests give them fewer large matrices.
  bool emulated = false;
  std::vector<Precision> precisions{std::begin(all_precisions), std::end(all_precisions)};

  std::vector<Factors> operator()(Call call, const std::vector<Matrix>& matrices) const;
  std::vector<QrResult> operator()(QrCall call, const QrInputs& inputs) const;
};

/// The default space, the host space where that is another, and the emulated GPUs where they are built.
const std::vector<Runner>& runners();

detail::ScalarKind kind_of(Precision precision);
detail::SvdShape shape_of(const Call& call, const std::vector<Matrix>& matrices);

std::vector<std::size_t> all_indices(std::size_t count);

/// Fills a batch, has `run(batch)` factor it, and reads it back.
template <class Scalar, class Memory, class Run>
std::vector<Factors> factor_with(const Call& call, const std::vector<Matrix>& matrices, const Run& run) {
  const SvdBatch<Scalar, Memory> batch(matrices.size(), matrices[0].rows(), matrices[0].columns(), call.jobs,
                                       call.layouts);
  batch.a.write(matrices);
  run(batch);
  return batch.read(all_indices(matrices.size()));
}

template <class Scalar, class Memory, class Run>
std::vector<QrResult> qr_with(const QrCall& call, const QrInputs& inputs, const Run& run) {
  const std::vector<Matrix>& matrices = inputs.matrices;
  const QrBatch<Scalar, Memory> batch(call, matrices.size(), matrices[0].rows(), matrices[0].columns());
  batch.input.write(matrices);
  if (!inputs.taus.empty()) batch.tau.write(inputs.taus);
  if (!inputs.c.empty()) batch.output.write(inputs.c);
  run(batch);
  return batch.read(all_indices(matrices.size()));
}

template <class Scalar>
std::vector<QrResult> qr_emulated(const detail::DeviceLimits& limits, const QrCall& call,
                                  const QrInputs& inputs);

template <class Scalar>
std::vector<Factors> factor_emulated(const detail::DeviceLimits& limits, const Call& call,
                                     const std::vector<Matrix>& matrices);

}  // namespace orthobatch::testing
