#include "orthobatch/plan/pass_planner.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "orthobatch/householder/memory_pass.hpp"
#include "orthobatch/householder/streamed_qr.hpp"
#include "orthobatch/plan/pass_schedule.hpp"
#include "orthobatch/plan/qr_tuning.hpp"

namespace orthobatch::detail {
namespace {

/// The most columns that a rung holds of a tile, within the scratch; 0 if it doesn't take the tile.
int widest_in(const PassPlanner& planner, int variant, int rows, bool tiled) {
  const QrRung& rung = qr_rungs_of(planner.scalar, planner.limits.lanes)[variant];
  const bool allowed = ((planner.tuning.rungs >> static_cast<unsigned>(variant)) & 1U) != 0;
  if (!allowed || rows > rung.height() || rung.lanes > planner.limits.lanes || (tiled && rung.staged()))
    return 0;
  const int groups = rung.groups > 0 ? rung.groups : rung.threads / rung.lanes;
  for (int columns = std::min(groups * rung.columns, planner.tuning.widest); columns > 0; columns /= 2) {
    const QrLayout layout =
        qr_layout(planner.scalar, rung, {Action::Factor, 1, rows, columns, rows}, columns, 1, 0);
    if (static_cast<std::size_t>(layout.bytes) <= planner.limits.scratch_bytes) return columns;
  }
  return 0;
}

int widest_on_gpu(const PassPlanner& planner, int rows, bool tiled) {
  int most = 0;
  for (int variant = 0; variant < std::ssize(qr_rungs_of(planner.scalar, planner.limits.lanes)); ++variant)
    most = std::max(most, widest_in(planner, variant, rows, tiled));
  return most;
}

std::size_t number_bytes(const PassPlanner& planner) {
  return std::size_t{planner.scalar.is_complex ? 2U : 1U} * planner.limits.pack_bytes;
}

int widest_on_cpu(const PassPlanner& planner, int rows) {
  const MemoryBlocking blocking = cpu_blocking(planner.scalar, planner.limits.pack_bytes, Packing::Rows);
  const std::size_t fixed = stack_numbers(rows, 0, blocking);
  const std::size_t each = stack_numbers(rows, 1, blocking) - fixed;
  return std::min(static_cast<int>((qr_stack_bytes / number_bytes(planner) - fixed) / each),
                  planner.tuning.widest);
}

int widest_tile(const PassPlanner& planner, int rows, bool tiled) {
  if (rows > planner.tuning.tallest) return 0;
  const int held =
      planner.limits.pack_bytes > 0 ? widest_on_cpu(planner, rows) : widest_on_gpu(planner, rows, tiled);
  return std::min(held, std::max(narrow_columns, planner.tuning.wide_entries / rows));
}

PassSchedule with_teams(int variant, const PassShape& shape, QrLayout layout) {
  PassSplit& split = layout.split;
  const auto across = static_cast<int>(divide_up(shape.batch, split.matrices));
  if (shape.interleaved) split.across = across;
  return {variant, across * split.tiles * split.blocks, layout};
}

PassSchedule schedule_on_cpu(const PassPlanner& planner, const PassShape& shape) {
  const MemoryBlocking blocking = cpu_blocking(planner.scalar, planner.limits.pack_bytes, Packing::Matrices);
  const int width = planner.limits.pack_bytes / static_cast<int>(planner.scalar.real_bytes);
  const bool small = stack_numbers(shape.tile_rows, shape.columns, blocking) * number_bytes(planner) <=
                     packed_matrices_bytes;
  const bool packs = small && shape.tiles() == 1 && 4 * std::max(shape.batch, planner.part) > width &&
                     (shape.action == Action::Factor || shape.action == Action::Reflect);
  const int columns =
      packs ? shape.columns : even_share(shape.columns, widest_on_cpu(planner, shape.tile_rows));
  return with_teams(
      static_cast<int>(packs ? Packing::Matrices : Packing::Rows), shape,
      {.split = {packs ? width : 1, columns, divide_up(shape.columns, columns), shape.tiles()}});
}

/// The team that wastes the fewest threads and is near the wanted size, with the deepest buffers that fit.
QrLayout fill_team(const PassPlanner& planner, const QrRung& rung, const PassShape& shape, int columns) {
  const int warp = planner.limits.lanes;
  const int matrix_threads = rung.lanes * divide_up(columns, rung.columns);
  const auto fits = [&](const QrLayout& layout) {
    return static_cast<std::size_t>(layout.bytes) <= planner.limits.scratch_bytes;
  };
  QrLayout best = qr_layout(planner.scalar, rung, shape, columns, 1, 0);
  const int sharing = shape.interleaved && matrix_threads <= warp
                          ? transaction_bytes / static_cast<int>(planner.scalar.bytes())
                          : 1;
  const int wanted =
      planner.tuning.warps > 0 ? planner.tuning.warps : std::max(rung.warps, sharing * matrix_threads / warp);
  double best_score = -1;
  for (int warps = divide_up(matrix_threads, warp);
       warps <= most_shared_warps && warps * warp <= rung.threads; ++warps) {
    const int matrices = static_cast<int>(at_most(shape.batch, warps * warp / matrix_threads));
    const double score =
        1.0 * matrices * matrix_threads / (warps * warp) - warp_penalty * std::abs(warps - wanted);
    const QrLayout layout = qr_layout(planner.scalar, rung, shape, columns, matrices, 0);
    if (score <= best_score || !fits(layout)) continue;
    best = layout;
    best_score = score;
  }
  for (int bits = shape.action == Action::Factor ? 0 : planner.tuning.chunk_bits; bits > 0; --bits) {
    const QrLayout deeper = qr_layout(planner.scalar, rung, shape, columns, best.split.matrices, bits);
    if (fits(deeper) && (rung.staged() ? 4 : 2) << bits <= rung.height()) return deeper;
  }
  return best;
}

}  // namespace

int PassPlanner::widest(int rows) const { return widest_tile(*this, rows, false); }

int PassPlanner::tile_rows(int columns) const {
  const int least = static_cast<int>(std::bit_ceil(2U * columns));
  for (int rows = std::max(tuning.tile_rows, least); rows >= least; rows /= 2) {
    if (widest_tile(*this, rows, true) >= columns) return rows;
  }
  return 0;
}

PassSchedule PassPlanner::schedule(const PassShape& shape, bool whole) const {
  if (limits.pack_bytes > 0) return schedule_on_cpu(*this, shape);
  const bool tiled = shape.tiles() > 1 || shape.action == Action::Project || shape.action == Action::Update;
  const std::span<const QrRung> rungs = qr_rungs_of(scalar, limits.lanes);
  for (int variant = 0; variant < std::ssize(rungs); ++variant) {
    const QrRung& rung = rungs[variant];
    const int most = widest_in(*this, variant, shape.tile_rows, tiled);
    if (most < (whole || rung.groups > 0 ? shape.columns : 1)) continue;
    if (rung.groups > divide_up(shape.columns, rung.columns)) continue;
    const int wanted = std::max(tuning.block_threads / rung.lanes * rung.columns, tall_panel);
    const int columns = whole ? shape.columns : even_share(shape.columns, std::min(most, wanted));
    return with_teams(variant, shape, fill_team(*this, rung, shape, columns));
  }
  throw std::logic_error("orthobatch: the device has too little scratch for any QR kernel");
}

std::optional<LaunchShape> PassPlanner::streaming(std::int64_t batch, int rows, int columns,
                                                  bool adjacent_rows) const {
  if (columns > tuning.streamed_columns || rows <= columns) return std::nullopt;
  const bool on_gpu = limits.lanes > 1;
  const bool strided = !on_gpu && !adjacent_rows;
  if (strided && columns > cpu_strided_columns) return std::nullopt;
  const bool slender = !strided && columns <= tuning.slender_columns && rows >= tuning.slender_rows;
  if (!slender && widest(rows) >= std::min(columns, tuning.least_panel)) return std::nullopt;
  const double bytes = static_cast<double>(scalar.bytes()) * rows * columns;
  const double teams = on_gpu ? limits.concurrency / multiprocessor_threads : limits.concurrency;
  const double load =
      static_cast<double>(std::max(batch, part)) / (on_gpu ? saturating_share * teams : teams);
  // The first sweep reads all columns, and each step reads and writes those that are left.
  if ((columns + 2) * bytes * std::max(load, 1.0) > tuning.tree_bytes + tuning.tree_sweeps * bytes * load)
    return std::nullopt;
  if (!on_gpu) return LaunchShape{static_cast<int>(batch), 1, 1, 0};
  const std::size_t scratch_bytes = streamed_scratch_bytes(scalar);
  if (scratch_bytes > limits.scratch_bytes) return std::nullopt;
  const int warp_rows =
      tuning.streamed_warp_rows * (static_cast<double>(batch) > teams ? crowded_streaming : 1);
  return LaunchShape{static_cast<int>(batch),
                     std::min(divide_up(rows, warp_rows), streamed_threads / limits.lanes), limits.lanes,
                     static_cast<int>(scratch_bytes)};
}

}  // namespace orthobatch::detail
