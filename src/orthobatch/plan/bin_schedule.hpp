// The bins of a varying batch, and their workspace. These are pure functions.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "orthobatch/core/bins.hpp"
#include "orthobatch/plan/crews.hpp"
#include "orthobatch/plan/svd_schedule.hpp"

namespace orthobatch::detail {

/// Each of a matrix's `pieces` takes a crew, and at most `resident` crews are launched.
struct CopySchedule {
  Crews crews;
  int pieces = 1;
  int resident = 1;
};

struct Bin {
  BinShape shape;
  CopySchedule gather;
  std::variant<SvdSchedule, ChainSchedule> schedule;
};

struct BinSchedule {
  std::vector<Bin> bins;  ///< A matrix takes the first that holds it.
  int largest_order = 0;  ///< A matrix with a larger min(m, n) has none.
  int matrices = 0;       ///< That are sorted at once. Each bin may get them all.
  Crews sorting;
  CopySchedule scatter;

  // Offsets in bytes. The kernels' own workspace comes first.
  std::size_t counts = 0;
  std::size_t lists = 0;
  std::size_t cells = 0;
  std::size_t workspace_bytes = 0;
  std::size_t scratch_bytes = 0;
};

/// The uniform call that a bin of that many matrices makes.
SvdShape binned_svd(const EachShape& shape, const BinShape& bin, std::int64_t matrices);
QrShape binned_qr(const EachShape& shape, const BinShape& bin, std::int64_t matrices);

/// For matrices up to this min(m, n), the cheapest first. A bin is left out if even the whole batch would
/// spend less time in it than its launches take.
std::vector<BinShape> bin_ladder(ScalarKind scalar, const EachShape& shape, int largest_order,
                                 const DeviceLimits& limits);

/// A batch that wouldn't gain has none.
std::optional<BinSchedule> schedule_bins(ScalarKind scalar, const EachShape& shape,
                                         const DeviceLimits& limits, std::size_t max_workspace_bytes);

}  // namespace orthobatch::detail
