// The tables that decide which kernels are compiled and which one a shape gets. `orthobatch_tune` times the
// alternatives on a card.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "orthobatch/jacobi/register_layout.hpp"
#include "orthobatch/jacobi/table_layout.hpp"
#include "orthobatch/plan/wavefront_tuning.hpp"

namespace orthobatch::detail {

// clang-format off
namespace rung_tables {

using enum Rung::Groups;
inline constexpr int any = 0;
inline constexpr bool shares = true;

// The groups, columns, rows of A, rows of V, lanes and registers; then whether lanes share, and the largest team.
// Narrow matrices take many lanes, which odd rows keep in different banks of the tile.
inline constexpr auto for_float = std::to_array<Rung>({
    {One,  2,  2, 0, 1,    64},   {One,  2,  2,  2, 1,    64},
    {One,  3,  3, 0, 1,    64},   {One,  3,  3,  3, 1,    64},
    {One,  4,  4, 0, any,  80},   {One,  4,  4,  4, any,  80},
    {One,  2, 17, 0, any,  96},   {One,  2, 17,  2, any,  96},
    {One,  3, 17, 0, any, 128},   {One,  3, 17,  3, any, 128},
    {One,  6,  6, 0, any,  96},   {One,  6,  6,  6, any, 168},
    {Ring, 4,  8, 0, 1,    96},   {Ring, 4,  8,  8, any, 128},
    {Ring, 6, 12, 0, any, 168},   {Ring, 6, 12, 12, any, 255},
    {Ring, 4, 16, 0, any, 128},   {Ring, 4, 16,  4, any, 168},
    {Ring, 6, 24, 0, any, 255},   {Ring, 4, 16, 16, any, 255},
    {Ring, 4, 32, 0, any, 255},   {Ring, 4, 16, 16, 2,   255},
                                  {Ring, 6, 12, 12, 4,   255},
                                  {Ring, 4, 16, 16, 4,   255},
});

inline constexpr auto for_double = std::to_array<Rung>({
    {One,  2,  2, 0, 1,    80},   {One,  2,  2, 2, 1,    96},
    {One,  3,  3, 0, 1,    96},   {One,  3,  3, 3, 1,   128},
    {One,  4,  4, 0, any, 128},   {One,  4,  4, 4, any, 168},
    {One,  2, 17, 0, any, 168},   {One,  2, 17, 2, any, 168},
    {One,  3,  9, 0, any, 128},   {One,  3,  9, 3, any, 168},
    {One,  6,  6, 0, any, 168},   {One,  6,  6, 6, any, 255},
    {Ring, 4,  8, 0, any, 168},   {Ring, 6,  6, 6, any, 255},
    {Ring, 6, 12, 0, any, 255},   {Ring, 6,  6, 6, 4,   255},
    {Ring, 4, 16, 0, any, 255},   {Ring, 4,  8, 8, any, 255},
    {Ring, 4, 16, 0, 4,   255},   {Ring, 4, 16, 4, any, 255},
                                  {Ring, 4,  8, 8, 4,   255},
                                  {Ring, 4,  8, 8, 8,   255},
});

inline constexpr auto for_complex_float = std::to_array<Rung>({
    {One,  2,  2, 0, 1,    64},   {One,  2,  2, 2, 1,    80},
    {One,  3,  3, 0, 1,    80},   {One,  3,  3, 3, 1,    96},
    {One,  4,  4, 0, any,  96},   {One,  4,  4, 4, any, 128},
    {One,  2, 17, 0, any, 168},   {One,  2, 17, 2, any, 168},
    {One,  3,  9, 0, any, 128},   {One,  3,  9, 3, any, 168},
    {One,  6,  6, 0, any, 168},   {One,  6,  6, 6, any, 255},
    {Ring, 4,  8, 0, any, 128},   {Ring, 6,  6, 6, any, 255},
    {Ring, 6, 12, 0, any, 255},   {Ring, 4,  8, 8, any, 255},
    {Ring, 4, 16, 0, any, 255},   {Ring, 4,  8, 2, 8,   168, shares},
});

inline constexpr auto for_complex_double = std::to_array<Rung>({
    {One,  2, 2, 0, 1,    96},           {One,   2, 2, 2, 1,   128},
    {One,  3, 3, 0, 1,   128},           {One,   3, 3, 3, 1,   168},
    {One,  4, 4, 0, any, 168},           {One,   4, 4, 4, any, 255},
    {One,  2, 9, 0, any, 168},           {One,   2, 9, 2, any, 168},
    {One,  3, 9, 0, any, 255},           {One,   3, 9, 3, any, 255},
    {One,  6, 6, 0, any, 255},           {One,   6, 3, 3, any, 255},
    {Ring, 6, 6, 0, any, 255},           {Ring,  4, 4, 4, any, 255},
    {Ring, 4, 8, 0, any, 255},           {Ring,  4, 8, 2, 8,   255, shares},
    {Ring, 4, 8, 0, 8,   255, shares},   {Ring,  4, 3, 3, any, 168, shares},
                                         {Split, 6, 3, 3, 16,  255},
                                         {Split, 4, 4, 4, 16,  255, !shares, 256},
});

}  // namespace rung_tables
// clang-format on

constexpr std::span<const Rung> rungs_of(ScalarKind scalar, int lanes) {
  if (lanes == wavefront_lanes) return wavefront_rungs_of(scalar);
  if (scalar == kind_of<float>) return rung_tables::for_float;
  if (scalar == kind_of<double>) return rung_tables::for_double;
  if (scalar == kind_of<Kokkos::complex<float>>) return rung_tables::for_complex_float;
  return rung_tables::for_complex_double;
}

/// What the work of one thread on one pair of columns costs, in units of one real multiply-add.
struct RegisterCosts {
  double rotation = 60;
  double shared_rotation = 0.7;  ///< The factor on that in a rung that shares.
  double shuffle = 6;            ///< One step of reducing one real over the lanes.
  double exchange = 1.5;         ///< Moving one real to the next group.
  double split = 1.1;            ///< The factor for a split ring.
  double any_lanes = 1.06;       ///< The factor for a rung whose lanes aren't known at compile time.
  double each_warp = 0.005;      ///< The share by which each warp slows its team's barriers.
  double each_team = 0.015;      ///< The share that starting a team adds to one warp's work.
  /// The share of a GPU's resident threads beyond which it gains no more speed.
  double threads_to_fill = 0.125;
  /// The warps that a multiprocessor holds, times their threads' registers.
  int register_warps = 2048;
};

inline constexpr RegisterCosts register_costs{};

/// The columns in a block of the memory kernel on packs. Wider blocks make fewer passes over the matrix, but
/// pad more, and complex ones outgrow a CPU's registers.
struct PackBlock {
  int block;
  int from_columns;
};

inline constexpr std::array pack_blocks{PackBlock{1, 1}, PackBlock{2, 3}, PackBlock{4, 7}};

constexpr std::span<const PackBlock> pack_blocks_of(ScalarKind scalar) {
  return std::span(pack_blocks).first(scalar.is_complex ? 2 : 3);
}

/// Finding a rotation takes as long as applying it to this many rows of a pack.
inline constexpr int pack_rotation_rows = 12;

/// A pack lives on its thread's stack. This much holds 64 x 64 complex matrices and their V in 64-byte packs.
inline constexpr std::size_t pack_stack_bytes = std::size_t{1100} * 1024;

/// A matrix with more rows than `most_reduced_columns`, but not more columns, may go through QR first. It
/// does if no kernel on chip holds it, or if it has enough columns and this many times more rows. A lower
/// aspect gains on random input, but the R of a constant matrix is graded noise and takes many sweeps.
inline constexpr int most_reduced_columns = 64;
inline constexpr int reduced_aspect = 3;

/// Above 128 rows, each rotation on a GPU would sum over most of a warp.
constexpr int least_reduced_columns(bool on_gpu, int rows) {
  if (!on_gpu) return 3;
  return rows > 128 ? 4 : 8;
}

/// Any other matrix goes through QR first from this many times more rows than columns.
inline constexpr double qr_first_aspect = 1.5;

/// The blocked kernel's columns to a block and rows to a thread. A shape takes the first that holds it.
inline constexpr auto float_tables = std::to_array<TableRung>({{16, 3}, {16, 4}});
inline constexpr auto eight_byte_tables = std::to_array<TableRung>({{16, 2}, {8, 4}});
inline constexpr auto complex_double_tables = std::to_array<TableRung>({{16, 1}, {8, 2}, {4, 4}});

constexpr std::span<const TableRung> table_rungs_of(ScalarKind scalar) {
  if (scalar == kind_of<float>) return float_tables;
  if (scalar.bytes() == 8) return eight_byte_tables;
  return complex_double_tables;
}

inline constexpr int table_registers = 255;

/// The host can't know when a batch has converged, so it launches this many blocked sweeps. They skip the
/// finished matrices, and the whole-team kernel takes over any that is left.
inline constexpr int blocked_sweeps = 40;

/// The whole-team kernel.
inline constexpr int team_block = 2;
inline constexpr int team_threads = 512;
inline constexpr int team_registers = 128;

}  // namespace orthobatch::detail
