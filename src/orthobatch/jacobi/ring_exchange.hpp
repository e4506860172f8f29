// Columns in registers, and their way round the ring of a matrix's lane groups.
#pragma once

#include "orthobatch/backend/scratch_access.hpp"
#include "orthobatch/jacobi/register_seat.hpp"
#include "orthobatch/jacobi/rotation.hpp"

namespace orthobatch::detail {

/// One lane's rows of a column of A, then those of the same column of V. Padding is zero.
template <class Number, int Entries>
struct RegisterColumn {
  using Real = RealOf<Number>;
  static constexpr int reals = 2 + (RealNumber<Number> ? Entries : 2 * Entries);

  Number entries[Entries];
  ColumnState<Real> state;

  /// The column as `reals` reals, in the order in which a round needs them. `index` must be a constant.
  ORTHOBATCH_INLINE Real& real(int index) {
    if (index < 2) return index == 0 ? state.squared_norm : state.weight;
    if constexpr (RealNumber<Number>) {
      return entries[index - 2];
    } else {
      return index % 2 == 0 ? entries[index / 2 - 1].real : entries[index / 2 - 1].imaginary;
    }
  }
};

/// Hands a block of two columns to the group before this one, through scratch. A thread writes to the place
/// that it last read, so one barrier in a step orders both accesses. Every thread of the team makes each call.
template <class Column, bool Split, LaneTeam Team>
class RingExchange {
  using Real = typename Column::Real;
  static constexpr int block = ring_columns / 2;
  static constexpr int moved = Split ? 1 : block;
  static constexpr int reals = moved * Column::reals;
  static constexpr int chunks = divide_up(reals, Chunk<Real>::size);

 public:
  ORTHOBATCH_INLINE RingExchange(const RegisterSeat<Team>& seat, Column (&columns)[ring_columns])
      : seat_(seat), columns_(columns) {}

  /// Starts to move the first or the second block, if `moves`.
  ORTHOBATCH_INLINE void send(bool moves, bool first_block) {
    first_moves_ = moves && first_block;
    second_moves_ = moves && !first_block;
    Chunk<Real>* outgoing = place();
    group_ = group_ + 1 == seat_.groups ? 0 : group_ + 1;
    if constexpr (Split) {
      write(0, outgoing);
      read(0);
      seat_.sync_matrix();
    }
    write(block - moved, outgoing);
  }

  /// Completes the last `send`, if there is one.
  ORTHOBATCH_INLINE void receive() {
    read(block - moved);
    first_moves_ = second_moves_ = false;
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE Chunk<Real>* place() const {
    return seat_.template at<Chunk<Real>>() + seat_.thread_in(group_) * exchange_chunks(reals, sizeof(Real));
  }

  /// Calls `visit(element of a chunk, register)` for one chunk of the columns from `slot` on.
  template <class Visit>
  ORTHOBATCH_INLINE void for_reals(int slot, int chunk, const Visit& visit) const {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Chunk<Real>::size; ++i) {
      const int index = chunk * Chunk<Real>::size + i;
      if (index < reals) visit(i, columns_[slot + index % moved].real(index / moved));
    }
  }

  [[nodiscard]] ORTHOBATCH_INLINE Chunk<Real> gather(int slot, int chunk) const {
    Chunk<Real> result{};
    for_reals(slot, chunk, [&](int i, Real& real) ORTHOBATCH_INLINE_LAMBDA { result.reals[i] = real; });
    return result;
  }

  ORTHOBATCH_INLINE void write(int column, Chunk<Real>* outgoing) const {
    ORTHOBATCH_UNROLL
    for (int chunk = 0; chunk < chunks; ++chunk) {
      store_if(second_moves_, outgoing + chunk, gather(block + column, chunk));
      store_if(first_moves_, outgoing + chunk, gather(column, chunk));
    }
  }

  ORTHOBATCH_INLINE void read(int column) const {
    seat_.sync_matrix();
    const Chunk<Real>* incoming = place();
    ORTHOBATCH_UNROLL
    for (int chunk = 0; chunk < chunks; ++chunk) {
      read_chunk(second_moves_, incoming, block + column, chunk);
      read_chunk(first_moves_, incoming, column, chunk);
    }
  }

  ORTHOBATCH_INLINE void read_chunk(bool moves, const Chunk<Real>* incoming, int slot, int chunk) const {
    Chunk<Real> values = gather(slot, chunk);
    load_if(moves, incoming + chunk, values);
    for_reals(slot, chunk, [&](int i, Real& real) ORTHOBATCH_INLINE_LAMBDA { real = values.reals[i]; });
  }

  const RegisterSeat<Team>& seat_;
  Column (&columns_)[ring_columns];
  int group_ = seat_.group;  ///< Whose place this thread reads and writes next.
  bool first_moves_ = false;
  bool second_moves_ = false;
};

}  // namespace orthobatch::detail
