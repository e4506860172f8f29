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
  static constexpr int parts = RealNumber<Number> ? Entries : 2 * Entries;

  Number entries[Entries];
  ColumnState<Real> state;

  /// The entries as `parts` reals. `index` must be a constant.
  ORTHOBATCH_INLINE Real& part(int index) {
    if constexpr (RealNumber<Number>) {
      return entries[index];
    } else {
      return index % 2 == 0 ? entries[index / 2].real : entries[index / 2].imaginary;
    }
  }
};

/// Hands a block of columns to the group before this one, through scratch. A thread writes to the place that
/// it last read, so one barrier for each transfer orders both accesses. Every thread of the team makes each
/// call.
template <class Column, Rung rung, LaneTeam Team>
class RingExchange {
  using Real = typename Column::Real;
  static constexpr int block = rung.columns / 2;
  /// Lanes that share the rotations keep their half of the states in the even slots.
  static constexpr int state_spacing = rung.shares ? 2 : 1;
  static constexpr int state_reals = 2 * block / state_spacing;
  static constexpr int reals = state_reals + block * Column::parts;
  static constexpr int chunks = divide_up(reals, Chunk<Real>::size);
  static constexpr int place_chunks = exchange_chunks(rung, Column::parts, sizeof(Real));
  static constexpr bool split = rung.groups == Rung::Groups::Split;
  static constexpr int early_chunks = split ? divide_up(chunks, 2) : chunks;

 public:
  ORTHOBATCH_INLINE RingExchange(const RegisterSeat<Team>& seat, Column (&columns)[rung.columns])
      : seat_(seat), columns_(columns) {}

  /// Starts to move the first or the second block, if `moves`.
  ORTHOBATCH_INLINE void send(bool moves, bool first_block) {
    first_moves_ = moves && first_block;
    second_moves_ = moves && !first_block;
    write<0, early_chunks>();
  }

  /// Completes the last `send`, if there is one.
  ORTHOBATCH_INLINE void receive() {
    read<0, early_chunks>();
    if constexpr (split) {
      write<early_chunks, chunks>();
      read<early_chunks, chunks>();
    }
    first_moves_ = second_moves_ = false;
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE Chunk<Real>* place() const {
    return seat_.template at<Chunk<Real>>() + seat_.thread_in(group_) * place_chunks;
  }

  /// Calls `visit(element of a chunk, register)` for one chunk of the block that starts at `slot`. It travels
  /// in the order in which a round needs it: the states, the rows of A, the rows of V.
  template <class Visit>
  ORTHOBATCH_INLINE void for_reals(int slot, int chunk, const Visit& visit) const {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Chunk<Real>::size; ++i) {
      const int index = chunk * Chunk<Real>::size + i;
      if (index < state_reals) {
        ColumnState<Real>& state = columns_[slot + index / 2 * state_spacing].state;
        visit(i, index % 2 == 0 ? state.squared_norm : state.weight);
      } else if (index < reals) {
        visit(i, columns_[slot + (index - state_reals) % block].part((index - state_reals) / block));
      }
    }
  }

  [[nodiscard]] ORTHOBATCH_INLINE Chunk<Real> gather(int slot, int chunk) const {
    Chunk<Real> result{};
    for_reals(slot, chunk, [&](int i, Real& real) ORTHOBATCH_INLINE_LAMBDA { result.reals[i] = real; });
    return result;
  }

  template <int First, int End>
  ORTHOBATCH_INLINE void write() {
    Chunk<Real>* outgoing = place();
    ORTHOBATCH_UNROLL
    for (int chunk = First; chunk < End; ++chunk) {
      store_if(second_moves_, outgoing + (chunk - First), gather(block, chunk));
      store_if(first_moves_, outgoing + (chunk - First), gather(0, chunk));
    }
    group_ = group_ + 1 == seat_.groups ? 0 : group_ + 1;
  }

  template <int First, int End>
  ORTHOBATCH_INLINE void read() const {
    seat_.sync_matrix();
    const Chunk<Real>* incoming = place();
    ORTHOBATCH_UNROLL
    for (int chunk = First; chunk < End; ++chunk) {
      read_chunk(second_moves_, incoming + (chunk - First), block, chunk);
      read_chunk(first_moves_, incoming + (chunk - First), 0, chunk);
    }
  }

  ORTHOBATCH_INLINE void read_chunk(bool moves, const Chunk<Real>* incoming, int slot, int chunk) const {
    Chunk<Real> values = gather(slot, chunk);
    load_if(moves, incoming, values);
    for_reals(slot, chunk, [&](int i, Real& real) ORTHOBATCH_INLINE_LAMBDA { real = values.reals[i]; });
  }

  const RegisterSeat<Team>& seat_;
  Column (&columns_)[rung.columns];
  int group_ = seat_.group;  ///< Whose place this thread reads and writes next.
  bool first_moves_ = false;
  bool second_moves_ = false;
};

}  // namespace orthobatch::detail
