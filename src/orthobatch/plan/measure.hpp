#pragma once

#include "orthobatch/plan/steps.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, class Emit>
ChainSchedule measure_as(const PassPlanner& planner, std::int64_t batch, std::size_t cap, const Emit& emit) {
  const auto needs_of = [&](std::int64_t matrices) {
    const Discard discard;
    Steps<Scalar, Discard> steps(planner, matrices, nullptr, discard);
    if (matrices > 0) emit(steps);
    return steps.needs;
  };
  const ChainNeeds all = needs_of(batch);
  if (all.workspace_bytes <= cap) return {all, planner, at_least(batch, 1)};
  std::int64_t fitting = 1;
  for (std::int64_t excessive = batch; excessive - fitting > 1;) {
    const std::int64_t middle = (fitting + excessive) / 2;
    (needs_of(middle).workspace_bytes <= cap ? fitting : excessive) = middle;
  }
  return {needs_of(fitting), planner, fitting};
}

/// Runs `emit(steps)` without launching anything.
template <class Emit>
ChainSchedule measure(const PassPlanner& planner, std::int64_t batch, std::size_t cap, const Emit& emit) {
  if (planner.scalar == kind_of<float>) return measure_as<float>(planner, batch, cap, emit);
  if (planner.scalar == kind_of<double>) return measure_as<double>(planner, batch, cap, emit);
  if (planner.scalar == kind_of<Kokkos::complex<float>>)
    return measure_as<Kokkos::complex<float>>(planner, batch, cap, emit);
  return measure_as<Kokkos::complex<double>>(planner, batch, cap, emit);
}

}  // namespace orthobatch::detail
