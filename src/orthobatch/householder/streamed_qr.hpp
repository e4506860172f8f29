// The QR of a few long columns by one team, which streams them through memory once for each reflector. The
// sweep that applies a reflector also sums the products that the next one needs.
#pragma once

#include "orthobatch/core/line.hpp"
#include "orthobatch/core/operand.hpp"
#include "orthobatch/householder/dense_qr.hpp"

namespace orthobatch::detail {

inline constexpr int most_streamed_columns = 16;
inline constexpr int most_streaming_groups = 8;

/// The matrices have more rows than columns.
template <SupportedScalar Scalar>
struct StreamedStep {
  Operand<Scalar> matrices;
  BatchReference<Scalar> taus;
  BatchReference<Status> status;
};

template <class Number>
struct StreamedScratch {
  Reflector<Number> reflector;
  Number weights[most_streamed_columns];  ///< Of the reflector in each later column.
  RealOf<Number> factors[most_streamed_columns];
  /// What each group found in its rows: a column's product with the next to be eliminated, and its power.
  Number products[most_streamed_columns][most_streaming_groups];
  RealOf<Number> powers[most_streamed_columns][most_streaming_groups];
};

constexpr std::size_t streamed_scratch_bytes(ScalarKind scalar) {
  // No other number's record is larger in proportion than that of a real.
  return sizeof(StreamedScratch<float>) / sizeof(float) * scalar.bytes();
}

/// The groups are whole warps. A thread keeps about `Loads` loads in flight, of at most `Columns` columns. A
/// `Line` of several numbers needs adjacent rows.
template <SupportedScalar Scalar, int Columns, int Loads, class Line, LaneTeam Team>
class StreamedQr {
  using Real = RealOf<Scalar>;
  using Number = NumberOf<Scalar>;
  using Partial = typename Line::Partial;

 public:
  ORTHOBATCH_INLINE StreamedQr(const StreamedStep<Scalar>& step, const Team& team, int matrix,
                               StreamedScratch<Number>& scratch)
      : team_(team),
        matrix_{step.matrices[matrix], step.matrices.rows, step.matrices.columns, true},
        taus_{step.taus[matrix], step.matrices.columns, 1, true},
        scratch_(scratch) {}

  [[nodiscard]] ORTHOBATCH_INLINE Status run() const {
    // The first sweep finds the factors. Its sums serve as they are, unless a column's size is extreme.
    bool summed_scaled = false;
    for (;; summed_scaled = true) {
      sweep<false>(-1, summed_scaled);
      if (summed_scaled || !find_factors()) break;
      if (!is_finite()) {
        fill_with_nan(team_, matrix_, taus_);
        return Status::NonFiniteInput;
      }
    }
    for (int step = 0; step < matrix_.columns; ++step) {
      reflect_top(step, step == 0 && !summed_scaled);
      sweep<true>(step, step == 0);
    }
    const Dense<Real> factors{{scratch_.factors, 1, 0}, matrix_.columns, 1, true};
    return status_of(true, unscale_triangle(team_, matrix_, 0, factors));
  }

 private:
  /// From this size of a column on, no square that matters underflows.
  static constexpr Real moderate = static_cast<Real>(sizeof(Real) == 4 ? 0x1p-24 : 0x1p-240);

  /// Combines the groups' findings, in every lane.
  template <class Value, class Combine>
  [[nodiscard]] ORTHOBATCH_INLINE Value joined(const Value* findings, const Combine& combine) const {
    Value total[1] = {team_.lane() < team_.groups() ? findings[team_.lane()] : Value{}};
    reduce_lanes(team_, total, combine);
    return total[0];
  }

  /// Returns whether some column's size is extreme, or not finite. It ends with a barrier.
  [[nodiscard]] ORTHOBATCH_INLINE bool find_factors() const {
    bool extreme = false;
    over_groups(team_, 0, matrix_.columns, [&](int column) ORTHOBATCH_INLINE_LAMBDA {
      const Real power =
          larger_power(joined(scratch_.powers[column], Largest{}), to_number(matrix_(0, column)));
      if (team_.lane() == 0) scratch_.factors[column] = column_factor(power);
      extreme |= power < moderate || power > column_target<Real>;
    });
    return team_.any(extreme);
  }

  [[nodiscard]] ORTHOBATCH_INLINE bool is_finite() const {
    bool finite = true;
    for (int column = 0; column < matrix_.columns; ++column) finite &= scratch_.factors[column] > 0;
    return finite;
  }

  /// Finds a reflector, and applies it to its own row and the next, which the sweep leaves out.
  ORTHOBATCH_INLINE void reflect_top(int step, bool scales_sums) const {
    const auto entry = [&](int row, int column) ORTHOBATCH_INLINE_LAMBDA {
      return to_number(matrix_(row, column)) * (step == 0 ? scratch_.factors[column] : Real{1});
    };
    const auto product = [&](int column) ORTHOBATCH_INLINE_LAMBDA {
      const Number sum = joined(scratch_.products[column], Sum{});
      return scales_sums ? sum * scratch_.factors[0] * scratch_.factors[column] : sum;
    };
    over_groups(team_, step, matrix_.columns, [&](int column) ORTHOBATCH_INLINE_LAMBDA {
      const Real tail_square = real_part(product(step));
      const Number tail_product = product(column);
      if (team_.lane() != 0) return;
      const Reflector<Number> reflector = make_reflector(entry(step, step), tail_square);
      if (column == step) {
        scratch_.reflector = reflector;
        return;
      }
      const Number head = entry(step, column);
      const Number weight =
          reflector.coefficient * add_product(tail_product, conjugate(reflector.pivot), head);
      scratch_.weights[column] = weight;
      matrix_(step, column) = to_scalar<Scalar>(add_product(head, reflector.pivot, weight));
      matrix_(step + 1, column) =
          to_scalar<Scalar>(add_product(entry(step + 1, column), entry(step + 1, step), weight));
    });
    team_.barrier();
    if (thread_index(team_) != 0) return;
    matrix_(step, step) = Scalar{scratch_.reflector.beta};
    matrix_(step + 1, step) = to_scalar<Scalar>(entry(step + 1, step) * scratch_.reflector.inverse);
    taus_[step] = to_scalar<Scalar>(scratch_.reflector.tau);
  }

  /// Over the columns after `step` and the rows after `step + 1`. It ends with a barrier.
  template <bool Reflects, int Width = 1>
  ORTHOBATCH_INLINE void sweep(int step, bool scales) const {
    const int count = matrix_.columns - step - 1;
    if constexpr (constexpr int most = Columns - (Reflects ? 1 : 0); Width < most) {
      if (count > Width) return sweep<Reflects, at_most(Width + at_most(Width, 4), most)>(step, scales);
    }
    constexpr int depth = at_most(at_least(Loads / Width, 1), summed_rows<Number>);
    static_assert(depth == 1 || Line::size == 1);
    const auto factor = [&](int column) { return scales ? scratch_.factors[column] : Real{1}; };
    const Real own_factor = Reflects ? factor(step) : 1;
    const Number inverse = Reflects ? scratch_.reflector.inverse : Number{};
    Real factors[Width];
    Number weights[Width];
    RealOf<Partial> powers[Width];
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Width; ++i) {
      factors[i] = i < count ? factor(step + 1 + i) : 1;
      weights[i] = Reflects && i < count ? scratch_.weights[step + 1 + i] : Number{};
      powers[i] = 0;
    }

    // Each group takes a range of rows, and each of its threads `depth` lines at a time.
    const int spacing = team_.lanes() * Line::size;
    const int share = round_up(divide_up(matrix_.rows, team_.groups()), spacing);
    const int first = step + 2 + team_.group() * share;
    const int end = at_most(first + share, matrix_.rows);
    const auto visit = [&](int turn, Partial(&sums)[Width]) ORTHOBATCH_INLINE_LAMBDA {
      const int top = first + ((turn - team_.lane()) * depth + team_.lane()) * Line::size;
      if (top >= end) return;
      // Loads that depend on a test would be issued one by one. So a line past the end repeats the first, and
      // is multiplied by zero; a column past the end repeats the last, and is dropped.
      const auto exists = [&](int level)
                              ORTHOBATCH_INLINE_LAMBDA { return level == 0 || top + level * spacing < end; };
      const auto place = [&](int level, int offset) ORTHOBATCH_INLINE_LAMBDA {
        return &matrix_(exists(level) ? top + level * spacing : top, step + at_most(offset, count));
      };
      Line own[depth];
      Line lines[depth][Width];
      ORTHOBATCH_UNROLL
      for (int level = 0; level < depth; ++level) {
        if constexpr (Reflects) own[level] = Line::load_some(place(level, 0), end - top);
        ORTHOBATCH_UNROLL
        for (int i = 0; i < Width; ++i) lines[level][i] = Line::load_some(place(level, i + 1), end - top);
      }
      ORTHOBATCH_UNROLL
      for (int level = 0; level < depth; ++level) {
        if constexpr (Reflects) own[level] = own[level].times(exists(level) ? own_factor : 0);
        ORTHOBATCH_UNROLL
        for (int i = 0; i < Width; ++i) {
          Line& line = lines[level][i];
          line = line.times(exists(level) ? factors[i] : 0);
          if constexpr (Reflects) {
            line.add(own[level], weights[i]);
            if (exists(level) && i < count) line.store_some(place(level, i + 1), end - top);
          } else {
            powers[i] = line.larger_powers(powers[i]);
          }
          lines[level][0].multiply(line, sums[i]);
        }
        if constexpr (Reflects) {
          Line vector = Line::zero();
          vector.add(own[level], inverse);
          if (exists(level)) vector.store_some(place(level, 0), end - top);
        }
      }
    };
    Partial sums[Width];
    sum_rows<summed_rows<Number> / depth>(
        team_, divide_up(at_least(end - first, 0), depth * spacing) * team_.lanes(), sums, visit);
    if constexpr (!Reflects) reduce_lanes(team_, powers, Largest{});
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Width; ++i) {
      if (i >= count || team_.lane() != 0) continue;
      scratch_.products[step + 1 + i][team_.group()] = Line::total(sums[i]);
      if constexpr (!Reflects) scratch_.powers[i][team_.group()] = Line::largest(powers[i]);
    }
    team_.barrier();
  }

  const Team& team_;
  Dense<Scalar> matrix_;
  Dense<Scalar> taus_;
  StreamedScratch<Number>& scratch_;
};

}  // namespace orthobatch::detail
