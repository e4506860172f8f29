// The scalars that the library is compiled for. Its CMake target defines a macro for each that is cut.
#pragma once

#include <Kokkos_Complex.hpp>

namespace orthobatch::detail {

template <class Scalar>
inline constexpr bool is_built = true;

#ifdef ORTHOBATCH_WITHOUT_FLOAT
template <>
inline constexpr bool is_built<float> = false;
#endif

#ifdef ORTHOBATCH_WITHOUT_DOUBLE
template <>
inline constexpr bool is_built<double> = false;
#endif

#ifdef ORTHOBATCH_WITHOUT_COMPLEX_FLOAT
template <>
inline constexpr bool is_built<Kokkos::complex<float>> = false;
#endif

#ifdef ORTHOBATCH_WITHOUT_COMPLEX_DOUBLE
template <>
inline constexpr bool is_built<Kokkos::complex<double>> = false;
#endif

}  // namespace orthobatch::detail
