// A column in registers, and its way through scratch.
#pragma once

#include "orthobatch/core/integers.hpp"
#include "orthobatch/jacobi/rotation.hpp"

namespace orthobatch::detail {

/// One lane's rows of a column of A, then those of the same column of V. Padding is zero.
template <class Number, int Entries>
struct RegisterColumn {
  using Real = RealOf<Number>;
  static constexpr int entry_reals = RealNumber<Number> ? Entries : 2 * Entries;

  Number entries[Entries];
  ColumnState<Real> state;

  /// Numbers the reals of `count` columns: all entries, then all states. `index` must be a constant.
  static ORTHOBATCH_INLINE Real& real(RegisterColumn* columns, int count, int index) {
    if (index >= count * entry_reals) {
      ColumnState<Real>& state = columns[(index - count * entry_reals) / 2].state;
      return index % 2 == count * entry_reals % 2 ? state.squared_norm : state.weight;
    }
    RegisterColumn& column = columns[index / entry_reals];
    if constexpr (RealNumber<Number>) {
      return column.entries[index % entry_reals];
    } else {
      Number& entry = column.entries[index % entry_reals / 2];
      return index % 2 == 0 ? entry.real : entry.imaginary;
    }
  }
};

/// What one instruction moves to or from scratch.
template <class Real>
struct alignas(16) Chunk {
  static constexpr int size = 16 / sizeof(Real);
  Real reals[size];
};

template <int Count, class Column, class Real>
ORTHOBATCH_INLINE void send(Column* columns, Chunk<Real>* place) {
  constexpr int reals = Count * (Column::entry_reals + 2);
  ORTHOBATCH_UNROLL
  for (int first = 0; first < reals; first += Chunk<Real>::size) {
    Chunk<Real> chunk{};
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Chunk<Real>::size; ++i) {
      if (first + i < reals) chunk.reals[i] = Column::real(columns, Count, first + i);
    }
    *place++ = chunk;
  }
}

template <int Count, class Column, class Real>
ORTHOBATCH_INLINE void receive(Column* columns, const Chunk<Real>* place) {
  constexpr int reals = Count * (Column::entry_reals + 2);
  ORTHOBATCH_UNROLL
  for (int first = 0; first < reals; first += Chunk<Real>::size) {
    const Chunk<Real> chunk = *place++;
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Chunk<Real>::size; ++i) {
      if (first + i < reals) Column::real(columns, Count, first + i) = chunk.reals[i];
    }
  }
}

}  // namespace orthobatch::detail
