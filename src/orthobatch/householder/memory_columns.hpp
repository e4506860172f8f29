// Householder steps on columns in memory, with run-time sizes: a CPU's cache, or a cluster's shared memory.
#pragma once

#include "orthobatch/core/reductions.hpp"
#include "orthobatch/householder/pass.hpp"
#include "orthobatch/householder/reflector.hpp"

namespace orthobatch::detail {

struct MemoryBlocking {
  int span;        ///< The rows in one element: 1, or the width of a pack that holds rows of one matrix.
  int reflectors;  ///< That are applied together ...
  int columns;     ///< ... to this many columns.
};

/// A lane group takes whole columns, and its lanes take the elements in turn. Groups must be whole warps.
/// The whole team calls each function that isn't given a column.
template <class Number, MemoryBlocking blocking, LaneTeam Team>
struct MemoryColumns {
  using Real = RealOf<Number>;
  using Float = FloatOf<Real>;
  static constexpr int span = blocking.span;
  static constexpr int block = blocking.reflectors;
  /// That many wide elements are so many rows that the contract allows for longer sums.
  static constexpr int summed_together = summed_rows<Number> * (span >= 8 ? 2 : 1);

  const Team& team;
  Number* data;
  Number* vectors;  ///< A block of reflectors with their ones and zeros, as columns.
  int stride;
  int elements;  ///< Of a column. Rows past the matrix's end are zero.
  int columns;

  [[nodiscard]] ORTHOBATCH_INLINE Number* column(int index) const { return data + index * stride; }
  [[nodiscard]] ORTHOBATCH_INLINE Number* vector(int index) const { return vectors + index * stride; }
  [[nodiscard]] ORTHOBATCH_INLINE int element_of(int row) const {
    return at_most(at_least(row, 0) / span, elements);
  }

  /// For each row of an element: `above`, `at` or `below`, by where it lies from `row`.
  static ORTHOBATCH_INLINE Number by_row(int element, int row, const Number& above, const Number& at,
                                         const Number& below) {
    Real rows(static_cast<Float>(element * span - row));
    if constexpr (span > 1) rows = rows + Real::indices();
    return select(rows < Real(0), above, select(rows > Real(0), below, at));
  }

  /// Completes a reduction over the rows within an element.
  template <class Value, class Combine>
  static ORTHOBATCH_INLINE Value folded(const Value& value, const Combine& combine) {
    if constexpr (span == 1) {
      return value;
    } else {
      return map_parts(value,
                       [&](const Real& part) ORTHOBATCH_INLINE_LAMBDA { return part.folded(combine); });
    }
  }

  [[nodiscard]] ORTHOBATCH_INLINE Number entry(const Number* entries, int row) const {
    if constexpr (span == 1) return entries[row];
    const auto zero = from_real<Number>(0);
    return folded(by_row(row / span, row, zero, entries[row / span], zero), Sum{});
  }

  /// Makes the rows of a column above `row` zero from element `first` on, and the row itself `one`.
  ORTHOBATCH_INLINE void write_one(Number* entries, int first, int row, const Number& one) const {
    over_lanes(team, first, element_of(row + span), [&](int i) ORTHOBATCH_INLINE_LAMBDA {
      entries[i] = by_row(i, row, from_real<Number>(0), one, entries[i]);
    });
  }

  /// Leaves R and v in LAPACK's format, and a tau for each of the `steps` first columns.
  ORTHOBATCH_INLINE void factor(int steps, Number* taus) const {
    for (int first = 0; first < steps; first += block) {
      const int end = at_most(first + block, columns);
      Number coefficients[block];
      for (int step = first; step < first + block; ++step) {
        Number* own = vector(step - first);
        coefficients[step - first] = from_real<Number>(0);
        if (step >= steps) {
          if (end < columns) write_one(own, first / span, elements * span, from_real<Number>(0));
          continue;
        }
        if (team.group() == 0) find_reflector(step, own, first / span, taus);
        team.barrier();
        coefficients[step - first] = coefficient_of(taus[step], false, true);
        if (step + 1 < end) reflect<1>(own, step / span, &coefficients[step - first], step + 1, end);
      }
      if (end < columns) reflect<block>(vectors, first / span, coefficients, end, columns);
    }
  }

  /// Applies `Count` reflectors, in their order in `given`, to a range of columns. Ends with a barrier.
  template <int Count>
  ORTHOBATCH_INLINE void reflect(const Number* given, int first_element, const Number* coefficients,
                                 int first, int end) const {
    // Each reflector meets the columns as those before it have left them, which their products make up for.
    Number overlaps[Count * Count];
    if constexpr (Count > 1) multiply<Count, Count>(given, given, first_element, overlaps);
    for_blocks(first, end, [&]<int Width>(int index) ORTHOBATCH_INLINE_LAMBDA {
      Number weights[Count * Width];
      multiply<Count, Width>(given, column(index), first_element, weights);
      ORTHOBATCH_UNROLL
      for (int i = 0; i < Count * Width; ++i) {
        const int own = i / Width;
        ORTHOBATCH_UNROLL
        for (int before = 0; before < own; ++before)
          weights[i] =
              add_product(weights[i], overlaps[own * Count + before], weights[before * Width + i % Width]);
        weights[i] = weights[i] * coefficients[own];
      }
      add<Count, Width>(given, column(index), first_element, weights);
    });
    team.barrier();
  }

  /// Calls `visit.operator()<Width>(first of Width columns)` for this group's share of a range.
  template <class Visit>
  ORTHOBATCH_INLINE void for_blocks(int first, int end, const Visit& visit) const {
    constexpr int width = blocking.columns;
    const int rest = width == 1 ? first : end - (end - first) % width;
    if constexpr (width > 1) {
      for (int index = first + team.group() * width; index < rest; index += team.groups() * width)
        visit.template operator()<width>(index);
    }
    for (int index = rest + team.group(); index < end; index += team.groups())
      visit.template operator()<1>(index);
  }

  /// products[i x Width + j] is left(i)^H right(j).
  template <int Count, int Width>
  ORTHOBATCH_INLINE void multiply(const Number* left, const Number* right, int first_element,
                                  Number (&products)[Count * Width]) const {
    sum_rows<summed_together>(team, elements - first_element, products,
                              [&](int offset, Number(&sums)[Count * Width]) ORTHOBATCH_INLINE_LAMBDA {
                                const int row = first_element + offset;
                                ORTHOBATCH_UNROLL
                                for (int i = 0; i < Count * Width; ++i) {
                                  sums[i] = add_product(sums[i], conjugate(left[i / Width * stride + row]),
                                                        right[i % Width * stride + row]);
                                }
                              });
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count * Width; ++i) products[i] = folded(products[i], Sum{});
  }

  template <int Count, int Width>
  ORTHOBATCH_INLINE void add(const Number* given, Number* targets, int first_element,
                             const Number (&weights)[Count * Width]) const {
    over_lanes(team, first_element, elements, [&](int row) ORTHOBATCH_INLINE_LAMBDA {
      Number parts[Count];
      ORTHOBATCH_UNROLL
      for (int i = 0; i < Count; ++i) parts[i] = given[i * stride + row];
      ORTHOBATCH_UNROLL
      for (int j = 0; j < Width; ++j) {
        Number sum = targets[j * stride + row];
        ORTHOBATCH_UNROLL
        for (int i = 0; i < Count; ++i) sum = add_product(sum, parts[i], weights[i * Width + j]);
        targets[j * stride + row] = sum;
      }
    });
  }

  /// The sum of a column's squares below a row, which may be -1.
  [[nodiscard]] ORTHOBATCH_INLINE Real squares_below(const Number* entries, int row) const {
    const int first = (row + span) / span;
    Real square[1];
    sum_rows<summed_rows<Number>>(team, elements - first, square,
                                  [&](int offset, Real(&sum)[1]) ORTHOBATCH_INLINE_LAMBDA {
                                    sum[0] = add_square(sum[0], entries[first + offset]);
                                  });
    const auto zero = from_real<Number>(0);
    if (span > 1 && row >= 0)
      square[0] = add_square(square[0], by_row(first - 1, row, zero, zero, entries[first - 1]));
    return folded(square[0], Sum{});
  }

  /// Finishes column `step`, and writes its reflector to `own` from element `first` on.
  ORTHOBATCH_INLINE void find_reflector(int step, Number* own, int first, Number* taus) const {
    const auto zero = from_real<Number>(0);
    Number* entries = column(step);
    const int pivot = step / span;
    const Number head = entries[pivot];
    const Number alpha = entry(entries, step);
    const Reflector<Number> reflector = make_reflector(alpha, squares_below(entries, step));
    team.sync_lanes();
    over_lanes(team, first, pivot, [&](int i) ORTHOBATCH_INLINE_LAMBDA { own[i] = zero; });
    over_lanes(team, pivot + 1, elements,
               [&](int i) ORTHOBATCH_INLINE_LAMBDA { own[i] = entries[i] = entries[i] * reflector.inverse; });
    if (team.lane() != 0) return;
    const Number tail = head * reflector.inverse;
    own[pivot] = by_row(pivot, step, zero, from_real<Number>(1), tail);
    entries[pivot] = by_row(pivot, step, head, from_real<Number>(reflector.beta), tail);
    taus[step] = reflector.tau;
  }
};

}  // namespace orthobatch::detail
