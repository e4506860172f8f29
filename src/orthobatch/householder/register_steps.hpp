// The loops over reflectors in the register kernel.
#pragma once

#include "orthobatch/householder/reflector_stream.hpp"
#include "orthobatch/householder/register_transfer.hpp"

namespace orthobatch::detail {

/// What scratch keeps of a finished column. Its registers keep the raw tail until it is stored.
template <class Number>
struct ColumnRecord {
  Number tau;
  Number inverse;
  RealOf<Number> beta;
};

/// Called by the whole team.
template <SupportedScalar Scalar, QrRung rung, LaneTeam Team>
struct RegisterSteps {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  using Line = ReflectorLine<Scalar, rung>;
  static constexpr int slots = rung.columns;
  static constexpr int lanes = rung.lanes;
  static constexpr int fixed_groups = rung.groups;
  /// Longer code than this outgrows the instruction cache.
  static constexpr bool unrolled = fixed_groups > 0 && fixed_groups* rung.rows * sizeof(Scalar) <= 256;
  static constexpr bool staged = rung.staged();

  const Pass<Scalar>& pass;
  PassPart part;
  Seat<Team> seat;
  RegisterTransfer<Scalar, rung, Team> places;
  ReflectorStream<Scalar, rung, Team>& stream;
  RegisterColumns<Scalar, rung, Team>& columns;

  template <int Slot = 0>
  ORTHOBATCH_INLINE void factor(ColumnRecord<Number>* records) const {
    const int first = Slot * seat.groups - places.empty;
    if constexpr (unrolled) {
      ORTHOBATCH_UNROLL
      for (int step = first; step < first + fixed_groups; ++step) {
        if (step >= part.steps) return;
        factor_step<Slot>(step, records);
      }
    } else {
      ORTHOBATCH_KEEP_LOOP
      for (int step = at_least(first, 0); step < first + seat.groups; ++step) {
        if (step >= part.steps) return;
        factor_step<Slot>(step, records);
      }
    }
    if constexpr (Slot + 1 < slots) factor<Slot + 1>(records);
  }

  template <int Slot>
  ORTHOBATCH_INLINE void factor_step(int step, ColumnRecord<Number>* records) const {
    const Line line = stream.line(step & 1);
    const bool owns = places.column(Slot) == step;
    // Only the owner's warp has to take part in the sum.
    if (staged || seat.team.ballot(owns) != 0) {
      Number alpha{};
      Real square[1] = {};
      if (owns) square[0] = columns.template publish<Slot>(step, line, alpha);
      reduce_lanes(seat.team, square, Sum{});
      const Reflector<Number> reflector = make_reflector(alpha, square[0]);
      if (owns && seat.team.lane() == step % lanes) {
        line.set_row(step, reflector.pivot);
        line.set_coefficient(reflector.coefficient);
        records[step] = {reflector.tau, reflector.inverse, reflector.beta};
      }
    }
    if constexpr (fixed_groups * lanes != 1) seat.sync_matrix();
    columns.template reflect<Slot, Action::Factor>(
        line, step, [&](int slot, const Number& product) ORTHOBATCH_INLINE_LAMBDA {
          return select(slot > Slot || places.column(Slot) > step, product, from_real<Number>(0));
        });
  }

  ORTHOBATCH_INLINE void apply() const {
    ORTHOBATCH_KEEP_LOOP
    for (int first = 0; first < part.steps; first += stream.chunk()) {
      const int end = at_most(first + stream.chunk(), part.steps);
      stream.wait(end);
      stream.fetch(end + stream.chunk());
      // Only direct rungs take reflectors that span tiles.
      if (staged || pass.shape.action == Action::Reflect) {
        const int own_column = part.first_pivot + reflector_at(pass, part, end - 1) - part.first_one;
        reflect_from<0>(first, end, places.empty + (pass.triangular ? at_least(own_column, 0) : 0));
      } else if constexpr (!staged) {
        pass.shape.action == Action::Project ? exchange<Action::Project>(first, end)
                                             : exchange<Action::Update>(first, end);
      }
    }
  }

  /// Skips the slots that lie wholly before `first_place`.
  template <int First>
  ORTHOBATCH_INLINE void reflect_from(int first, int end, int first_place) const {
    if constexpr (First + 1 < slots) {
      if (first_place >= (First + 1) * seat.groups) return reflect_from<First + 1>(first, end, first_place);
    }
    for_steps(first, end, [&](const Line& line, int reflector) ORTHOBATCH_INLINE_LAMBDA {
      columns.template reflect<First, Action::Reflect>(line, part.first_pivot + reflector,
                                                       [&](int, const Number& product)
                                                           ORTHOBATCH_INLINE_LAMBDA { return product; });
    });
  }

  /// Writes the products, or reads the weights.
  template <Action action>
  ORTHOBATCH_INLINE void exchange(int first, int end) const {
    constexpr bool projects = action == Action::Project;
    const MatrixReference<Scalar> weights = pass.weights.from(places.present() ? places.matrix() : 0,
                                                              projects ? part.tile : 0, part.first_column)[0];
    const int spacing = projects ? stream.layout.split.tiles : 1;
    for_steps(first, end, [&](const Line& line, int reflector) ORTHOBATCH_INLINE_LAMBDA {
      columns.template reflect<0, action>(
          line, part.first_pivot + reflector, [&](int slot, const Number& product) ORTHOBATCH_INLINE_LAMBDA {
            Scalar& weight =
                weights(reflector * spacing, places.among(slot, part.columns) ? places.column(slot) : 0);
            if (projects && places.holds(slot) && seat.team.lane() == 0) weight = to_scalar<Scalar>(product);
            return projects ? product : to_number(weight);
          });
    });
  }

  template <class Visit>
  ORTHOBATCH_INLINE void for_steps(int first, int end, const Visit& visit) const {
    const int direction = pass.adjoint ? 1 : -1;
    const int distance = stream.layout.split.matrices * stream.stride;
    Line line = stream.line(first);
    int reflector = reflector_at(pass, part, first);
    ORTHOBATCH_KEEP_LOOP
    for (int step = first; step < end; ++step, reflector += direction, line.data += distance)
      visit(line, reflector);
  }
};

}  // namespace orthobatch::detail
