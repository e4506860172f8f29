// Takes out of a merge the values that need no root: those of negligible weight, and one of two that are
// close.
#pragma once

#include "orthobatch/bidiagonal/secular.hpp"

namespace orthobatch::detail {

/// A value of a solved half, and the slot that holds its vector.
template <std::floating_point Real>
struct Candidate {
  Pole<Real> pole;
  int slot;
};

/// A rotation of two slots' vectors that leaves the weight of both in one.
template <std::floating_point Real>
struct Turn {
  int kept;
  int freed;
  Real cosine;
  Real sine;

  /// Takes coordinates in the turned vectors back to the slots' own.
  ORTHOBATCH_INLINE void undo(Real& in_kept, Real& in_freed) const {
    const Real turned = cosine * in_kept - sine * in_freed;
    in_freed = sine * in_kept + cosine * in_freed;
    in_kept = turned;
  }
};

template <std::floating_point Real>
struct Deflated {
  int live = 0;
  int turns = 0;
  bool singular = false;             ///< The pole at zero has no weight, so the first root is zero.
  Turn<Real> null_turn{0, 0, 1, 0};  ///< Of the two halves' right null vectors.
};

/// Run by one thread. The live poles go to the front in their order, and the others to the back.
template <Form form, std::floating_point Real>
class Deflation {
  static constexpr Real tolerance = negligible_entry<Real>;

 public:
  ORTHOBATCH_INLINE Deflation(Pole<Real>* poles, int* slots, Turn<Real>* turns, int count)
      : poles_(poles), slots_(slots), turns_(turns), back_(count) {}

  /// The first to be dropped goes last.
  ORTHOBATCH_INLINE void drop(const Candidate<Real>& candidate) {
    poles_[--back_] = candidate.pole;
    slots_[back_] = candidate.slot;
  }

  /// Of a bidiagonal matrix: the row between the halves makes a pole at zero from their null vectors.
  ORTHOBATCH_INLINE void start_at_zero(const Candidate<Real>& first, const Candidate<Real>& second) {
    const Real weight = copy_sign(length(first, second), first.pole.weight);
    result_.singular = absolute(weight) <= tolerance;
    if (!result_.singular) result_.null_turn = turn(first, second, weight);
    keep({{0, result_.singular ? tolerance : weight}, first.slot});
  }

  /// `candidates` ascend. `reach` times a weight is what dropping it changes.
  ORTHOBATCH_INLINE Deflated<Real> run(const Candidate<Real>* candidates, int count, Real reach) {
    Candidate<Real> held{{0, 0}, -1};
    for (int i = 0; i < count; ++i) {
      Candidate<Real> next = candidates[i];
      if (absolute(next.pole.weight) * reach <= tolerance) {
        drop(next);
        continue;
      }
      if (held.slot >= 0 && !absorb(held, next)) keep_apart(held);
      held = next;
    }
    if (held.slot >= 0) keep_apart(held);
    return result_;
  }

 private:
  static ORTHOBATCH_INLINE Real length(const Candidate<Real>& a, const Candidate<Real>& b) {
    return square_root(a.pole.weight * a.pole.weight + b.pole.weight * b.pole.weight);
  }
  static ORTHOBATCH_INLINE Turn<Real> turn(const Candidate<Real>& kept, const Candidate<Real>& freed,
                                           Real weight) {
    return {kept.slot, freed.slot, kept.pole.weight / weight, freed.pole.weight / weight};
  }

  ORTHOBATCH_INLINE void keep(const Candidate<Real>& candidate) {
    poles_[result_.live] = candidate.pole;
    slots_[result_.live++] = candidate.slot;
  }

  /// Live poles lie two tolerances apart, so only the first can be too near the one at zero.
  ORTHOBATCH_INLINE void keep_apart(Candidate<Real> candidate) {
    if (form == Form::Bidiagonal) candidate.pole.value = larger(candidate.pole.value, tolerance / 2);
    keep(candidate);
  }

  /// Turns the lower one's weight into the upper, if the entry that this puts between them is negligible.
  ORTHOBATCH_INLINE bool absorb(const Candidate<Real>& lower, Candidate<Real>& upper) {
    const Pole<Real> a = lower.pole;
    const Pole<Real> b = upper.pole;
    const Real gap = b.value - a.value;
    if (gap * absolute(a.weight * b.weight) > tolerance * (a.weight * a.weight + b.weight * b.weight))
      return false;
    const Real weight = length(lower, upper);
    const Turn<Real> made = turn(upper, lower, weight);
    turns_[result_.turns++] = made;
    const Real shift = made.sine * made.sine * gap;
    drop({{a.value + shift, 0}, lower.slot});
    upper.pole = {larger(b.value - shift, a.value), weight};
    return true;
  }

  Pole<Real>* poles_;
  int* slots_;
  Turn<Real>* turns_;
  int back_;
  Deflated<Real> result_;
};

}  // namespace orthobatch::detail
