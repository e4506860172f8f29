#pragma once

#include <Kokkos_Complex.hpp>
#include <concepts>
#include <cstddef>

namespace orthobatch {

template <class T>
concept ComplexScalar = std::same_as<T, Kokkos::complex<float>> || std::same_as<T, Kokkos::complex<double>>;

template <class T>
concept SupportedScalar = std::same_as<T, float> || std::same_as<T, double> || ComplexScalar<T>;

namespace detail {

template <class Scalar>
struct RealPart {
  using Type = Scalar;
};

template <class Real>
struct RealPart<Kokkos::complex<Real>> {
  using Type = Real;
};

/// A scalar type as data, for the plan.
struct ScalarKind {
  std::size_t real_bytes;
  bool is_complex;

  [[nodiscard]] constexpr std::size_t bytes() const { return is_complex ? 2 * real_bytes : real_bytes; }
  constexpr bool operator==(const ScalarKind&) const = default;
};

template <SupportedScalar Scalar>
inline constexpr ScalarKind kind_of{sizeof(typename RealPart<Scalar>::Type), ComplexScalar<Scalar>};

}  // namespace detail

/// The type of a scalar's real part, and of its singular values.
template <class Scalar>
using RealOf = typename detail::RealPart<Scalar>::Type;

}  // namespace orthobatch
