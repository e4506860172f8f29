// The solvers of a real matrix of two diagonals, as chains of kernels.
#pragma once

#include <bit>

#include "orthobatch/bidiagonal/bisection.hpp"
#include "orthobatch/bidiagonal/merge.hpp"
#include "orthobatch/bidiagonal/qr_iteration.hpp"
#include "orthobatch/core/bidiagonal_problem.hpp"
#include "orthobatch/plan/bidiagonal_tuning.hpp"
#include "orthobatch/plan/steps.hpp"

namespace orthobatch::detail {

template <Form form, std::floating_point Real>
struct MergeStep {
  MergeTask<Real> task;
};

/// Its workspace, which holds the vectors, lives as long as the caller's scope.
template <Form form, SupportedScalar Scalar, class Sink>
class SpectrumSolver {
  using Real = RealOf<Scalar>;

 public:
  /// `sides` is 0 for no vectors, 1 for the right ones and 2 for both. The order is not 0.
  SpectrumSolver(Steps<Scalar, Sink>& steps, const BidiagonalTuning& tuning, int order, int sides)
      : steps_(steps),
        tuning_(tuning),
        sides_(sides),
        problem_{order, take<DiagonalRow<Real>>(order), take<DiagonalState<Real>>(1), take<Real>(order)} {}

  /// With `iterates`, a bidiagonal matrix goes to the QR iteration at once.
  SingularVectors<Real> solve(const Bidiagonalisation<Scalar>& given, bool iterates,
                              BatchReference<Real> values, BatchReference<Status> status) {
    steps_.run(LoadDiagonals<Real>{given.diagonal, given.off_diagonal, problem_,
                                   iterates ? iteration_target<Real> : spectrum_target});
    SingularVectors<Real> vectors;
    if (iterates) {
      vectors = sides_of(steps_.template take<Real>(sides_ * problem_.order, problem_.order).data.data,
                         problem_.order);
    } else if (sides_ > 0) {
      vectors = divide_and_conquer();
    } else {
      const DeviceLimits& limits = steps_.planner.limits;
      const int packed =
          Bisection<form, Real>::cpu_chains * limits.pack_bytes / static_cast<int>(sizeof(Real));
      steps_.run(Bisection<form, Real>{problem_, packed > 0 ? packed : limits.lanes});
    }
    if constexpr (form == Form::Bidiagonal) {
      if (iterates || sides_ > 0) iterate(vectors, !iterates);
    }
    steps_.run(StoreSpectrum<Real>{problem_, vectors, values, status});
    return vectors;
  }

 private:
  using Scope = typename Steps<Scalar, Sink>::Scope;

  template <class Value>
  BatchReference<Value> take(int rows, int columns = 1) {
    return steps_.template take<Value>(rows, columns).data;
  }

  /// Each matrix has a row-major square of this pitch for each side.
  SingularVectors<Real> sides_of(Real* stack, int pitch) const {
    const BatchReference<Real> both{stack, std::int64_t{sides_} * pitch * pitch, pitch, 1};
    const auto side = [&](int index) {
      return index < sides_ ? Operand<Real>{both.from(0, index * pitch), problem_.order, problem_.order}
                            : Operand<Real>{};
    };
    return {side(0), side(1)};
  }

  SingularVectors<Real> divide_and_conquer() {
    int leaves = 1;
    while (divide_up(problem_.order, leaves) > tuning_.leaf) leaves *= 2;
    const int leaf = divide_up(problem_.order, leaves);
    const int padded = leaf * leaves;
    const auto stack = [&] { return take<Real>(sides_ * padded, padded).data; };
    Real* const result = stack();

    const Scope scope(steps_);
    MergeTask<Real> task{problem_,
                         {leaf, padded, sides_},
                         tuning_.secular_iterations,
                         take<Real>(padded).data,
                         take<Candidate<Real>>(padded).data,
                         take<Pole<Real>>(padded).data,
                         take<int>(padded).data,
                         take<Turn<Real>>(padded).data,
                         take<Deflated<Real>>(padded).data,
                         take<Root<Real>>(padded).data,
                         stack(),
                         result,
                         stack()};
    // Every level swaps the two, and the last must end in the result.
    const auto swap_for = [&](int levels) {
      if (levels % 2 == 1) std::swap(task.vectors, task.next_vectors);
    };
    const auto levels_of = [](int count) { return static_cast<int>(std::bit_width(count - 1U)); };
    const int leaf_levels = at_least(levels_of(leaf), 1);
    swap_for(leaf_levels + levels_of(leaves));
    for (task.size = leaf; task.size <= padded; task.size *= 2) {
      task.span = task.size;
      while (task.span < at_most(least_merge_slots, padded)) task.span *= 2;
      const int lanes = steps_.planner.limits.lanes;
      steps_.launch(MergeStep<form, Real>{task},
                    {static_cast<int>(steps_.batch * (padded / task.span)),
                     lanes == 1 ? 1 : divide_up(at_most(task.span, merge_threads), lanes), lanes, 0});
      if (task.size > leaf) multiply_halves(task);
      swap_for(task.size > leaf ? 1 : leaf_levels);
    }
    return sides_of(result, padded);
  }

  /// Each half's vectors times its rows of the square: one product, on the column-major transposes.
  void multiply_halves(const MergeTask<Real>& task) {
    const int half = task.size / 2;
    const std::int64_t area = std::int64_t{half} * task.size;
    steps_.template multiply<Real>(task.size, half, half, {task.squares, task.size, area},
                                   {task.vectors, half, area / 2}, {task.next_vectors, task.size, area},
                                   false, sides_ * task.tree.padded / half);
  }

  void iterate(const SingularVectors<Real>& vectors, bool is_fallback) {
    const Scope scope(steps_);
    const int order = problem_.order;
    const int side_rows =
        round_up(order, at_least(steps_.planner.limits.pack_bytes / static_cast<int>(sizeof(Real)), 1));
    steps_.run(QrIteration<Real>{problem_, vectors, steps_.template take<Real>(sides_ * side_rows, order),
                                 side_rows, take<PlaneRotation<Real>>(order, 2), take<Sweep>(1),
                                 tuning_.sweeps, is_fallback});
  }

  Steps<Scalar, Sink>& steps_;
  const BidiagonalTuning& tuning_;
  int sides_;
  Diagonals<Real> problem_;
};

}  // namespace orthobatch::detail
