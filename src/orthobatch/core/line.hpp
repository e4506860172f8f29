// A line is the adjacent numbers of a column that one instruction loads.
#pragma once

#include "orthobatch/backend/pack.hpp"
#include "orthobatch/core/reductions.hpp"
#include "orthobatch/core/scaling.hpp"

namespace orthobatch::detail {

/// The line of a GPU's thread. Its place in memory is aligned to its size.
template <class Number, int Count>
struct alignas(sizeof(Number) * Count) ThreadLine {
  using Partial = Number;  ///< Of a dot product.
  static constexpr int size = Count;

  Number entries[Count];

  static ORTHOBATCH_INLINE ThreadLine zero() { return {}; }
  static ORTHOBATCH_INLINE ThreadLine load(const Number* place) {
    return *reinterpret_cast<const ThreadLine*>(place);
  }
  ORTHOBATCH_INLINE void store(Number* place) const { *reinterpret_cast<ThreadLine*>(place) = *this; }
  /// From and to a user's scalars, of which only `count` exist, but at least one. The others read as zero.
  template <SupportedScalar Scalar>
  static ORTHOBATCH_INLINE ThreadLine load_some(const Scalar* place, int count) {
    ThreadLine line;
    for (int i = 0; i < Count; ++i) line.entries[i] = i == 0 || i < count ? to_number(place[i]) : Number{};
    return line;
  }
  template <SupportedScalar Scalar>
  ORTHOBATCH_INLINE void store_some(Scalar* place, int count) const {
    for (int i = 0; i < Count && (i == 0 || i < count); ++i) place[i] = to_scalar<Scalar>(entries[i]);
  }

  [[nodiscard]] ORTHOBATCH_INLINE ThreadLine times(const RealOf<Number>& factor) const {
    ThreadLine line;
    for (int i = 0; i < Count; ++i) line.entries[i] = entries[i] * factor;
    return line;
  }
  ORTHOBATCH_INLINE void add(const ThreadLine& other, const Number& factor) {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) entries[i] = add_product(entries[i], other.entries[i], factor);
  }
  ORTHOBATCH_INLINE void clear_first(int count) {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) entries[i] = select(i < count, Number{}, entries[i]);
  }
  /// Adds this^H other.
  ORTHOBATCH_INLINE void multiply(const ThreadLine& other, Partial& sum) const {
    ORTHOBATCH_UNROLL
    for (int i = 0; i < Count; ++i) sum = add_product(sum, conjugate(entries[i]), other.entries[i]);
  }
  static ORTHOBATCH_INLINE Number total(const Partial& sum) { return sum; }
  /// `larger_power` in two halves, as `multiply` and `total` are of a product.
  [[nodiscard]] ORTHOBATCH_INLINE RealOf<Partial> larger_powers(RealOf<Partial> powers) const {
    for (int i = 0; i < Count; ++i) powers = larger_power(powers, entries[i]);
    return powers;
  }
  static ORTHOBATCH_INLINE RealOf<Number> largest(const RealOf<Partial>& powers) { return powers; }
};

/// The same for a CPU: a SIMD pack, in which the parts of complex numbers alternate as they do in memory.
template <class Number, class Reals = Pack<RealOf<Number>>>
struct PackLine {
  using Partial = std::conditional_t<RealNumber<Number>, Reals, Complex<Reals>>;
  static constexpr int size = sizeof(Reals) / sizeof(Number);

  Reals reals;

  static ORTHOBATCH_INLINE PackLine zero() { return {Reals(0)}; }
  static ORTHOBATCH_INLINE PackLine load(const Number* place) {
    PackLine line;
    __builtin_memcpy(static_cast<void*>(&line), place, sizeof(line));
    return line;
  }
  ORTHOBATCH_INLINE void store(Number* place) const {
    __builtin_memcpy(static_cast<void*>(place), this, sizeof(*this));
  }
  template <SupportedScalar Scalar>
  static ORTHOBATCH_INLINE PackLine load_some(const Scalar* place, int count) {
    if (count >= size) return load(reinterpret_cast<const Number*>(place));
    Number some[size] = {};
    for (int i = 0; i < count; ++i) some[i] = to_number(place[i]);
    return load(some);
  }
  template <SupportedScalar Scalar>
  ORTHOBATCH_INLINE void store_some(Scalar* place, int count) const {
    if (count >= size) return store(reinterpret_cast<Number*>(place));
    Number some[size];
    store(some);
    for (int i = 0; i < count; ++i) place[i] = to_scalar<Scalar>(some[i]);
  }

  [[nodiscard]] ORTHOBATCH_INLINE PackLine times(const RealOf<Number>& factor) const {
    return {reals * Reals(factor)};
  }
  ORTHOBATCH_INLINE void add(const PackLine& other, const Number& factor) {
    reals = reals + other.reals * Reals(real_part(factor));
    if constexpr (!RealNumber<Number>)
      reals = reals + other.reals.swapped() * (Reals::alternating() * Reals(factor.imaginary));
  }
  ORTHOBATCH_INLINE void clear_first(int count) {
    const auto parts = static_cast<RealOf<Number>>(RealNumber<Number> ? count : 2 * count);
    reals = select(Reals::indices() < Reals(parts), Reals(0), reals);
  }
  ORTHOBATCH_INLINE void multiply(const PackLine& other, Partial& sum) const {
    if constexpr (RealNumber<Number>) {
      sum = sum + reals * other.reals;
    } else {
      sum = {sum.real + reals * other.reals, sum.imaginary + reals.swapped() * other.reals};
    }
  }
  static ORTHOBATCH_INLINE Number total(const Partial& sum) {
    const auto fold = [](const Reals& terms)
                          ORTHOBATCH_INLINE_LAMBDA { return element(terms.folded(Sum{}), 0); };
    if constexpr (RealNumber<Number>) {
      return fold(sum);
    } else {
      return {fold(sum.real), fold(sum.imaginary * Reals::alternating())};
    }
  }
  [[nodiscard]] ORTHOBATCH_INLINE Reals larger_powers(const Reals& powers) const {
    return larger_power(powers, reals);
  }
  static ORTHOBATCH_INLINE RealOf<Number> largest(const Reals& powers) {
    return element(powers.folded(Largest{}), 0);
  }
};

/// Whether a team is a CPU's thread, in the compiler's pass for the CPU.
template <class Team>
inline constexpr bool has_packs = std::derived_from<Team, SoloTeam> && (RealTraits<Pack<float>>::width > 1);

/// A team's line. On a GPU it has `Bytes`, or one number.
template <class Number, class Team, int Bytes = 0>
using LineOf = std::conditional_t<has_packs<Team>, PackLine<Number>,
                                  ThreadLine<Number, at_least(Bytes / static_cast<int>(sizeof(Number)), 1)>>;

}  // namespace orthobatch::detail
