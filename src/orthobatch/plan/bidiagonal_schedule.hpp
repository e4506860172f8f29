// What a call of the bidiagonal path needs. These are pure functions of their arguments.
#pragma once

#include "orthobatch/core/bidiagonal_problem.hpp"
#include "orthobatch/plan/qr_schedule.hpp"

namespace orthobatch::detail {

/// Tests shrink these, to take every route with small matrices.
struct BidiagonalTuning {
  int panel;                     ///< The steps of the reduction between two products.
  int leaf;                      ///< The largest block that divide and conquer solves within one kernel.
  int secular_iterations = 200;  ///< A root takes about 4. At the cap, the QR iteration takes the matrix.
  int sweeps = 30;               ///< The QR iteration's cap, for each value. It takes about 2.
  int threads = 512;             ///< Of a GPU's panel. Few large teams keep their matrices in cache.
  int rung = -1;                 ///< If not -1, its row of `panel_rungs`.
  int largest_tile = 1 << 30;    ///< The most rows that it takes into registers.
  int block_bytes = 0;           ///< The columns that it reads twice should stay in a cache of this size.
};

BidiagonalTuning default_bidiagonal_tuning(ScalarKind scalar, const DeviceLimits& limits);

struct BidiagonalSchedule : ChainSchedule {
  BidiagonalTuning tuning;
};

/// How an SVD is put together that works on a copy of its matrix.
struct LargeSvd {
  SvdMethod method;  ///< Not `Auto`. `Jacobi` comes only with `qr_first`.
  bool qr_first;
  BidiagonalTuning tuning;
  std::size_t jacobi_bytes = 0;  ///< The workspace of the Jacobi kernels, for each matrix.
};

BidiagonalSchedule schedule_bidiagonal(const PassPlanner& planner, const BidiagonalTuning& tuning,
                                       const BidiagonalShape& shape, std::size_t max_workspace_bytes);

ChainSchedule schedule_large_svd(const PassPlanner& planner, const LargeSvd& recipe, const SvdShape& shape,
                                 std::size_t max_workspace_bytes);

}  // namespace orthobatch::detail
