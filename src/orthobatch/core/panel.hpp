// Columns that a team keeps in registers while it works down their rows, with run-time sizes.
#pragma once

#include "orthobatch/backend/opaque.hpp"
#include "orthobatch/backend/slice_team.hpp"
#include "orthobatch/core/dense.hpp"
#include "orthobatch/core/panel_tuning.hpp"

namespace orthobatch::detail {

/// A CPU is faster on the matrix where it lies. Tests emulate a GPU's teams.
template <LaneTeam Team>
inline constexpr bool has_panels = in_device_pass || !std::derived_from<Team, SoloTeam>;

template <SupportedScalar Scalar, LaneTeam Team>
inline constexpr PanelShape panel_of = panel_shape(kind_of<Scalar>, std::same_as<Team, SoloTeam>);

/// The team with the lanes that suit such a matrix: enough to hold it, and more while a warp has idle ones.
template <SupportedScalar Scalar, LaneTeam Team>
ORTHOBATCH_INLINE auto for_panels(const Team& team, int rows, int columns) {
  return regrouped(team, [=](int lanes, int threads_in_warp) {
    constexpr PanelShape shape = panel_of<Scalar, Team>;
    return rows > shape.rows * lanes ||
           (rows > shape.band * lanes &&
            2 * lanes * at_most(divide_up(columns, shape.columns), threads_in_warp) <= threads_in_warp);
  });
}

template <SupportedScalar Scalar, LaneTeam Team>
ORTHOBATCH_INLINE bool holds_panels(const Team& team, int rows) {
  constexpr int height = panel_of<Scalar, Team>.rows;
  return rows <= height * team.lanes();
}

/// Each lane group holds some adjacent columns, whose rows are dealt in turn to its lanes. A step works on
/// the rows from its own on, and drops those that it finishes. So its own row is always a lane's first, no
/// index depends on the step, and the loop over steps needn't be unrolled.
///
/// All groups that share a warp make the same calls.
template <SupportedScalar Scalar, LaneTeam Team>
class Panel {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  static constexpr int band = panel_of<Scalar, Team>.band;
  static constexpr int height = panel_of<Scalar, Team>.rows;

 public:
  static constexpr int slots = panel_of<Scalar, Team>.columns;
  using Weights = Number[slots];

  /// The columns of a whole team's panel.
  static ORTHOBATCH_INLINE int width(const Team& team) { return slots * team.groups(); }

  /// The rows above `step` are left out.
  ORTHOBATCH_INLINE Panel(const Team& team, int rows, int first_column, int step = 0)
      : team_(team),
        column_(first_column + slots * team.group()),
        row_((step & -team.lanes()) + team.lane()),
        own_(count_from(row_, rows)),
        most_(count_from(row_ - team.lane(), rows)) {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < height; ++i) over_slots([&](int slot) { entries_[i][slot] = Number{}; });
  }

  [[nodiscard]] ORTHOBATCH_INLINE int column(int slot) const { return column_ + slot; }
  /// Whether this lane has the step's own row, which is then its `head`.
  [[nodiscard]] ORTHOBATCH_INLINE bool has(int step) const { return row_ == step; }
  [[nodiscard]] ORTHOBATCH_INLINE const Number& head(int slot) const { return entries_[0][slot]; }

  template <class Visit>
  static ORTHOBATCH_INLINE void over_slots(const Visit& visit) {
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) visit(slot);
  }

  /// Calls `visit(row, slot, entry)` for each of this thread's rows that the matrix has.
  template <class Visit>
  ORTHOBATCH_INLINE void over_entries(const Visit& visit) {
    int row = row_;
    over_rows([&](int i) ORTHOBATCH_INLINE_LAMBDA {
      if (i < own_)
        over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA { visit(row, slot, entries_[i][slot]); });
      row = opaque(row + team_.lanes());
    });
  }

  /// A step adds multiples of one vector to the columns. This reads its rows below the step's.
  ORTHOBATCH_INLINE void fetch_vector(const Input<Scalar>& source, int step, Real head,
                                      bool conjugated = false) {
    const Scalar* next = source.data + row_ * source.row_stride;
    const std::int64_t distance = opaque(team_.lanes()) * source.row_stride;
    over_rows([&](int i) ORTHOBATCH_INLINE_LAMBDA {
      const Number entry = is_below(i, step) ? to_number(*next) : Number{};
      vector_[i] = select(conjugated, conjugate(entry), entry);
      next += distance;
    });
    if (has(step)) vector_[0] = from_real<Number>(head);
  }

  /// The vector becomes a column's rows below the step's. Returns the column's entry in that row.
  ORTHOBATCH_INLINE Number take_vector(int slot, int step) {
    const auto entry = [&](int i) ORTHOBATCH_INLINE_LAMBDA {
      Number found = entries_[i][0];
      over_slots([&](int other)
                     ORTHOBATCH_INLINE_LAMBDA { found = select(other == slot, entries_[i][other], found); });
      return found;
    };
    over_rows([&](int i)
                  ORTHOBATCH_INLINE_LAMBDA { vector_[i] = select(is_below(i, step), entry(i), Number{}); });
    Number own[1] = {select(has(step), entry(0), Number{})};
    if (team_.lanes() > 1) reduce_lanes(team_, own, Sum{});
    return own[0];
  }

  /// Multiplies the vector, gives it a one in the step's row, and writes the rows below if `writes`.
  ORTHOBATCH_INLINE void store_vector(const Dense<Scalar>& target, int step, const Number& factor,
                                      bool writes) {
    Scalar* next = target.data + row_ * target.row_stride;
    const std::int64_t distance = opaque(team_.lanes()) * target.row_stride;
    over_rows([&](int i) ORTHOBATCH_INLINE_LAMBDA {
      vector_[i] = vector_[i] * factor;
      if (writes && is_below(i, step)) *next = to_scalar<Scalar>(vector_[i]);
      next += distance;
    });
    if (has(step)) vector_[0] = from_real<Number>(1);
  }

  [[nodiscard]] ORTHOBATCH_INLINE Real vector_squares() const {
    Real squares[1];
    sum_over_rows(squares, [&](int i, int, const Real& sum)
                               ORTHOBATCH_INLINE_LAMBDA { return add_square(sum, vector_[i]); });
    return squares[0];
  }

  /// The vector's adjoint times each column, times a coefficient.
  ORTHOBATCH_INLINE void project(const Number& coefficient, Weights& weights) const {
    sum_over_rows(weights, [&](int i, int slot, const Number& sum) ORTHOBATCH_INLINE_LAMBDA {
      return add_product(sum, conjugate(vector_[i]), entries_[i][slot]);
    });
    over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA { weights[slot] = weights[slot] * coefficient; });
  }

  /// Adds the vector times each column's weight. With `Drop` 1, each lane drops its first row.
  template <int Drop = 0>
  ORTHOBATCH_INLINE void add(const Weights& weights) {
    over_rows([&](int i) ORTHOBATCH_INLINE_LAMBDA {
      if (i < Drop) return;
      over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA {
        entries_[i - Drop][slot] = add_product(entries_[i][slot], vector_[i], weights[slot]);
      });
    });
    move(Drop);
  }

  /// `add`, after which the next step's row is a first one.
  ORTHOBATCH_INLINE void add_and_advance(int step, const Weights& weights) {
    ((step + 1) & (team_.lanes() - 1)) == 0 ? add<1>(weights) : add(weights);
  }

  /// For steps that go up: makes the step's row a first one, with `entry(row, slot)` in rows that are new.
  template <class Entry>
  ORTHOBATCH_INLINE void retreat(int step, const Entry& entry) {
    if (step >= row_ - team_.lane()) return;
    move(-1);
    ORTHOBATCH_UNROLL
    for (int i = height - 1; i > 0; --i)
      over_slots([&](int slot) { entries_[i][slot] = entries_[i - 1][slot]; });
    over_slots([&](int slot) ORTHOBATCH_INLINE_LAMBDA { entries_[0][slot] = entry(row_, slot); });
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE int count_from(int row, int rows) const {
    return static_cast<int>(divide_up<unsigned>(at_least(rows - row, 0), team_.lanes()));
  }
  [[nodiscard]] ORTHOBATCH_INLINE bool is_below(int i, int step) const {
    return i < own_ && (i > 0 || row_ > step);
  }

  ORTHOBATCH_INLINE void move(int rows) {
    row_ += rows * team_.lanes();
    own_ -= rows;
    most_ -= rows;
  }

  /// It may pass the last row. The vector is zero there.
  template <class Visit>
  ORTHOBATCH_INLINE void over_rows(const Visit& visit) const {
    ORTHOBATCH_UNROLL
    for (int first = 0; first < height; first += band) {
      if (first > 0 && first >= most_) return;
      ORTHOBATCH_UNROLL
      for (int i = first; i < first + band; ++i) visit(i);
    }
  }

  /// `term(i, index, sum)` adds a row to one of the sums. Even and odd rows are summed apart, which halves
  /// the wait and the error.
  template <class Value, int Count, class Term>
  ORTHOBATCH_INLINE void sum_over_rows(Value (&sums)[Count], const Term& term) const {
    Value parts[2][Count] = {};
    over_rows([&](int i) ORTHOBATCH_INLINE_LAMBDA {
      ORTHOBATCH_UNROLL
      for (int index = 0; index < Count; ++index) parts[i % 2][index] = term(i, index, parts[i % 2][index]);
    });
    ORTHOBATCH_UNROLL
    for (int index = 0; index < Count; ++index) sums[index] = parts[0][index] + parts[1][index];
    reduce_lanes(team_, sums, Sum{});
  }

  const Team& team_;
  int column_;
  int row_;   ///< This lane's first.
  int own_;   ///< The rows that this lane has left.
  int most_;  ///< Those that the first lane has.
  Number entries_[height][slots];
  Number vector_[height];
};

}  // namespace orthobatch::detail
