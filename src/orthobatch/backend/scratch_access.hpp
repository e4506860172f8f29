// Conditional 16-byte accesses to scratch. A compiler turns a run of plain conditional accesses into a
// branch, and then can't overlap them with the arithmetic around them.
#pragma once

#include "orthobatch/backend/real.hpp"

namespace orthobatch::detail {

template <std::floating_point Float>
struct alignas(16) Chunk {
  static constexpr int size = 16 / sizeof(Float);
  Float reals[size];
};

template <std::floating_point Float>
ORTHOBATCH_INLINE void store_if(bool condition, Chunk<Float>* place, const Chunk<Float>& chunk) {
#ifdef __CUDA_ARCH__
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(place));
  const Float* reals = chunk.reals;
  if constexpr (std::same_as<Float, float>) {
    asm volatile("{.reg .pred p; setp.ne.b32 p, %0, 0; @p st.shared.v4.f32 [%1], {%2, %3, %4, %5};}"
                 :
                 : "r"(int{condition}), "r"(address), "f"(reals[0]), "f"(reals[1]), "f"(reals[2]),
                   "f"(reals[3])
                 : "memory");
  } else {
    asm volatile("{.reg .pred p; setp.ne.b32 p, %0, 0; @p st.shared.v2.f64 [%1], {%2, %3};}"
                 :
                 : "r"(int{condition}), "r"(address), "d"(reals[0]), "d"(reals[1])
                 : "memory");
  }
#else
  if (condition) *place = chunk;
#endif
}

template <std::floating_point Float>
ORTHOBATCH_INLINE void load_if(bool condition, const Chunk<Float>* place, Chunk<Float>& chunk) {
#ifdef __CUDA_ARCH__
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(place));
  Float* reals = chunk.reals;
  if constexpr (std::same_as<Float, float>) {
    asm volatile("{.reg .pred p; setp.ne.b32 p, %4, 0; @p ld.shared.v4.f32 {%0, %1, %2, %3}, [%5];}"
                 : "+f"(reals[0]), "+f"(reals[1]), "+f"(reals[2]), "+f"(reals[3])
                 : "r"(int{condition}), "r"(address)
                 : "memory");
  } else {
    asm volatile("{.reg .pred p; setp.ne.b32 p, %2, 0; @p ld.shared.v2.f64 {%0, %1}, [%3];}"
                 : "+d"(reals[0]), "+d"(reals[1])
                 : "r"(int{condition}), "r"(address)
                 : "memory");
  }
#else
  if (condition) chunk = *place;
#endif
}

}  // namespace orthobatch::detail
