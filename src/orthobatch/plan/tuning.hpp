// The tables that decide which kernels are compiled and which one a shape gets. `orthobatch_tune` times the
// alternatives on a card.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "orthobatch/jacobi/register_layout.hpp"

namespace orthobatch::detail {

/// A rung on which one lane group holds a whole matrix of up to `columns` columns.
constexpr Rung whole(int rows, int right_rows, int columns, int lanes, int registers) {
  return {rows, right_rows, lanes, registers, 128, Rung::Groups::One, columns};
}

constexpr Rung ring(int rows, int right_rows, int lanes, int registers) { return {rows, right_rows, lanes, registers}; }

constexpr Rung split_ring(int rows, int right_rows, int lanes, int registers, int threads) {
  return {rows, right_rows, lanes, registers, threads, Rung::Groups::Split};
}

inline constexpr std::array float_rungs{
    whole(2,0,2,1,64), whole(3,0,3,1,64), whole(4,0,4,1,80), whole(8,0,4,0,96),
    ring(8,0,1,96), ring(12,0,1,128), ring(16,0,1,128), ring(24,0,1,168), ring(32,0,1,255), ring(24,0,2,168), ring(32,0,2,255), ring(16,0,0,128),
    whole(2,2,2,1,64), whole(3,3,3,1,64), whole(4,4,4,1,80), whole(8,4,4,0,128),
    ring(8,8,1,128), ring(12,12,1,168), ring(16,16,1,255), ring(12,12,2,168), ring(16,16,2,255), ring(12,12,4,168), ring(16,16,4,255), ring(16,4,4,168), ring(8,8,0,128),
};

inline constexpr std::array double_rungs{
    whole(2,0,2,1,80), whole(3,0,3,1,96), whole(4,0,4,1,128), whole(8,0,4,0,168),
    ring(8,0,1,168), ring(12,0,1,168), ring(16,0,1,255), ring(12,0,2,168), ring(16,0,2,255), ring(12,0,4,168), ring(16,0,4,255), ring(8,0,0,168),
    whole(2,2,2,1,96), whole(3,3,3,1,128), whole(4,4,4,1,168), whole(8,4,4,0,168),
    ring(8,8,1,255), ring(6,6,2,168), ring(8,8,2,255), ring(6,6,4,168), ring(8,8,4,255), ring(6,6,8,168), ring(8,8,8,255), ring(16,4,4,255), ring(8,8,0,255),
};

inline constexpr auto complex_float_rungs = double_rungs;

inline constexpr std::array complex_double_rungs{
    whole(2,0,2,1,96), whole(3,0,3,1,128), whole(4,0,4,1,168), whole(4,0,4,0,168),
    ring(8,0,1,255), ring(6,0,2,168), ring(8,0,2,255), ring(6,0,4,168), ring(8,0,4,255), ring(6,0,8,168), ring(8,0,8,255), ring(8,0,0,255),
    whole(2,2,2,1,128), whole(3,3,3,1,168), whole(4,4,4,1,255), whole(4,2,4,0,168),
    ring(4,4,2,255), ring(3,3,4,168), ring(4,4,4,255), ring(3,3,8,168), ring(4,4,8,255), split_ring(3,3,16,168,192), split_ring(4,4,16,255,256), ring(8,2,8,255), ring(4,4,0,255),
};

constexpr std::span<const Rung> rungs_of(ScalarKind scalar) {
  if (scalar == kind_of<float>) return float_rungs;
  if (scalar == kind_of<double>) return double_rungs;
  if (scalar == kind_of<Kokkos::complex<float>>) return complex_float_rungs;
  return complex_double_rungs;
}

/// What the work of one thread on one pair of columns costs, in units of one real multiply-add.
struct RegisterCosts {
  double rotation = 60;
  double shuffle = 6;        ///< One step of reducing one real over the lanes.
  double exchange = 1.5;     ///< Moving one real to the next group.
  double any_lanes = 1.25;   ///< The factor for a rung whose lanes aren't known at compile time.
  double each_warp = 0.015;  ///< The share by which each warp slows its team's barriers.
  double each_team = 0.05;   ///< The share that starting a team adds to one warp's work.
  /// The share of a GPU's resident threads beyond which it gains no more speed.
  double threads_to_fill = 0.125;
  /// The warps that a multiprocessor holds, times their threads' registers.
  int register_warps = 2048;
};

inline constexpr RegisterCosts register_costs{};

/// The columns in a block of the memory kernel on packs. Wider blocks make fewer passes over the matrix, and
/// pad more.
struct PackBlock {
  int block;
  int up_to_columns;
};

inline constexpr std::array pack_blocks{PackBlock{1, 2}, PackBlock{2, 6}, PackBlock{4, 1 << 30}};

/// A pack lives on its thread's stack. This much holds 64 x 64 complex matrices and their V in 64-byte packs.
inline constexpr std::size_t pack_stack_bytes = std::size_t{1100} * 1024;

/// The whole-team kernel.
inline constexpr int team_block = 2;
inline constexpr int team_threads = 256;
inline constexpr int team_registers = 128;

}  // namespace orthobatch::detail
