// One matrix with run-time extents and any strides, and a team's loops over it.
#pragma once

#include "orthobatch/core/reductions.hpp"
#include "orthobatch/core/references.hpp"
#include "orthobatch/core/scaling.hpp"

namespace orthobatch::detail {

/// A vector is one column.
template <class Value>
struct Dense : MatrixReference<Value> {
  int rows;
  int columns;
  bool given;  ///< False for an output that is not wanted, whose extents are 0.

  [[nodiscard]] ORTHOBATCH_INLINE Value& operator[](int row) const { return (*this)(row, 0); }
  [[nodiscard]] ORTHOBATCH_INLINE Dense block(int row, int column, int height, int width) const {
    if (!given) return {};
    const std::int64_t offset =
        height > 0 && width > 0 ? row * this->row_stride + column * this->column_stride : 0;
    return {{this->data + offset, this->row_stride, this->column_stride}, height, width, true};
  }
  [[nodiscard]] ORTHOBATCH_INLINE Dense leading(int height, int width = 1) const {
    return block(0, 0, height, width);
  }
  [[nodiscard]] ORTHOBATCH_INLINE Dense columns_from(int first, int end) const {
    return block(0, first, rows, end - first);
  }
  [[nodiscard]] ORTHOBATCH_INLINE Dense column(int index) const {
    return {{this->data + index * this->column_stride, this->row_stride, 0}, rows, 1, true};
  }
  /// This and `mirrored` reverse the rows or the columns, of which there are some.
  [[nodiscard]] ORTHOBATCH_INLINE Dense upside_down() const {
    return {{this->data + (rows - 1) * this->row_stride, -this->row_stride, this->column_stride},
            rows,
            columns,
            given};
  }
  [[nodiscard]] ORTHOBATCH_INLINE Dense mirrored() const { return transposed().upside_down().transposed(); }
  [[nodiscard]] ORTHOBATCH_INLINE Dense transposed() const {
    return {{this->data, this->column_stride, this->row_stride}, columns, rows, given};
  }
  /// Whether it has these extents, or is not wanted.
  [[nodiscard]] ORTHOBATCH_INLINE bool fits(int height, int width = 1) const {
    return !given || (rows == height && columns == width);
  }
  [[nodiscard]] ORTHOBATCH_INLINE int order() const { return at_most(rows, columns); }
  template <std::same_as<const Value> Constant>
  ORTHOBATCH_INLINE operator Dense<Constant>() const {
    return {{this->data, this->row_stride, this->column_stride}, rows, columns, given};
  }
};

template <class Value>
ORTHOBATCH_INLINE int long_side(const Dense<Value>& matrix) {
  return at_least(matrix.rows, matrix.columns);
}

/// An argument that is only read, and whose scalar is deduced from another.
template <class Scalar>
using Input = std::type_identity_t<Dense<const Scalar>>;

/// A caller's work array. A real takes a whole scalar's cell.
template <SupportedScalar Scalar>
struct Work {
  Scalar* data;
  std::int64_t stride;
  std::size_t size;

  /// Columns have an odd length, so that those of different groups lie in different banks.
  static ORTHOBATCH_INLINE constexpr std::size_t cells(std::size_t rows, std::size_t columns) {
    return (rows | 1U) * columns;
  }

  ORTHOBATCH_INLINE Dense<Scalar> take(int rows, int columns) {
    return {{advance(cells(rows, columns)), stride, (rows | 1) * stride}, rows, columns, true};
  }
  template <class Value = Scalar>
  ORTHOBATCH_INLINE Dense<Value> take_vector(int rows) {
    constexpr int parts = ComplexScalar<Scalar> && !ComplexScalar<Value> ? 2 : 1;
    return {{reinterpret_cast<Value*>(advance(rows)), stride * parts, 0}, rows, 1, true};
  }

 private:
  ORTHOBATCH_INLINE Scalar* advance(std::size_t count) {
    Scalar* first = data;
    size -= count;
    if (size > 0) data += static_cast<std::int64_t>(count) * stride;
    return first;
  }
};

template <LaneTeam Team, class Visit>
ORTHOBATCH_INLINE void over_entries(const Team& team, int rows, int columns, const Visit& visit) {
  over_groups(team, 0, columns, [&](int column) ORTHOBATCH_INLINE_LAMBDA {
    over_lanes(team, 0, rows, [&](int row) ORTHOBATCH_INLINE_LAMBDA { visit(row, column); });
  });
}

/// Writes the number `entry(row, column)` to each place.
template <LaneTeam Team, SupportedScalar Scalar, class Entry>
ORTHOBATCH_INLINE void assign(const Team& team, const Dense<Scalar>& target, const Entry& entry) {
  over_entries(team, target.rows, target.columns, [&](int row, int column) ORTHOBATCH_INLINE_LAMBDA {
    target(row, column) = to_scalar<Scalar>(entry(row, column));
  });
}

template <LaneTeam Team, SupportedScalar... Scalars>
ORTHOBATCH_INLINE void fill_with_nan(const Team& team, const Dense<Scalars>&... targets) {
  (assign(team, targets,
          [](int, int) {
            return map_parts(NumberOf<Scalars>{}, [](auto part) { return Limits<decltype(part)>::nan; });
          }),
   ...);
}

/// The `larger_power` of a column, in every lane of the group.
template <LaneTeam Team, class Value>
ORTHOBATCH_INLINE auto column_power(const Team& team, const Dense<Value>& matrix, int column) {
  RealOf<std::remove_const_t<Value>> largest[1] = {0};
  over_lanes(team, 0, matrix.rows, [&](int row) ORTHOBATCH_INLINE_LAMBDA {
    largest[0] = larger_power(largest[0], to_number(matrix(row, column)));
  });
  reduce_lanes(team, largest, Largest{});
  return largest[0];
}

/// The largest `measure(column)` that any group finds, in every thread. It leaves them in `each`, and ends
/// with a barrier.
template <LaneTeam Team, std::floating_point Real, class Measure>
ORTHOBATCH_INLINE Real largest_in_team(const Team& team, int columns, const Dense<Real>& each,
                                       const Measure& measure) {
  over_groups(team, 0, columns, [&](int column) ORTHOBATCH_INLINE_LAMBDA {
    const Real own = measure(column);
    if (team.lane() == 0) each[column] = own;
  });
  team.barrier();
  Real largest = 0;
  for (int column = 0; column < columns; ++column) largest = larger(largest, each[column]);
  team.barrier();
  return largest;
}

template <LaneTeam Team, class Value, std::floating_point Real>
ORTHOBATCH_INLINE Real matrix_power(const Team& team, const Dense<Value>& matrix, const Dense<Real>& powers) {
  return largest_in_team(team, matrix.columns, powers, [&](int column) ORTHOBATCH_INLINE_LAMBDA {
    return column_power(team, matrix, column);
  });
}

/// The sum of the squares of `entry(row)` over a range, in every lane of the group.
template <class Real, LaneTeam Team, class Entry>
ORTHOBATCH_INLINE Real sum_squares(const Team& team, int first, int end, const Entry& entry) {
  Real total[1];
  sum_rows<summed_rows<decltype(entry(0))>>(team, end - first, total,
                                            [&](int row, Real(&sum)[1]) ORTHOBATCH_INLINE_LAMBDA {
                                              sum[0] = add_square(sum[0], entry(first + row));
                                            });
  return total[0];
}

/// The sum of `left(i) right(i)`, by one thread.
template <class Number, class Left, class Right>
ORTHOBATCH_INLINE Number sum_products(int first, int end, const Left& left, const Right& right) {
  Number sum{};
  for (int i = first; i < end; ++i) sum = add_product(sum, left(i), right(i));
  return sum;
}

/// What brings a matrix's largest entry to between 4 and 8, unless it is subnormal. `largest` is its
/// `larger_power`.
template <std::floating_point Real>
ORTHOBATCH_INLINE MatrixScale<Real> moderate_scale(Real largest) {
  return choose_scale(largest, Real{4});
}

/// Whether a result of this size was found without overflow, and without rounding to subnormals.
template <std::floating_point Real>
ORTHOBATCH_INLINE bool is_ordinary(Real size) {
  constexpr Real margin = Limits<Real>::epsilon * Limits<Real>::epsilon;
  return size > Limits<Real>::smallest_normal / margin && size < Limits<Real>::largest * margin;
}

}  // namespace orthobatch::detail
