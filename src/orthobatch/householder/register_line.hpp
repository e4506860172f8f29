#pragma once

#include "orthobatch/backend/scratch_access.hpp"
#include "orthobatch/core/number.hpp"
#include "orthobatch/householder/register_layout.hpp"

namespace orthobatch::detail {

/// The numbers in 16 bytes, which is the widest access of one thread.
template <SupportedScalar Scalar>
inline constexpr int chunk_numbers = 16 / sizeof(Scalar);

template <class Number>
ORTHOBATCH_INLINE Number read_number(const RealOf<Number>* reals, int index = 0) {
  if constexpr (RealNumber<Number>) {
    return reals[index];
  } else {
    return {reals[2 * index], reals[2 * index + 1]};
  }
}

template <class Number>
ORTHOBATCH_INLINE void write_number(const Number& number, RealOf<Number>* reals, int index = 0) {
  if constexpr (RealNumber<Number>) {
    reals[index] = number;
  } else {
    reals[2 * index] = number.real;
    reals[2 * index + 1] = number.imaginary;
  }
}

/// Reads `chunk_numbers` of them from an aligned place.
template <class Number>
ORTHOBATCH_INLINE void read_chunk(const void* place, Number* numbers) {
  const auto chunk = *static_cast<const Chunk<RealOf<Number>>*>(place);
  ORTHOBATCH_UNROLL
  for (int i = 0; i < static_cast<int>(16 / sizeof(Number)); ++i)
    numbers[i] = read_number<Number>(chunk.reals, i);
}

template <class Number>
ORTHOBATCH_INLINE void write_chunk(const Number* numbers, void* place) {
  Chunk<RealOf<Number>> chunk;
  ORTHOBATCH_UNROLL
  for (int i = 0; i < static_cast<int>(16 / sizeof(Number)); ++i) write_number(numbers[i], chunk.reals, i);
  *static_cast<Chunk<RealOf<Number>>*>(place) = chunk;
}

/// One reflector in scratch, followed by its coefficient. Each lane's entries lie together in chunks.
template <SupportedScalar Scalar, QrRung rung>
struct ReflectorLine {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;
  static constexpr int width = chunk_numbers<Scalar>;
  static constexpr int lanes = rung.lanes;
  static constexpr int height = rung.height();

  Scalar* data;

  [[nodiscard]] ORTHOBATCH_INLINE Scalar* entry(int lane, unsigned index) const {
    return data + (index / width * lanes + lane) * width + index % width;
  }
  [[nodiscard]] ORTHOBATCH_INLINE Scalar* last() const { return data + height; }

  // Through reals, so that they keep their order with the accesses to chunks.
  ORTHOBATCH_INLINE void set_row(unsigned row, const Number& value) const {
    write_number(value, reinterpret_cast<Real*>(entry(row % lanes, row / lanes)));
  }
  ORTHOBATCH_INLINE void set_coefficient(const Number& value) const {
    write_number(value, reinterpret_cast<Real*>(last()));
  }
  [[nodiscard]] ORTHOBATCH_INLINE Number coefficient() const {
    return read_number<Number>(reinterpret_cast<const Real*>(last()));
  }
};

}  // namespace orthobatch::detail
