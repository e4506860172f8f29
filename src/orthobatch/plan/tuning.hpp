// The tables that decide which kernels are compiled and which one a shape gets. `orthobatch_tune` times the
// alternatives on a card.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "orthobatch/jacobi/register_layout.hpp"

namespace orthobatch::detail {

// Rows of A, rows of V, columns, registers, largest team, and whether the exchange is split.
inline constexpr std::array float_rungs{
    Rung{2, 0, 2, 64, 128},    Rung{2, 2, 2, 64, 128},     Rung{3, 0, 3, 64, 128},    Rung{3, 3, 3, 80, 128},
    Rung{4, 0, 4, 80, 128},    Rung{4, 4, 4, 96, 128},     Rung{8, 0, 4, 96, 128},    Rung{8, 8, 4, 128, 128},
    Rung{12, 0, 4, 96, 128},   Rung{12, 12, 4, 168, 128},  Rung{16, 0, 4, 128, 128},  Rung{16, 16, 4, 255, 128},
    Rung{24, 0, 4, 168, 128},  Rung{32, 0, 4, 255, 128},    Rung{16, 4, 4, 168, 128}, Rung{12,0,4,128,128}, Rung{16,0,4,168,128},Rung{12,12,4,255,128},Rung{24,0,4,255,128},
};

inline constexpr std::array double_rungs{
    Rung{2, 0, 2, 80, 128},   Rung{2, 2, 2, 96, 128},  Rung{3, 0, 3, 96, 128},   Rung{3, 3, 3, 128, 128},
    Rung{4, 0, 4, 128, 128},  Rung{4, 4, 4, 168, 128}, Rung{8, 0, 4, 168, 128},  Rung{6, 6, 4, 168, 128},
    Rung{12, 0, 4, 168, 128}, Rung{8, 8, 4, 255, 128}, Rung{16, 0, 4, 255, 128}, Rung{16, 4, 4, 255, 128}, Rung{6,6,4,255,128}, Rung{12,0,4,255,128},
};

inline constexpr std::array complex_float_rungs{
    Rung{2, 0, 2, 64, 128},   Rung{2, 2, 2, 80, 128},  Rung{3, 0, 3, 80, 128},   Rung{3, 3, 3, 96, 128},
    Rung{4, 0, 4, 96, 128},   Rung{4, 4, 4, 128, 128}, Rung{8, 0, 4, 128, 128},  Rung{6, 6, 4, 168, 128},
    Rung{12, 0, 4, 168, 128}, Rung{8, 8, 4, 255, 128}, Rung{16, 0, 4, 255, 128}, Rung{16, 4, 4, 255, 128},
};

inline constexpr std::array complex_double_rungs{
    Rung{2, 0, 2, 96, 128},  Rung{2, 2, 2, 128, 128},       Rung{3, 0, 3, 128, 128},       Rung{3, 3, 3, 168, 128},
    Rung{4, 0, 4, 168, 128}, Rung{3, 3, 4, 168, 192},       Rung{6, 0, 4, 168, 128},       Rung{4, 4, 4, 255, 256, true},
    Rung{8, 0, 4, 255, 128}, Rung{8, 2, 4, 255, 128, true}, Rung{3,3,4,255,192}, Rung{6,0,4,255,128}, Rung{4,4,4,255,128},
};

constexpr std::span<const Rung> rungs_of(ScalarKind scalar) {
  if (scalar == kind_of<float>) return float_rungs;
  if (scalar == kind_of<double>) return double_rungs;
  if (scalar == kind_of<Kokkos::complex<float>>) return complex_float_rungs;
  return complex_double_rungs;
}

/// What the work of one thread in one round costs, in units of one real multiply-add.
struct RegisterCosts {
  double rotation;        ///< Finding one pair's rotation.
  double shuffle;         ///< One step of reducing one real over the lanes.
  double exchange;        ///< Moving one real to the next group.
  double team;            ///< The share by which each further warp that waits at a barrier slows a team.
  double threads_to_fill;  ///< The share of a GPU's resident threads beyond which it gains no more speed.
};

inline constexpr RegisterCosts register_costs{
    .rotation = 45, .shuffle = 6, .exchange = 2, .team = 0.04, .threads_to_fill = 0.125};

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
