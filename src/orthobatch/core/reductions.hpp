// Reductions over the lanes of a group and over the rows of a column.
#pragma once

#include "orthobatch/core/integers.hpp"
#include "orthobatch/core/loops.hpp"
#include "orthobatch/core/number.hpp"

namespace orthobatch::detail {

struct Sum {
  template <class Value>
  ORTHOBATCH_INLINE Value operator()(const Value& a, const Value& b) const {
    return a + b;
  }
};

struct Largest {
  template <class Real>
  ORTHOBATCH_INLINE Real operator()(const Real& a, const Real& b) const {
    return larger(a, b);
  }
};

struct Smallest {
  template <class Real>
  ORTHOBATCH_INLINE Real operator()(const Real& a, const Real& b) const {
    return smaller(a, b);
  }
};

/// The value of the lane whose index differs by xor with `distance`.
template <LaneTeam Team, class Number>
ORTHOBATCH_INLINE Number from_lane(const Team& team, int distance, const Number& value) {
  return map_parts(value, [&](const RealOf<Number>& part) { return team.shuffle_xor(part, distance); });
}

/// Combines each of `values` over the lanes of a group that are a multiple of `spacing` apart. They all end
/// with the same bits. Collective: every group of the warp calls it.
template <LaneTeam Team, class Number, int Count, class Combine>
ORTHOBATCH_INLINE void reduce_lanes(const Team& team, Number (&values)[Count], const Combine& combine,
                                    int spacing = 1) {
  for (int distance = spacing; distance < team.lanes(); distance *= 2) {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = combine(values[i], from_lane(team, distance, values[i]));
  }
}

/// Sums `values` over the lanes of a group, of which lane l gets number l modulo `Count`. That is a power of
/// two, and no more than the lanes. Each step halves the values that a lane has to exchange.
template <int Count, int Half = Count / 2, LaneTeam Team, class Number>
ORTHOBATCH_INLINE Number reduce_scatter(const Team& team, Number (&values)[Count]) {
  if constexpr (Half == 0) {
    Number own[1] = {values[0]};
    reduce_lanes(team, own, Sum{}, Count);
    return own[0];
  } else {
    const bool upper = (team.lane() & Half) != 0;
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Half; ++i) {
      values[i] = select(upper, values[Half + i], values[i]) +
                  from_lane(team, Half, select(upper, values[i], values[Half + i]));
    }
    return reduce_scatter<Count, Half / 2>(team, values);
  }
}

/// Small equal terms that follow a large one all round the same way, and a reflector turns each such rounding
/// into an error of eps. So a running sum takes only this many rows, of which a complex one adds twice.
template <class Number>
inline constexpr int summed_rows = RealNumber<Number> ? 16 : 8;

/// The contract's bound grows as the root of the rows, and so may a running sum. Only the rows before it
/// count, as the others may be a bin's padding.
ORTHOBATCH_INLINE int summation_block(int rows_before, int least) {
  for (int rest = rows_before / 512; rest > 0; rest /= 4) least *= 2;
  return least;
}

/// Sums over the rows of a group's column: `add(row, sums)` adds one row's terms to `Count` sums. Blocks of
/// rows are summed apart, and so are runs of blocks. Lane l visits rows l, l + lanes, and so on. Collective,
/// as `reduce_lanes` is.
template <int LeastBlock, LaneTeam Team, class Number, int Count, class Add>
ORTHOBATCH_INLINE void sum_rows(const Team& team, int rows, Number (&totals)[Count], const Add& add) {
  constexpr int run = 8;
  const auto clear = [](Number(&sums)[Count]) ORTHOBATCH_INLINE_LAMBDA {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) sums[i] = from_real<Number>(0);
  };
  const auto include = [](Number(&sums)[Count], const Number(&parts)[Count]) ORTHOBATCH_INLINE_LAMBDA {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) sums[i] = sums[i] + parts[i];
  };
  int span = LeastBlock * team.lanes();
  const auto sum_block = [&](int first, Number(&sums)[Count]) ORTHOBATCH_INLINE_LAMBDA {
    clear(sums);
    const int end = at_most(rows, first + span);
    for (int row = first + team.lane(); row < end; row += team.lanes()) add(row, sums);
  };
  sum_block(0, totals);
  for (int first = span; first < rows;) {
    span = summation_block(first, LeastBlock) * team.lanes();
    Number of_run[Count];
    clear(of_run);
    ORTHOBATCH_KEEP_LOOP
    for (int block = 0; block < run && first < rows; ++block, first += span) {
      Number of_block[Count];
      sum_block(first, of_block);
      include(of_run, of_block);
    }
    include(totals, of_run);
  }
  reduce_lanes(team, totals, Sum{});
}

/// Combines `start` and `value(index)` over a range, in every lane. `combine` must ignore repeats.
template <LaneTeam Team, class Real, class Combine, class Value>
ORTHOBATCH_INLINE Real extreme_of(const Team& team, int count, Real start, const Combine& combine,
                                  const Value& value) {
  constexpr int chains = 4;  // Keeps several loads in flight.
  Real results[chains] = {start, start, start, start};
  for (int first = team.lane(); first < count; first += chains * team.lanes()) {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < chains; ++i)
      results[i] = combine(results[i], value(at_most(first + i * team.lanes(), count - 1)));
  }
  Real result[1] = {combine(combine(results[0], results[1]), combine(results[2], results[3]))};
  reduce_lanes(team, result, combine);
  return result[0];
}

}  // namespace orthobatch::detail
