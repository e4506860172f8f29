// The rungs for AMD's wavefronts of 64 lanes, in the formats of svd_tuning.hpp and qr_tuning.hpp. They come
// from the compiler's reports for gfx942 (docs/amd.md), and no card has timed them.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "orthobatch/householder/register_layout.hpp"
#include "orthobatch/jacobi/register_layout.hpp"

namespace orthobatch::detail {

inline constexpr int wavefront_lanes = 64;
/// What the wavefronts of a SIMD unit share for each lane, and those of a compute unit in LDS.
inline constexpr int wavefront_registers = 512;
inline constexpr std::size_t compute_unit_scratch_bytes = 65536;

// clang-format off
namespace wavefront_tables {

using enum Rung::Groups;
using enum QrRung::Access;
inline constexpr int any = 0;
inline constexpr bool shares = true;

inline constexpr auto svd_for_float = std::to_array<Rung>({
    {One,  2,  2, 0, 1,    72},   {One,  2,  2,  2, 1,    96},
    {One,  3,  3, 0, 1,   128},   {One,  3,  3,  3, 1,   168},
    {One,  4,  4, 0, any, 168},   {One,  4,  4,  4, any, 256},
    {Ring, 4,  8, 0, any, 256},   {Ring, 4,  8,  8, any, 512},
    {Ring, 6, 12, 0, any, 512},   {Ring, 6, 12, 12, any, 512},
    {Ring, 4, 16, 0, any, 512},   {Ring, 4, 16, 16, any, 512},
                                  {Ring, 4, 16,  4, any, 512},
});

inline constexpr auto svd_for_eight_bytes = std::to_array<Rung>({
    {One,  2,  2, 0, 1,    96},   {One,  2, 2, 2, 1,   128},
    {One,  3,  3, 0, 1,   168},   {One,  3, 3, 3, 1,   256},
    {One,  4,  4, 0, any, 256},   {One,  4, 4, 4, any, 512},
    {Ring, 4,  8, 0, any, 512},   {Ring, 4, 8, 8, any, 512},
    {Ring, 4, 16, 0, any, 512},
});

inline constexpr auto svd_for_complex_double = std::to_array<Rung>({
    {One,  2, 2, 0, 1,   128},   {One,   2, 2, 2, 1,   168},
    {One,  3, 3, 0, 1,   256},   {One,   3, 3, 3, 1,   256},
    {One,  4, 4, 0, any, 512},   {One,   4, 4, 4, any, 512},
    {Ring, 4, 4, 0, any, 512},   {Ring,  4, 4, 4, any, 512},
    {Ring, 4, 8, 0, any, 512},   {Split, 4, 4, 4, 16,  512, !shares, 256},
});

inline constexpr auto qr_for_float = std::to_array<QrRung>({
    {Staged,  1,  4, 4, 1, 128, 256, 1, 1},
    {Staged,  1,  8, 4, 4, 168, 256, 1},
    {Staged,  2,  8, 4, 2, 256, 256, 1},
    {Direct,  4,  8, 4, 2, 256, 256, 1},
    {Direct,  4, 16, 4, 4, 512, 256, 1},
    {Direct,  8, 16, 4, 4, 512, 256, 1},
    {Direct, 16, 16, 4, 4, 512, 256, 1},
    {Direct, 32, 16, 4, 4, 512, 256, 1},
    {Direct, 64, 16, 4, 4, 512, 256, 1},
});

inline constexpr auto qr_for_eight_bytes = std::to_array<QrRung>({
    {Staged,  1, 4, 4, 1, 256, 256, 1, 1},
    {Staged,  1, 8, 4, 4, 512, 256, 1},
    {Direct,  2, 8, 4, 2, 512, 256, 1},
    {Direct,  4, 8, 4, 2, 512, 256, 1},
    {Direct,  8, 8, 4, 2, 512, 256, 1},
    {Direct, 16, 8, 4, 2, 512, 256, 1},
    {Direct, 32, 8, 4, 2, 512, 256, 1},
    {Direct, 64, 8, 4, 2, 512, 256, 1},
});

inline constexpr auto qr_for_complex_double = std::to_array<QrRung>({
    {Staged,  1, 4, 2, 1, 256, 256, 1, 2},
    {Direct,  2, 4, 4, 1, 512, 256, 1},
    {Direct,  4, 4, 4, 1, 512, 256, 1},
    {Direct,  4, 8, 4, 2, 512, 256, 1},
    {Direct,  8, 8, 4, 2, 512, 256, 1},
    {Direct, 16, 8, 4, 2, 512, 256, 1},
    {Direct, 32, 8, 4, 2, 512, 256, 1},
    {Direct, 64, 8, 4, 2, 512, 256, 1},
});

}  // namespace wavefront_tables
// clang-format on

constexpr std::span<const Rung> wavefront_rungs_of(ScalarKind scalar) {
  if (scalar == kind_of<float>) return wavefront_tables::svd_for_float;
  if (scalar.bytes() == 8) return wavefront_tables::svd_for_eight_bytes;
  return wavefront_tables::svd_for_complex_double;
}

constexpr std::span<const QrRung> wavefront_qr_rungs_of(ScalarKind scalar) {
  if (scalar == kind_of<float>) return wavefront_tables::qr_for_float;
  if (scalar.bytes() == 8) return wavefront_tables::qr_for_eight_bytes;
  return wavefront_tables::qr_for_complex_double;
}

}  // namespace orthobatch::detail
