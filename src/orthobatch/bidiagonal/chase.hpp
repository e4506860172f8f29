// The QR iteration on a bidiagonal matrix, after Demmel and Kahan: a sweep has no shift wherever one would
// cost the small values their relative accuracy. One thread runs it, and records the rotations.
#pragma once

#include "orthobatch/bidiagonal/diagonals.hpp"

namespace orthobatch::detail {

template <std::floating_point Real>
struct alignas(2 * sizeof(Real)) PlaneRotation {
  Real cosine;
  Real sine;
};

/// Rotation i of a sweep acts on the indices `start + i direction` and the next in that direction.
struct Sweep {
  int start = 0;
  int direction = 1;
  int length = 0;  ///< 0 ends the iteration.
};

template <std::floating_point Real>
class Chase {
  static constexpr Real tolerance = 4 * Limits<Real>::epsilon;

 public:
  /// `firsts` gets the rotations that open each step. They belong to V in a sweep down, and to U in one up.
  ORTHOBATCH_INLINE Chase(DiagonalRow<Real>* rows, int order, PlaneRotation<Real>* firsts,
                          PlaneRotation<Real>* seconds)
      : rows_(rows), order_(order), firsts_(firsts), seconds_(seconds), last_(order - 1), first_(order) {}

  /// Finds the next block that isn't diagonal. Returns false if none is left.
  ORTHOBATCH_INLINE bool find_block() {
    do {
      while (last_ > 0 && rows_[last_ - 1].off_diagonal == 0) --last_;
      if (last_ == 0) return false;
      int first = last_ - 1;
      while (first > 0 && rows_[first - 1].off_diagonal != 0) --first;
      // A new block is chased from its larger end.
      if (last_ < first_)
        sweep_.direction = absolute(rows_[first].diagonal) >= absolute(rows_[last_].diagonal) ? 1 : -1;
      first_ = first;
      sweep_ = {sweep_.direction > 0 ? first : last_, sweep_.direction, last_ - first};
    } while (splits());
    return true;
  }

  ORTHOBATCH_INLINE Sweep sweep() {
    // A shift errs by eps times the largest value.
    largest_ < smallest_* static_cast<Real>(4 * order_ + 16) ? sweep_with_shift() : sweep_without_shift();
    return sweep_;
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE Real& diagonal(int i) const {
    return rows_[sweep_.start + i * sweep_.direction].diagonal;
  }
  [[nodiscard]] ORTHOBATCH_INLINE Real& off_diagonal(int i) const {
    return rows_[sweep_.direction > 0 ? sweep_.start + i : sweep_.start - i - 1].off_diagonal;
  }

  /// Turns (a, b) into (length, 0), and returns the length.
  static ORTHOBATCH_INLINE Real rotate(Real a, Real b, PlaneRotation<Real>& rotation) {
    const Real boost = column_boost(larger(absolute(a), absolute(b)));
    a *= boost;
    b *= boost;
    const Real length = square_root(a * a + b * b);
    rotation = length > 0 ? PlaneRotation<Real>{a / length, b / length} : PlaneRotation<Real>{1, 0};
    return length * power_reciprocal(boost);
  }

  /// Drops an entry that changes no value by more than the tolerance of its own size, if there is one.
  /// Otherwise it estimates the extreme values.
  ORTHOBATCH_INLINE bool splits() {
    const auto dropped = [&](int i, Real beside) {
      const bool negligible =
          absolute(off_diagonal(i)) <= larger(tolerance * beside, Limits<Real>::smallest_normal);
      if (negligible) off_diagonal(i) = 0;
      return negligible;
    };
    if (dropped(sweep_.length - 1, absolute(diagonal(sweep_.length)))) return true;
    Real estimate = smallest_ = largest_ = absolute(diagonal(0));
    for (int i = 0; i < sweep_.length; ++i) {
      if (dropped(i, estimate)) return true;
      const Real coupling = absolute(off_diagonal(i));
      const Real next = absolute(diagonal(i + 1));
      estimate = next * (estimate / (estimate + coupling));
      smallest_ = smaller(smallest_, estimate);
      largest_ = larger(largest_, larger(coupling, next));
    }
    return false;
  }

  /// It subtracts nothing, so every entry keeps its relative accuracy.
  ORTHOBATCH_INLINE void sweep_without_shift() const {
    PlaneRotation<Real> first{1, 0};
    PlaneRotation<Real> second{1, 0};
    for (int i = 0; i < sweep_.length; ++i) {
      const Real length = rotate(diagonal(i) * first.cosine, off_diagonal(i), first);
      if (i > 0) off_diagonal(i - 1) = second.sine * length;
      diagonal(i) = rotate(second.cosine * length, diagonal(i + 1) * first.sine, second);
      firsts_[i] = first;
      seconds_[i] = second;
    }
    const Real corner = diagonal(sweep_.length) * first.cosine;
    diagonal(sweep_.length) = corner * second.cosine;
    off_diagonal(sweep_.length - 1) = corner * second.sine;
  }

  /// The smaller singular value of the last two rows.
  [[nodiscard]] ORTHOBATCH_INLINE Real shift() const {
    const Real a = absolute(diagonal(sweep_.length - 1));
    const Real b = absolute(diagonal(sweep_.length));
    const Real coupling = off_diagonal(sweep_.length - 1);
    PlaneRotation<Real> unused{};
    return a * (2 * b / (rotate(a + b, coupling, unused) + rotate(a - b, coupling, unused)));
  }

  ORTHOBATCH_INLINE void sweep_with_shift() const {
    const auto turn = [](const PlaneRotation<Real>& rotation, Real a, Real& b) {
      const Real turned = rotation.cosine * a + rotation.sine * b;
      b = rotation.cosine * b - rotation.sine * a;
      return turned;
    };
    const Real value = shift();
    Real corner = diagonal(0);
    Real coupling = off_diagonal(0);
    Real lead = (corner - value) * ((corner + value) / corner);
    Real bulge = coupling;
    for (int i = 0; i < sweep_.length; ++i) {
      PlaneRotation<Real> first{};
      PlaneRotation<Real> second{};
      Real next_corner = diagonal(i + 1);
      Real next_coupling = i + 1 < sweep_.length ? off_diagonal(i + 1) : 0;
      const Real length = rotate(lead, bulge, first);
      if (i > 0) off_diagonal(i - 1) = length;
      lead = turn(first, corner, coupling);
      diagonal(i) = rotate(lead, turn(first, 0, next_corner), second);
      lead = turn(second, coupling, next_corner);
      bulge = turn(second, 0, next_coupling);
      corner = next_corner;
      coupling = next_coupling;
      firsts_[i] = first;
      seconds_[i] = second;
    }
    diagonal(sweep_.length) = corner;
    off_diagonal(sweep_.length - 1) = lead;
  }

  DiagonalRow<Real>* rows_;
  int order_;
  PlaneRotation<Real>* firsts_;
  PlaneRotation<Real>* seconds_;
  int last_;
  int first_;
  Sweep sweep_;
  Real smallest_ = 0;
  Real largest_ = 0;
};

}  // namespace orthobatch::detail
