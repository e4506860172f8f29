// The values alone, each by bisection on a count of the values below a bound. All threads halve the same
// intervals in the same way, so the results come out in order.
#pragma once

#include "orthobatch/bidiagonal/diagonals.hpp"
#include "orthobatch/core/line.hpp"

namespace orthobatch::detail {

/// Finds `Chains` packs of values from `first` on. A GPU's pack is one real.
template <Form form, class Reals, int Chains, std::floating_point Real>
ORTHOBATCH_INLINE void bisect(const Diagonals<Real>& problem, std::int64_t matrix, int first) {
  constexpr int width = RealTraits<Reals>::width;
  constexpr Real finest = negligible_entry<Real> / 32;
  // Far below the square of the finest step, and far enough from zero that nothing overflows.
  constexpr Real least_pivot = finest * finest / 1024;
  constexpr Real bound = (form == Form::Bidiagonal ? 4 : 8) * spectrum_target;
  const DiagonalRow<Real>* rows = problem.rows[matrix].data;

  auto indices = Reals(static_cast<Real>(first));
  if constexpr (width > 1) indices = indices + Reals::indices();
  Reals low[Chains];
  for (Reals& each : low) each = Reals(form == Form::Bidiagonal ? 0 : -bound);
  for (Real step = form == Form::Bidiagonal ? bound / 2 : bound; step >= finest; step /= 2) {
    Reals shift[Chains];
    Reals carried[Chains];
    Reals below[Chains];
    ORTHOBATCH_UNROLL
    for (int chain = 0; chain < Chains; ++chain) {
      const Reals trial = low[chain] + Reals(step);
      shift[chain] = form == Form::Bidiagonal ? trial * trial : trial;
      carried[chain] = -shift[chain];
      below[chain] = Reals(0);
    }
    // The pivots of the shifted matrix. Two steps on Golub and Kahan's tridiagonal make one here.
    ORTHOBATCH_UNROLL_FOUR
    for (int index = 0; index < problem.order; ++index) {
      const DiagonalRow<Real> row = rows[index];
      const Reals diagonal(form == Form::Bidiagonal ? row.diagonal * row.diagonal : row.diagonal);
      const Reals coupling(row.off_diagonal * row.off_diagonal);
      ORTHOBATCH_UNROLL
      for (int chain = 0; chain < Chains; ++chain) {
        const Reals exact = diagonal + carried[chain];
        const Reals pivot = select(absolute(exact) < Reals(least_pivot), Reals(least_pivot), exact);
        below[chain] = below[chain] + select(exact <= Reals(-least_pivot), Reals(1), Reals(0));
        const Reals inverse = quick_reciprocal(pivot);
        carried[chain] =
            (form == Form::Bidiagonal ? carried[chain] * inverse : -inverse) * coupling - shift[chain];
      }
    }
    ORTHOBATCH_UNROLL
    for (int chain = 0; chain < Chains; ++chain) {
      const Reals own = indices + Reals(static_cast<Real>(chain * width));
      low[chain] = select(below[chain] <= own, low[chain] + Reals(step), low[chain]);
    }
  }
  ORTHOBATCH_UNROLL
  for (int chain = 0; chain < Chains; ++chain) {
    for (int i = 0, index = first + chain * width; i < width && index < problem.order; ++i, ++index) {
      problem.values[matrix](form == Form::Bidiagonal ? problem.order - 1 - index : index, 0) =
          element(low[chain], i);
    }
  }
}

template <Form form, std::floating_point Real>
struct Bisection {
  static constexpr Crew crew = Crew::Warp;
  static constexpr int cpu_chains = 3;  // Hides the latency of a division.

  Diagonals<Real> problem;
  int share;  ///< The values of an item: a warp's lanes, or `cpu_chains` packs.

  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t items() const { return divide_up(problem.order, share); }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, std::int64_t matrix, std::int64_t item) const {
    const int first = static_cast<int>(item) * share + team.lane();
    if constexpr (has_packs<Team>) {
      bisect<form, Pack<Real>, cpu_chains>(problem, matrix, first);
    } else {
      bisect<form, Real, 1>(problem, matrix, first);
    }
  }
};

}  // namespace orthobatch::detail
