// A pass on a GPU, with each team's tiles in registers.
#pragma once

#include "orthobatch/backend/rough.hpp"
#include "orthobatch/householder/register_steps.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar>
struct RegisterPassTask {
  RegisterPassTask(const Pass<Scalar>& pass, const QrLayout& layout)
      : pass(pass), layout(layout), copies(pass, layout.stage) {}

  Pass<Scalar> pass;
  QrLayout layout;
  StageCopies<Scalar> copies;
};

/// One thread's part in a pass.
template <SupportedScalar Scalar, QrRung rung, LaneTeam Team>
class RegisterPass {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  static constexpr int slots = rung.columns;
  static constexpr int rows = rung.rows;
  static constexpr int lanes = rung.lanes;
  static constexpr int height = rung.height();
  static constexpr int fixed_groups = rung.groups;
  static constexpr bool staged = rung.staged();
  static_assert(sizeof(ColumnRecord<Number>) == record_bytes(kind_of<Scalar>));

 public:
  ORTHOBATCH_INLINE RegisterPass(const RegisterPassTask<Scalar>& task, const Team& team, int team_index,
                                 std::byte* scratch)
      : task_(task),
        pass_(task.pass),
        team_(team),
        part_(part_of(task.pass, task.layout.split, team_index)),
        seat_{team, scratch + task.layout.votes, fixed_groups > 0 ? fixed_groups : task.layout.groups, false},
        places_{seat_, part_, task.layout.stage, reinterpret_cast<Scalar*>(scratch)},
        lines_(reinterpret_cast<Scalar*>(scratch + task.layout.lines)),
        records_(reinterpret_cast<ColumnRecord<Number>*>(scratch + task.layout.records) +
                 seat_.matrix * (task.layout.split.columns | 1)),
        columns_{team, part_.rows, {}} {}

  ORTHOBATCH_INLINE void run() {
    if (part_.matrices <= 0) return;
    const int first_step = places_.present() ? seat_.group : part_.steps;
    ReflectorStream<Scalar, rung, Team> stream{seat_,  pass_,      part_,     task_.layout,
                                               lines_, first_step, first_step};
    if (!pass_.factors()) stream.fetch(stream.chunk());
    start();
    Real factors[slots];
    const bool finite = scale(factors);
    const RegisterSteps<Scalar, rung, Team> steps{pass_, part_, seat_, places_, stream, columns_};
    pass_.factors() ? steps.factor(records_) : steps.apply();
    if (pass_.shape.action != Action::Project) finish(factors, finite);
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE int column(int slot) const { return places_.column(slot); }

  ORTHOBATCH_INLINE void start() {
    if (pass_.start != Start::Identity) places_.load(pass_.source, task_.copies.source, columns_);
    if (pass_.start == Start::Identity || pass_.start == Start::Vectors) write_ones();
    conjugate_if_asked();
  }

  ORTHOBATCH_INLINE void write_ones() {
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const int diagonal = part_.first_one + column(slot);
      Real one = places_.holds(slot) && diagonal < part_.rows ? 1 : 0;
      if (pass_.signs.wanted() && places_.holds(slot))
        one *= sign_of(to_number(pass_.signs[places_.matrix()](part_.first_column + column(slot), 0)));
      const int limit = diagonal - team_.lane();
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows; ++i) {
        Number& entry = columns_.entries[slot][i];
        entry = select(i * lanes > limit, entry, from_real<Number>(i * lanes == limit ? one : 0));
      }
    }
  }

  ORTHOBATCH_INLINE void conjugate_if_asked() {
    if constexpr (!RealNumber<Number>) {
      if (pass_.conjugated)
        columns_.for_each([](int, int, Number& entry) ORTHOBATCH_INLINE_LAMBDA { entry = conjugate(entry); });
    }
  }

  /// Returns whether the tile is finite, if it is factored or has a status.
  ORTHOBATCH_INLINE bool scale(Real (&factors)[slots]) {
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) factors[slot] = pass_.scales_columns() ? 0 : 1;
    if (!pass_.scales_columns()) return true;
    // Powers of two lose nothing as `Rough`s.
    columns_.find_largest(factors, [](Real largest, const Number& entry) ORTHOBATCH_INLINE_LAMBDA {
      const auto larger_of = [](Real a, Real b) {
        return Rough<Real>(a).larger_of(Rough<Real>(power_floor(b))).value();
      };
      if constexpr (RealNumber<Number>) {
        return larger_of(largest, entry);
      } else {
        return larger_of(larger_of(largest, entry.real), entry.imaginary);
      }
    });
    bool finite = true;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      factors[slot] = column_factor(factors[slot]);
      finite &= factors[slot] > 0;
    }
    if (pass_.scales.wanted()) store_row(pass_.scales, factors);
    finite = !(pass_.factors() || pass_.status.wanted()) || !seat_.any_in_matrix(!finite);
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot)
      factors[slot] = factor_or_nan(finite && factors[slot] > 0, factors[slot]);
    columns_.for_each([&](int slot, int, Number& entry)
                          ORTHOBATCH_INLINE_LAMBDA { entry = entry * factors[slot]; });
    return finite;
  }

  [[nodiscard]] ORTHOBATCH_INLINE int finished() const { return pass_.factors() ? part_.steps : 0; }
  [[nodiscard]] ORTHOBATCH_INLINE const ColumnRecord<Number>& record(int slot) const {
    return records_[column(slot)];
  }

  ORTHOBATCH_INLINE void finish(Real (&factors)[slots], bool finite) {
    const bool overflows = invert(factors);
    if (pass_.status.wanted()) {
      const Status status = status_of(finite, seat_.any_in_matrix(overflows));
      if (places_.present() && seat_.group == 0 && team_.lane() == 0)
        report_status(pass_, places_.matrix(), status);
    }
    if (pass_.taus.wanted() && places_.present() && team_.lane() == 0) {
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        if (places_.among(slot, finished()))
          pass_.taus[places_.matrix()](column(slot), 0) = to_scalar<Scalar>(record(slot).tau);
      }
    }
    if (!staged && pass_.squares.wanted()) store_squares();
    conjugate_if_asked();
    if (pass_.target.wanted() || pass_.triangle.wanted()) unscale(factors);
    if (pass_.target.wanted()) {
      places_.store(pass_.target, task_.copies.target, columns_, finished(),
                    [&](int slot) ORTHOBATCH_INLINE_LAMBDA {
                      const ColumnRecord<Number>& own = record(slot);
                      return pass_.taus.wanted() ? from_real<Number>(own.beta * factors[slot])
                                                 : signed_tau(own.tau, own.beta);
                    });
    }
    if (pass_.triangle.wanted()) store_triangle(factors);
  }

  ORTHOBATCH_INLINE void store_squares() {
    const int limit = (part_.tile == 0 ? part_.columns : 0) - team_.lane();
    Real squares[2][slots] = {};
    columns_.for_each([&](int slot, int i, const Number& entry) ORTHOBATCH_INLINE_LAMBDA {
      squares[i % 2][slot] = add_square(squares[i % 2][slot], select(i * lanes >= limit, entry, Number{}));
    });
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) squares[0][slot] += squares[1][slot];
    reduce_lanes(team_, squares[0], Sum{});
    store_row(pass_.squares, squares[0]);
  }

  /// A real for each column goes to this tile's row.
  ORTHOBATCH_INLINE void store_row(const BatchReference<Real>& target, const Real (&values)[slots]) const {
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      if (places_.holds(slot) && team_.lane() == 0)
        target[places_.matrix()](part_.tile, part_.first_column + column(slot)) = values[slot];
    }
  }

  /// Turns the factors into what undoes them. Returns whether one of the columns then overflows.
  ORTHOBATCH_INLINE bool invert(Real (&factors)[slots]) {
    bool huge = false;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      if (pass_.scales.wanted()) factors[slot] = 1;
      huge |= factors[slot] < 1;
    }
    if (team_.ballot(huge) == 0) {
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) factors[slot] = power_reciprocal(factors[slot]);
      return false;
    }
    // No entry of a raw tail is larger than its beta.
    Real sizes[slots];
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot)
      sizes[slot] = places_.among(slot, finished()) ? absolute(record(slot).beta) : 0;
    columns_.find_largest(sizes, [](Real largest, const Number& entry)
                                     ORTHOBATCH_INLINE_LAMBDA { return larger(largest, magnitude(entry)); });
    bool overflows = false;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const Unscaling<Real> undo = unscaling(factors[slot], sizes[slot], part_.steps);
      factors[slot] = undo.multiplier;
      overflows |= undo.overflows;
    }
    return overflows;
  }

  /// Also turns raw tails into reflectors.
  ORTHOBATCH_INLINE void unscale(const Real (&multipliers)[slots]) {
    if (!pass_.factors()) {
      if (pass_.scales_columns())
        columns_.for_each([&](int slot, int, Number& entry)
                              ORTHOBATCH_INLINE_LAMBDA { entry = entry * multipliers[slot]; });
      return;
    }
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const auto above = from_real<Number>(multipliers[slot]);
      const Number below = places_.among(slot, part_.steps) ? record(slot).inverse : above;
      const int limit = column(slot) - team_.lane();
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows; ++i)
        columns_.entries[slot][i] = columns_.entries[slot][i] * select(i * lanes < limit, above, below);
    }
  }

  /// The zeros are products, so that they are NaN in a matrix that is not finite.
  ORTHOBATCH_INLINE void store_triangle(const Real (&multipliers)[slots]) {
    if constexpr (staged) team_.barrier();
    constexpr int band = rung.band;
    ORTHOBATCH_UNROLL
    for (int first = 0; first < rows; first += band) {
      if (first * lanes >= pass_.triangle.tile_rows) continue;
      ORTHOBATCH_UNROLL
      for (int i = first; i < first + band; ++i) {
        const int row = i * lanes + team_.lane();
        const Real sign = pass_.non_negative ? sign_of(records_[at_most(row, part_.steps - 1)].beta) : 1;
        ORTHOBATCH_UNROLL
        for (int slot = 0; slot < slots; ++slot)
          columns_.entries[slot][i] = columns_.entries[slot][i] * (row < column(slot) ? sign : 0);
      }
    }
    places_.store(
        pass_.triangle, task_.copies.triangle, columns_, part_.steps, [&](int slot) ORTHOBATCH_INLINE_LAMBDA {
          const Real beta = record(slot).beta;
          return from_real<Number>((pass_.non_negative ? absolute(beta) : beta) * multipliers[slot]);
        });
  }

  const RegisterPassTask<Scalar>& task_;
  const Pass<Scalar>& pass_;
  const Team& team_;
  const PassPart part_;
  const Seat<Team> seat_;
  const RegisterTransfer<Scalar, rung, Team> places_;
  Scalar* lines_;
  ColumnRecord<Number>* records_;
  RegisterColumns<Scalar, rung, Team> columns_;
};

}  // namespace orthobatch::detail
