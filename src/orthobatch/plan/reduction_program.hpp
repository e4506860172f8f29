// The bidiagonalisation as a chain of panels and products, and the products with its factors.
#pragma once

#include <optional>

#include "orthobatch/bidiagonal/panel.hpp"
#include "orthobatch/bidiagonal/tile.hpp"
#include "orthobatch/plan/bidiagonal_tuning.hpp"
#include "orthobatch/plan/qr_routines.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar>
struct PanelStep {
  PanelTask<Scalar> task;
  BatchReference<Scalar> vectors;  ///< For a rung that doesn't keep them in scratch.
  int rung;
};

template <SupportedScalar Scalar>
struct TileStep {
  TileTask<Scalar> task;
  int rung;
};

/// A bordered matrix in the workspace, with rows >= columns > 0. It lives as long as the caller's scope.
template <SupportedScalar Scalar, class Sink>
class Reduction {
  using Matrices = Operand<Scalar>;
  using Scope = typename Steps<Scalar, Sink>::Scope;
  static constexpr int bytes = sizeof(Scalar);

 public:
  /// Starts as a copy of the source.
  Reduction(Steps<Scalar, Sink>& steps, const BidiagonalTuning& tuning, const Operand<const Scalar>& source)
      : steps_(steps),
        limits_(steps.planner.limits),
        tuning_(tuning),
        shape_{source.rows, source.columns,
               tile_rung(source.rows) ? 0 : at_most(tuning.panel, source.columns),
               (limits_.pack_bytes > 0 ? limits_.pack_bytes : cache_line_bytes) / bytes},
        bordered_(steps.take(shape_.pitch(), shape_.width())) {
    steps.copy(source, bordered_.some_columns(0, source.columns));
  }

  [[nodiscard]] Matrices matrix() const { return bordered_.block(0, 0, shape_.rows, shape_.columns); }

  /// The largest entry must be near `reduction_target`. Leaves the reflectors in the matrix, and its two
  /// diagonals undefined.
  void reduce(const Bidiagonalisation<Scalar>& results) {
    results_ = results;
    for (int first = 0; first < shape_.columns;) {
      if (const std::optional<int> rung = tile_rung(shape_.rows - first)) {
        first += reduce_tile(first, *rung);
      } else {
        reduce_panel(first);
        first += shape_.panel;
        if (first < shape_.columns) add_border(first);
      }
    }
  }

  /// After `reduce`, turn the bidiagonal's vectors into the matrix's. This is LAPACK's ormbr.
  void apply_left(const Matrices& vectors) {
    QrRoutines<Scalar, Sink>(steps_).apply({matrix(), results_.left_taus}, vectors, false, false);
  }
  void apply_right(const Matrices& vectors) {
    const int order = shape_.columns - 1;
    const Matrices rows{bordered_.data.from(0, 0, 1).transposed(), order, order};
    QrRoutines<Scalar, Sink>(steps_).apply({rows, results_.right_taus}, vectors.below(1), false, false);
  }

 private:
  [[nodiscard]] std::optional<int> tile_rung(int rows) const {
    const std::span<const TileRung> rungs = tile_rungs_of(kind_of<Scalar>);
    for (int rung = 0; rung < std::ssize(rungs) && rows <= tuning_.largest_tile; ++rung) {
      if (tile_scratch_bytes(kind_of<Scalar>, rungs[rung]) > limits_.scratch_bytes) break;
      if (rows <= rungs[rung].order()) return rung;
    }
    return std::nullopt;
  }

  /// Returns how many steps it takes.
  int reduce_tile(int first, int variant) {
    const std::span<const TileRung> rungs = tile_rungs_of(kind_of<Scalar>);
    const TileRung& rung = rungs[variant];
    const Matrices rest = matrix().block(first, first, shape_.rows - first, shape_.columns - first);
    const int steps = at_most(rest.columns, rest.rows - (variant > 0 ? rungs[variant - 1].order() : 0));
    steps_.launch(TileStep<Scalar>{{rest, first, steps, results_}, variant},
                  {static_cast<int>(steps_.batch), rung.side, rung.side,
                   static_cast<int>(tile_scratch_bytes(kind_of<Scalar>, rung))});
    return steps;
  }

  /// A += P R, from this row and column on.
  void add_border(int first) {
    const auto from = [&](int row, int column) { return bordered_.data.from(0, row, column); };
    steps_.multiply(shape_.rows - first, shape_.columns - first, 2 * shape_.panel,
                    gemm_operand<const Scalar>(from(first, shape_.columns)),
                    gemm_operand<const Scalar>(from(shape_.padded_rows(), first)),
                    gemm_operand<Scalar>(from(first, first)), true);
  }

  void reduce_panel(int first) {
    const Scope scope(steps_);
    const bool on_gpu = limits_.lanes > 1;
    const int threads = on_gpu ? tuning_.threads : 1;
    const std::int64_t column_bytes = std::int64_t{shape_.rows - first} * bytes;
    const auto layout_of = [&](int rung) {
      const int round = panel_width(kind_of<Scalar>, on_gpu) * at_least(threads / panel_rungs[rung].lanes, 1);
      const auto cached = static_cast<int>(at_most(tuning_.block_bytes / column_bytes, shape_.columns));
      return panel_layout(shape_, first, threads, at_least(cached / round, 1) * round,
                          (on_gpu ? gpu_line_bytes : limits_.pack_bytes) / bytes);
    };
    int rung = tuning_.rung >= 0 ? tuning_.rung : column_bytes <= short_column_bytes ? 0 : 1;
    if (layout_of(rung).numbers * sizeof(Scalar) > limits_.scratch_bytes) rung = panel_rungs.size() - 1;
    const PanelLayout layout = layout_of(rung);
    const bool in_scratch = panel_rungs[rung].in_scratch;
    const int lanes = on_gpu ? panel_rungs[rung].lanes : 1;
    steps_.launch(
        PanelStep<Scalar>{
            {bordered_.data, shape_, first, at_most(shape_.panel, shape_.columns - first), layout, results_},
            steps_.take(shape_.unit, in_scratch ? 0 : static_cast<int>(layout.numbers / shape_.unit)).data,
            rung},
        {static_cast<int>(steps_.batch), threads / lanes, lanes,
         in_scratch ? static_cast<int>(layout.numbers) * bytes : 0});
  }

  Steps<Scalar, Sink>& steps_;
  const DeviceLimits& limits_;
  const BidiagonalTuning& tuning_;
  Bordered shape_;
  Matrices bordered_;
  Bidiagonalisation<Scalar> results_;
};

}  // namespace orthobatch::detail
