// A pass on a CPU thread, with its tile on the stack. A SIMD pack holds one entry of several small matrices,
// or several rows of a large one.
#pragma once

#include "orthobatch/backend/transpose.hpp"
#include "orthobatch/householder/memory_columns.hpp"

namespace orthobatch::detail {

/// The numbers of a column on the stack: odd, so that columns don't compete for cache sets.
ORTHOBATCH_INLINE constexpr int stack_stride(int rows, int span) { return divide_up(rows, span) | 1; }

/// The columns and a block of reflectors; then for each column a tau and a factor.
ORTHOBATCH_INLINE constexpr std::size_t stack_numbers(int rows, int columns, const MemoryBlocking& blocking) {
  return std::size_t{1} * stack_stride(rows, blocking.span) * (columns + blocking.reflectors) +
         std::size_t{2} * columns;
}

template <SupportedScalar Scalar, class Real, MemoryBlocking blocking>
class MemoryPass {
  using Number = NumberOf<Scalar, Real>;
  using Mask = MaskOf<Real>;
  static constexpr int span = blocking.span;
  static constexpr int block = blocking.reflectors;
  static constexpr int width = RealTraits<Real>::width;

 public:
  /// `memory` holds `stack_numbers`.
  KOKKOS_INLINE_FUNCTION MemoryPass(const Pass<Scalar>& pass, const PassPart& part, const SoloTeam& team,
                                    Number* memory)
      : pass_(pass),
        part_(part),
        stride_(stack_stride(pass.shape.tile_rows, span)),
        columns_{team,
                 memory,
                 memory + stride_ * part.columns,
                 stride_,
                 divide_up(pass.shape.tile_rows, span),
                 part.columns},
        taus_(columns_.vector(block)),
        factors_(reinterpret_cast<Real*>(taus_ + part.columns)) {}

  KOKKOS_INLINE_FUNCTION void run() const {
    if (part_.matrices <= 0) return;
    start();
    const Mask finite = scale();
    if (pass_.factors()) {
      columns_.factor(part_.steps, taus_);
    } else {
      for (int step = 0; step < part_.steps; step += block) apply_block(step);
    }
    if (pass_.shape.action != Action::Project) finish(finite);
  }

 private:
  /// Between a number's first elements and up to `count` scalars.
  template <class Value, class Move>
  static ORTHOBATCH_INLINE void move_lanes(Number& number, Value* scalars, std::int64_t step, int count,
                                           const Move& move) {
    if (count < width) {
      for (int lane = 0; lane < count; ++lane) move(number, lane, scalars[lane * step]);
      return;
    }
    Number local = number;  // Can't alias the scalars, so that the moves merge.
    ORTHOBATCH_UNROLL
    for (int lane = 0; lane < width; ++lane) move(local, lane, scalars[lane * step]);
    if constexpr (std::is_const_v<Value>) number = local;
  }

  /// Between `count` numbers and as many adjacent scalars of each of a full pack's matrices. It takes whole
  /// squares of reals, and returns how many numbers those hold.
  template <class Value>
  static ORTHOBATCH_INLINE int move_squares(Number* numbers, Value* scalars, std::int64_t step, int count) {
    using Float = RealOf<Scalar>;
    constexpr int parts = ComplexScalar<Scalar> ? 2 : 1;
    constexpr int side = at_least(width / parts, 1);  // A pack is one real in a GPU compiler's pass.
    int moved = 0;
    for (; moved + side <= count; moved += side) {
      auto* packs = reinterpret_cast<Float*>(numbers + moved);
      if constexpr (std::is_const_v<Value>) {
        transpose_square(reinterpret_cast<const Float*>(scalars + moved), step * parts, packs, width);
      } else {
        transpose_square(packs, width, reinterpret_cast<Float*>(scalars + moved), step * parts);
      }
    }
    return moved;
  }

  /// Calls `move(number, its element, scalar)` for rows `first` to `end` of some columns of an operand's
  /// tile.
  template <class Value, class Move>
  ORTHOBATCH_INLINE void transfer(const Operand<Value>& operand, int first_column, int count, int first,
                                  int end, Number* numbers, const Move& move) const {
    const MatrixReference<Value> tile = operand.tile(part_.first_matrix, part_.tile, first_column);
    if constexpr (span == 1) {
      const std::int64_t step = operand.data.matrix_stride;
      const bool adjacent = tile.row_stride == 1 && part_.matrices == width;
      for (int index = 0; index < count; ++index) {
        int row = first;
        if (adjacent)
          row += move_squares(numbers + index * stride_ + row, &tile(row, index), step, end - row);
        for (; row < end; ++row)
          move_lanes(numbers[index * stride_ + row], &tile(row, index), step, part_.matrices, move);
      }
    } else {
      const auto move_element = [&](int i, int index, std::int64_t step) ORTHOBATCH_INLINE_LAMBDA {
        move_lanes(numbers[index * stride_ + i], &tile(i * span, index), step, end - i * span, move);
      };
      const int elements = divide_up(end, span);
      if (tile.row_stride == 1) {
        for (int index = 0; index < count; ++index) {
          for (int i = first / span; i < elements; ++i) move_element(i, index, 1);
        }
      } else {
        for (int i = first / span; i < elements; ++i) {
          for (int index = 0; index < count; ++index) move_element(i, index, tile.row_stride);
        }
      }
    }
  }

  /// Rows before `first` may be left out. What the operand doesn't fill is zero.
  KOKKOS_FUNCTION void load(const Operand<const Scalar>& operand, int first_column, int count, int first,
                            int end, Number* numbers) const {
    const int filled = span == 1 && part_.matrices < width ? 0 : end / span;
    for (int index = 0; index < count; ++index) {
      for (int i = filled; i < columns_.elements; ++i) numbers[index * stride_ + i] = from_real<Number>(0);
    }
    if (first >= end) return;
    transfer(operand, first_column, count, first, end, numbers,
             [](Number& number, int lane, const Scalar& scalar)
                 ORTHOBATCH_INLINE_LAMBDA { set_scalar(number, lane, scalar); });
  }

  KOKKOS_FUNCTION void store(const Operand<Scalar>& operand) const {
    transfer(operand, part_.first_column, at_most(part_.columns, operand.columns - part_.first_column), 0,
             operand.rows_in(part_.tile), columns_.data,
             [](const Number& number, int lane, Scalar& scalar)
                 ORTHOBATCH_INLINE_LAMBDA { scalar = to_scalar<Scalar>(number, lane); });
  }

  /// The number whose elements are `read(matrix)` for their own matrices.
  template <class Read>
  [[nodiscard]] ORTHOBATCH_INLINE Number gather(const Read& read) const {
    auto number = from_real<Number>(0);
    for (int lane = 0; lane < (span == 1 ? part_.matrices : width); ++lane)
      set_scalar(number, lane, read(part_.first_matrix + (span == 1 ? lane : 0)));
    return number;
  }

  /// Calls `write(matrix, its element of a number)`.
  template <class Write>
  ORTHOBATCH_INLINE void scatter(const Write& write) const {
    for (int lane = 0; lane < part_.matrices; ++lane) write(part_.first_matrix + lane, lane);
  }

  template <class Map>
  ORTHOBATCH_INLINE void map_elements(Number* column, int end, const Map& map) const {
    for (int i = 0; i < end; ++i) column[i] = map(column[i]);
  }

  ORTHOBATCH_INLINE void conjugate_if_asked() const {
    for (int index = 0; pass_.conjugated && index < part_.columns; ++index)
      map_elements(columns_.column(index), columns_.elements, [](const Number& x) { return conjugate(x); });
  }

  ORTHOBATCH_INLINE void start() const {
    const int given = pass_.start == Start::Identity ? 0 : pass_.source.rows_in(part_.tile);
    load(pass_.source, part_.first_column, part_.columns, 0, given, columns_.data);
    conjugate_if_asked();
    if (pass_.start != Start::Identity && pass_.start != Start::Vectors) return;
    for (int index = 0; index < part_.columns; ++index) {
      const int row = part_.first_one + index;
      Real one(row < part_.rows ? 1 : 0);
      if (pass_.signs.wanted()) {
        one = one * sign_of(gather([&](std::int64_t matrix) {
                return pass_.signs[matrix](part_.first_column + index, 0);
              }));
      }
      columns_.write_one(columns_.column(index), 0, row, from_real<Number>(one));
    }
  }

  /// Returns which matrices are finite.
  ORTHOBATCH_INLINE Mask scale() const {
    Real least(1);
    if (!pass_.scales_columns()) return least > Real(0);
    for (int index = 0; index < part_.columns; ++index) {
      const Number* column = columns_.column(index);
      Real largest(0);
      for (int i = 0; i < columns_.elements; ++i) largest = larger_power(largest, column[i]);
      const Real factor = factors_[index] = column_factor(columns_.folded(largest, Largest{}));
      least = smaller(least, factor);
      if (pass_.scales.wanted())
        scatter([&](std::int64_t matrix, int lane) {
          pass_.scales[matrix](part_.tile, part_.first_column + index) = element(factor, lane);
        });
    }
    for (int index = 0; index < part_.columns; ++index) {
      const Real factor =
          factor_or_nan((pass_.factors() ? least : factors_[index]) > Real(0), factors_[index]);
      factors_[index] = factor;
      map_elements(columns_.column(index), columns_.elements, [&](const Number& x) { return x * factor; });
    }
    return least > Real(0);
  }

  /// A last, short block is padded with zeros.
  ORTHOBATCH_INLINE void apply_block(int first_step) const {
    const int count = at_most(part_.steps - first_step, block);
    const int lowest =
        at_most(reflector_at(pass_, part_, first_step), reflector_at(pass_, part_, first_step + count - 1));
    const int first_element = columns_.element_of(part_.first_pivot + lowest);
    const Action action = span == 1 ? Action::Reflect : pass_.shape.action;
    Number coefficients[block];
    for (int i = 0; i < block; ++i) {
      const bool exists = i < count;
      const int reflector = reflector_at(pass_, part_, first_step + i);
      const int pivot = part_.first_pivot + reflector;
      load(pass_.vectors, reflector, 1, at_least(pivot + 1, 0), exists ? part_.rows : 0, columns_.vector(i));
      coefficients[i] = from_real<Number>(0);
      if (!exists) continue;
      columns_.write_one(columns_.vector(i), first_element, pivot,
                         from_real<Number>(pivot < part_.rows ? 1 : 0));
      if (action != Action::Reflect) continue;
      const Number tau =
          gather([&](std::int64_t matrix) { return tau_at(pass_, matrix, part_.tile, reflector); });
      coefficients[i] = coefficient_of(tau, !pass_.given_taus.wanted(), pass_.adjoint);
    }
    if (action == Action::Reflect) {
      const int first = pass_.triangular ? at_least(part_.first_pivot + lowest - part_.first_one, 0) : 0;
      columns_.template reflect<block>(columns_.vectors, first_element, coefficients, first, part_.columns);
    } else if constexpr (span > 1) {
      exchange_weights(first_step, count, first_element);
    }
  }

  ORTHOBATCH_INLINE void exchange_weights(int first_step, int count, int first_element) const {
    const bool projects = pass_.shape.action == Action::Project;
    const int tiles = projects ? pass_.shape.tiles() : 1;
    columns_.for_blocks(0, part_.columns, [&]<int Width>(int index) ORTHOBATCH_INLINE_LAMBDA {
      const auto weight = [&](int i) -> Scalar& {
        const int row =
            reflector_at(pass_, part_, first_step + i / Width) * tiles + (projects ? part_.tile : 0);
        return pass_.weights[part_.first_matrix](row, part_.first_column + index + i % Width);
      };
      Number weights[block * Width];
      if (projects) {
        columns_.template multiply<block, Width>(columns_.vectors, columns_.column(index), first_element,
                                                 weights);
        for (int i = 0; i < count * Width; ++i) weight(i) = to_scalar<Scalar>(weights[i]);
      } else {
        for (int i = 0; i < block * Width; ++i)
          weights[i] =
              gather([value = i < count * Width ? weight(i) : Scalar{}](std::int64_t) { return value; });
        columns_.template add<block, Width>(columns_.vectors, columns_.column(index), first_element, weights);
      }
    });
  }

  ORTHOBATCH_INLINE void finish(const Mask& finite) const {
    Mask overflows{};
    if (pass_.scales_columns() && !pass_.scales.wanted()) {
      for (int index = 0; index < part_.columns; ++index) overflows = overflows || unscale(index);
    }
    if (pass_.status.wanted()) {
      scatter([&](std::int64_t matrix, int lane) {
        report_status(pass_, matrix, status_of(element(finite, lane), element(overflows, lane)));
      });
    }
    for (int index = 0; span > 1 && pass_.squares.wanted() && index < part_.columns; ++index) {
      const Real squares =
          columns_.squares_below(columns_.column(index), part_.tile == 0 ? part_.columns - 1 : -1);
      pass_.squares[part_.first_matrix](part_.tile, index) = element(squares, 0);
    }
    conjugate_if_asked();
    if (pass_.target.wanted()) store(pass_.target);
    if (pass_.target.wanted() && pass_.factors()) store_taus();
    if (pass_.triangle.wanted()) store_triangle();
  }

  /// Returns where the column overflows.
  ORTHOBATCH_INLINE Mask unscale(int index) const {
    Number* column = columns_.column(index);
    const int last = pass_.factors() ? at_most(index, part_.rows - 1) : part_.rows - 1;
    const int end = last / span;
    Unscaling<Real> undo{power_reciprocal(factors_[index]), {}};
    if (any(factors_[index] < Real(1))) {
      Real size(0);
      for (int i = 0; i <= end; ++i) size = larger(size, magnitude(column[i]));
      undo = unscaling(factors_[index], columns_.folded(size, Largest{}), part_.steps);
    }
    map_elements(column, end, [&](const Number& x) { return x * undo.multiplier; });
    const Number unscaled = column[end] * undo.multiplier;
    column[end] = columns_.by_row(end, last, unscaled, unscaled, column[end]);
    return undo.overflows;
  }

  ORTHOBATCH_INLINE void store_taus() const {
    for (int index = 0; index < part_.steps; ++index) {
      const bool apart = pass_.taus.wanted();
      const Number tau = apart ? taus_[index] : signed_tau(taus_[index], beta(index));
      scatter([&](std::int64_t matrix, int lane) {
        (apart ? pass_.taus[matrix](index, 0) : pass_.target.tile(matrix, part_.tile)(index, index)) =
            to_scalar<Scalar>(tau, lane);
      });
    }
  }

  [[nodiscard]] ORTHOBATCH_INLINE Real beta(int index) const {
    // A sum would lose the sign of a zero.
    const Real diagonal = real_part(columns_.column(index)[index / span]);
    return span == 1 ? diagonal : Real(element(diagonal, index % span));
  }

  ORTHOBATCH_INLINE void store_triangle() const {
    const int elements = divide_up(pass_.triangle.rows_in(part_.tile), span);
    Real* signs = reinterpret_cast<Real*>(columns_.vectors);
    for (int i = 0; i < elements; ++i) signs[i] = Real(1);
    for (int row = 0; pass_.non_negative && row < part_.steps; ++row) {
      if constexpr (span == 1) {
        signs[row] = sign_of(beta(row));
      } else {
        set_element(signs[row / span], row % span, element(sign_of(beta(row)), 0));
      }
    }
    for (int index = 0; index < part_.columns; ++index) {
      Number* column = columns_.column(index);
      for (int i = 0; i < elements; ++i) {
        const Number entry = column[i] * signs[i];
        column[i] = columns_.by_row(i, index, entry, entry, entry * Real(0));
      }
    }
    store(pass_.triangle);
  }

  const Pass<Scalar>& pass_;
  const PassPart part_;
  int stride_;
  const MemoryColumns<Number, blocking, SoloTeam> columns_;
  Number* taus_;
  Real* factors_;
};

}  // namespace orthobatch::detail
