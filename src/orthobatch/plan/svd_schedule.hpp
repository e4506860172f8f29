// Chooses the kernel for a shape. These are pure functions of their arguments.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "orthobatch/backend/device_limits.hpp"
#include "orthobatch/core/svd_problem.hpp"
#include "orthobatch/plan/bidiagonal_schedule.hpp"

namespace orthobatch {

enum class SvdRoute {
  Empty,           ///< An extent is zero, so there is nothing to iterate on.
  RegisterJacobi,  ///< On a GPU, with the matrices in registers.
  PackedJacobi,    ///< On a CPU, with several matrices to a SIMD register.
  TeamJacobi,      ///< Any size, with a team to a matrix and the matrix in a workspace.
  QrJacobi,        ///< Tall and wide shapes: QR, and one of the other Jacobi routes on R.
  BlockedJacobi,   ///< On a GPU, with the matrix in a workspace and a team to each pair of blocks of columns.
  DivideAndConquer,  ///< Bidiagonalisation, and divide and conquer or, for the values alone, bisection.
  BidiagonalQr,      ///< Bidiagonalisation and the QR iteration.
};

namespace detail {

struct SvdSchedule {
  SvdRoute route = SvdRoute::Empty;
  int variant = 0;  ///< The row of the route's tuning table.
  int teams = 0;
  int groups = 1;  ///< Of a team.
  int lanes = 1;
  int matrices = 1;  ///< That a team holds at once.
  int tile_columns = 0;
  int sweeps = 0;  ///< That the blocked route launches. Its `teams` are the matrices in the workspace.
  std::size_t scratch_bytes = 0;
  std::size_t workspace_bytes = 0;
  /// If given, it is the whole call and has the workspace. The above then describes the Jacobi kernels that
  /// take R, if there are any.
  std::optional<ChainSchedule> chain;
  std::optional<LargeSvd> large;  ///< Without it, the chain is the tree of QR.

  [[nodiscard]] SvdRoute whole_route() const {
    return chain && !is_bidiagonal() ? SvdRoute::QrJacobi : route;
  }
  [[nodiscard]] bool is_bidiagonal() const { return large && large->method != SvdMethod::Jacobi; }
};

/// The shape that kernels see. `Thin` and `All` become the same job where their shapes coincide.
SvdShape canonical_shape(std::int64_t batch, int rows, int columns, SvdVectors left, SvdVectors right,
                         bool interleaved = true);

/// Every way to hold the shape in registers within the limits, the most promising first.
std::vector<SvdSchedule> register_schedules(ScalarKind scalar, const SvdShape& shape,
                                            const DeviceLimits& limits);

/// The whole-team route, which takes any shape that is not empty.
SvdSchedule team_schedule(ScalarKind scalar, const SvdShape& shape, const DeviceLimits& limits,
                          std::size_t max_workspace_bytes);

/// The blocked route on a row of its table, where that holds the columns.
std::optional<SvdSchedule> blocked_schedule(ScalarKind scalar, const SvdShape& shape,
                                            const DeviceLimits& limits, std::size_t max_workspace_bytes,
                                            int variant);

/// Jacobi on the matrix as it is.
SvdSchedule direct_schedule(ScalarKind scalar, const SvdShape& shape, const DeviceLimits& limits,
                            std::size_t max_workspace_bytes);

/// The routes that work on a copy of the matrix. They take any shape that is not empty.
SvdSchedule large_schedule(const PassPlanner& planner, LargeSvd recipe, const SvdShape& shape,
                           std::size_t max_workspace_bytes);

/// The route with the matrices on chip, where one holds the shape.
std::optional<SvdSchedule> on_chip_schedule(ScalarKind scalar, const SvdShape& shape,
                                            const DeviceLimits& limits);

/// The route through QR, where the tree and a kernel on chip both hold R.
std::optional<SvdSchedule> reducing_schedule(const PassPlanner& planner, const SvdShape& shape,
                                             std::size_t max_workspace_bytes);

SvdSchedule schedule_svd(ScalarKind scalar, const SvdShape& shape, const DeviceLimits& limits,
                         std::size_t max_workspace_bytes, SvdMethod method = SvdMethod::Auto);

}  // namespace detail
}  // namespace orthobatch
