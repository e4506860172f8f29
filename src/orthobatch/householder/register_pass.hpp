// A pass on a GPU, with each team's tiles in registers.
#pragma once

#include "orthobatch/core/seat.hpp"
#include "orthobatch/householder/reflector_stream.hpp"
#include "orthobatch/householder/register_columns.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar>
struct RegisterPassTask {
  RegisterPassTask(const Pass<Scalar>& pass, const QrLayout& layout) : pass(pass), layout(layout) {
    if (layout.stage.matrices == 0) return;
    const auto prepare = [&]<class Value>(TileCopy<Value>& copy, const Operand<Value>& operand) {
      if (operand.wanted()) copy = {operand.data, operand.rows, layout.stage};
    };
    prepare(source, pass.source);
    prepare(target, pass.target);
    prepare(triangle, pass.triangle);
    if (pass.taus.wanted()) {
      const int steps = at_most(pass.shape.rows, pass.shape.columns);
      taus = {pass.taus, steps, {layout.split.matrices, 1, (RecordCount * layout.split.columns) | 1, 0}};
    }
  }

  Pass<Scalar> pass;
  QrLayout layout;
  // For the staged rungs.
  TileCopy<const Scalar> source;
  TileCopy<Scalar> target;
  TileCopy<Scalar> triangle;
  TileCopy<Scalar> taus;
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
  static constexpr bool staged = rung.staged();

 public:
  ORTHOBATCH_INLINE RegisterPass(const RegisterPassTask<Scalar>& task, const Team& team, int team_index,
                                 std::byte* scratch)
      : task_(task),
        pass_(task.pass),
        team_(team),
        scratch_(scratch),
        part_(part_of(task.pass, task.layout.split, team_index)),
        seat_{team, scratch + task.layout.votes, task.layout.groups, false},
        columns_{team, part_.rows, {}} {}

  ORTHOBATCH_INLINE void run() {
    if (!pass_.factors()) stream().fetch(0);
    load();
    Real factors[slots];
    const bool finite = scale(factors);
    if (pass_.factors()) {
      factor_from<0>();
    } else {
      apply();
    }
    if (pass_.shape.action != Action::Project) finish(factors, finite);
  }

 private:
  /// False for the places of a last, partly filled team. They write nothing.
  [[nodiscard]] ORTHOBATCH_INLINE bool present() const { return seat_.matrix < part_.matrices; }
  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t matrix() const { return part_.first_matrix + seat_.matrix; }
  [[nodiscard]] ORTHOBATCH_INLINE int column(int slot) const { return slot * seat_.groups + seat_.group; }
  [[nodiscard]] ORTHOBATCH_INLINE bool holds(int slot) const {
    return present() && column(slot) < part_.columns;
  }
  [[nodiscard]] ORTHOBATCH_INLINE Scalar* scalars(int offset) const {
    return reinterpret_cast<Scalar*>(scratch_ + offset);
  }
  [[nodiscard]] ORTHOBATCH_INLINE Scalar& record(ColumnRecord kind, int index) const {
    const int width = task_.layout.split.columns;
    return scalars(task_.layout.records)[seat_.matrix * ((RecordCount * width) | 1) + kind * width + index];
  }
  [[nodiscard]] ORTHOBATCH_INLINE ReflectorStream<Scalar, rung, Team> stream() const {
    return {team_, pass_, part_, task_.layout, scalars(task_.layout.lines)};
  }
  [[nodiscard]] ORTHOBATCH_INLINE TileWindow window(int columns) const {
    return {part_.first_matrix, part_.matrices, part_.first_column, columns};
  }

  /// Where this thread reads or writes its tile of an operand.
  template <class Value>
  [[nodiscard]] ORTHOBATCH_INLINE MatrixReference<Value> place(const Operand<Value>& operand) const {
    if constexpr (staged) {
      const TileShape& stage = task_.layout.stage;
      return {scalars(0) + seat_.matrix * stage.matrix_stride, 1, stage.column_stride};
    } else {
      return operand.tile(present() ? matrix() : 0, part_.tile, part_.first_column);
    }
  }

  ORTHOBATCH_INLINE void load() {
    if (pass_.start != Start::Identity) {
      if constexpr (staged) {
        task_.source.load(team_, window(part_.columns), scalars(0));
        team_.barrier();
      }
      const MatrixReference<const Scalar> source = place(pass_.source);
      const int room = pass_.source.rows_in(part_.tile) - team_.lane();
      ORTHOBATCH_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        const int end = holds(slot) ? room : 0;
        const Scalar* entry = &source(team_.lane(), column(slot));
        ORTHOBATCH_UNROLL
        for (int i = 0; i < rows; ++i, entry += lanes * source.row_stride) {
          if (i * lanes < end) columns_.entries[slot][i] = to_number(*entry);
        }
      }
    }
    if (pass_.start == Start::Identity || pass_.start == Start::Vectors) write_ones();
    conjugate_if_asked();
  }

  ORTHOBATCH_INLINE void write_ones() {
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const int diagonal = part_.first_one + column(slot);
      Real one = holds(slot) && diagonal < part_.rows ? 1 : 0;
      if (pass_.signs.wanted() && holds(slot))
        one *= sign_of(to_number(pass_.signs[matrix()](part_.first_column + column(slot), 0)));
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows; ++i) {
        Number& entry = columns_.entries[slot][i];
        const int row = columns_.row(i);
        entry = select(row > diagonal, entry, from_real<Number>(row == diagonal ? one : 0));
      }
    }
  }

  ORTHOBATCH_INLINE void conjugate_if_asked() {
    if (RealNumber<Number> || !pass_.conjugated) return;
    columns_.for_each([](int, int, Number& entry) ORTHOBATCH_INLINE_LAMBDA { entry = conjugate(entry); });
  }

  /// Returns whether the matrix to factor is finite.
  ORTHOBATCH_INLINE bool scale(Real (&factors)[slots]) {
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) factors[slot] = pass_.scales_columns() ? 0 : 1;
    if (!pass_.scales_columns()) return true;
    columns_.find_largest(factors, [](Real largest, const Number& entry)
                                       ORTHOBATCH_INLINE_LAMBDA { return larger_power(largest, entry); });
    bool finite = true;
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      factors[slot] = column_factor(factors[slot]);
      finite &= factors[slot] > 0;
      if (pass_.scales.wanted() && holds(slot) && team_.lane() == 0)
        pass_.scales[matrix()](part_.tile, column(slot)) = factors[slot];
    }
    finite = !pass_.factors() || !seat_.any_in_matrix(!finite);
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot)
      factors[slot] = factor_or_nan(finite && factors[slot] > 0, factors[slot]);
    columns_.for_each([&](int slot, int, Number& entry)
                          ORTHOBATCH_INLINE_LAMBDA { entry = entry * factors[slot]; });
    return finite;
  }

  /// A finished column keeps its raw tail, and `store` turns it into v.
  template <int Slot>
  ORTHOBATCH_INLINE void factor_from() {
    const int first = Slot * seat_.groups;
    ORTHOBATCH_KEEP_LOOP
    for (int step = first; step < at_most(first + seat_.groups, part_.steps); ++step) {
      Scalar* line = stream().line(step, seat_.matrix);
      const bool owns = column(Slot) == step;
      if (team_.ballot(owns) != 0) {
        Number alpha{};
        Real square[1] = {};
        if (owns) square[0] = columns_.template publish<Slot>(step, line, alpha);
        reduce_lanes(team_, square, Sum{});
        if (owns && team_.lane() == step % lanes) announce(make_reflector(alpha, square[0]), step, line);
      }
      seat_.sync_matrix();
      const Number coefficient = to_number(line[height]);
      columns_.template reflect<Slot>(
          line, step, Action::Factor, [&](int slot, const Number& product) ORTHOBATCH_INLINE_LAMBDA {
            return select(slot > Slot || column(Slot) > step, product * coefficient, from_real<Number>(0));
          });
    }
    if constexpr (Slot + 1 < slots) factor_from<Slot + 1>();
  }

  ORTHOBATCH_INLINE void announce(const Reflector<Number>& reflector, int step, Scalar* line) const {
    line[step] = to_scalar<Scalar>(reflector.pivot);
    line[height] = to_scalar<Scalar>(reflector.coefficient);
    record(TauRecord, step) = to_scalar<Scalar>(reflector.tau);
    record(InverseRecord, step) = to_scalar<Scalar>(reflector.inverse);
    record(BetaRecord, step) = reflector.beta;
  }

  ORTHOBATCH_INLINE void apply() {
    ORTHOBATCH_KEEP_LOOP
    for (int step = 0; step < part_.steps; ++step) {
      if ((step & (stream().chunk() - 1)) == 0) stream().advance(step);
      const int reflector = reflector_at(pass_, part_, step);
      apply_from<0>(stream().line(step, seat_.matrix), reflector,
                    pass_.triangular ? part_.first_pivot + reflector - part_.first_one : 0);
    }
  }

  /// Skips the slots that lie wholly before `first_column`.
  template <int First>
  ORTHOBATCH_INLINE void apply_from(const Scalar* line, int reflector, int first_column) {
    if constexpr (First + 1 < slots) {
      if (first_column >= (First + 1) * seat_.groups)
        return apply_from<First + 1>(line, reflector, first_column);
    }
    // Only a triangular pass skips slots, and only direct rungs take more than one tile.
    const Action action = First > 0 || staged ? Action::Reflect : pass_.shape.action;
    const Number coefficient =
        coefficient_of(to_number(line[height]), !pass_.given_taus.wanted(), pass_.adjoint);
    columns_.template reflect<First>(line, part_.first_pivot + reflector, action,
                                     [&](int slot, const Number& product) ORTHOBATCH_INLINE_LAMBDA {
                                       if (action == Action::Reflect) return product * coefficient;
                                       if (!holds(slot)) return product;
                                       const int index = part_.first_column + column(slot);
                                       if (action == Action::Update)
                                         return to_number(pass_.weights[matrix()](reflector, index));
                                       if (team_.lane() == 0) {
                                         pass_.weights[matrix()](
                                             reflector * task_.layout.split.tiles + part_.tile, index) =
                                             to_scalar<Scalar>(product);
                                       }
                                       return product;
                                     });
  }

  [[nodiscard]] ORTHOBATCH_INLINE bool has_reflector(int slot) const {
    return pass_.factors() && column(slot) < part_.steps;
  }
  [[nodiscard]] ORTHOBATCH_INLINE Real beta(int index) const {
    return real_part(to_number(record(BetaRecord, index)));
  }

  ORTHOBATCH_INLINE void finish(Real (&factors)[slots], bool finite) {
    const bool overflows = invert(factors);
    if (pass_.status.wanted()) {
      const Status status = status_of(finite, seat_.any_in_matrix(overflows));
      if (present() && seat_.group == 0 && team_.lane() == 0) pass_.status[matrix()](0, 0) = status;
    }
    conjugate_if_asked();
    ORTHOBATCH_KEEP_LOOP
    for (int output = 0; output < 2; ++output) {
      const bool triangle = output == 1;
      const Operand<Scalar> operand = triangle ? pass_.triangle : pass_.target;
      if (!operand.wanted()) continue;
      if (triangle && pass_.non_negative) negate_rows();
      store(operand, factors, triangle);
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
      sizes[slot] = has_reflector(slot) ? absolute(beta(column(slot))) : 0;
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

  ORTHOBATCH_INLINE void negate_rows() {
    columns_.for_each([&](int, int i, Number& entry) ORTHOBATCH_INLINE_LAMBDA {
      entry = entry * sign_of(beta(at_most(columns_.row(i), part_.steps - 1)));
    });
  }

  ORTHOBATCH_INLINE void store(const Operand<Scalar>& operand, const Real (&multipliers)[slots],
                               bool triangle) const {
    const MatrixReference<Scalar> target = place(operand);
    const int width = at_most(part_.columns, operand.columns - part_.first_column);
    const int room = operand.rows_in(part_.tile) - team_.lane();
    ORTHOBATCH_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const int index = column(slot);
      if (!present() || index >= width) continue;
      const int above = (has_reflector(slot) ? index : height) - team_.lane();
      const Number below =
          has_reflector(slot) && !triangle ? to_number(record(InverseRecord, index)) : Number{};
      Scalar* entry = &target(team_.lane(), index);
      ORTHOBATCH_UNROLL
      for (int i = 0; i < rows; ++i, entry += lanes * target.row_stride) {
        const Number factor = select(i * lanes < above, from_real<Number>(multipliers[slot]), below);
        if (i * lanes < room) *entry = to_scalar<Scalar>(columns_.entries[slot][i] * factor);
      }
      if (has_reflector(slot) && team_.lane() == index % lanes)
        target(index, index) = diagonal_entry(index, multipliers[slot], triangle);
    }
    if constexpr (staged) {
      team_.barrier();
      const TileCopy<Scalar> copy = triangle ? task_.triangle : task_.target;
      copy.store(team_, window(width), scalars(0));
      if (pass_.taus.wanted()) task_.taus.store(team_, window(1), scalars(task_.layout.records));
      if (pass_.triangle.wanted()) team_.barrier();
    }
  }

  /// Also stores tau, where the rung doesn't stage it.
  [[nodiscard]] ORTHOBATCH_INLINE Scalar diagonal_entry(int index, Real multiplier, bool triangle) const {
    const Real value = beta(index);
    if (triangle) return (pass_.non_negative ? absolute(value) : value) * multiplier;
    if (!pass_.taus.wanted())
      return to_scalar<Scalar>(signed_tau(to_number(record(TauRecord, index)), value));
    if constexpr (!staged) pass_.taus[matrix()](index, 0) = record(TauRecord, index);
    return value * multiplier;
  }

  const RegisterPassTask<Scalar>& task_;
  const Pass<Scalar>& pass_;
  const Team& team_;
  std::byte* scratch_;
  const PassPart part_;
  const Seat<Team> seat_;
  RegisterColumns<Scalar, rung, Team> columns_;
};

}  // namespace orthobatch::detail
