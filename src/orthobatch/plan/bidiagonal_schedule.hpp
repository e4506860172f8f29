// What a call of the bidiagonal path needs. These are pure functions of their arguments.
#pragma once

#include "orthobatch/core/bidiagonal_problem.hpp"
#include "orthobatch/plan/bidiagonal_tuning.hpp"
#include "orthobatch/plan/qr_schedule.hpp"

namespace orthobatch::detail {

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
