#pragma once

#include <array>
#include <optional>

#include "orthobatch/householder/column_scales.hpp"
#include "orthobatch/householder/reconstruction.hpp"
#include "orthobatch/plan/qr_tuning.hpp"
#include "orthobatch/plan/steps.hpp"

namespace orthobatch::detail {

/// The tall-skinny tree through global memory. Each tile is factored, the tiles' R factors are stacked, and
/// the stack is the next level, until one tile is left. Q is the product of the levels' reflectors.
template <SupportedScalar Scalar, class Sink>
class QrTree {
  using Real = RealOf<Scalar>;
  using Matrices = Operand<Scalar>;
  using Given = Operand<const Scalar>;

 public:
  /// Climbs to the root. The leaves' reflectors go to `target`, if Q will be wanted.
  QrTree(Steps<Scalar, Sink>& steps, Given source, Matrices target, Scaling scaling, bool non_negative)
      : steps_(steps),
        scope_(steps),
        order_(source.columns),
        factors_(steps.template take<Real>(order_, 1).data) {
    for (int tiles = 0; tiles != 1; ++depth_) {
      const int height = tile_height(source.rows);
      tiles = divide_up(source.rows, height);
      levels_.at(depth_) = target.tiled(height);
      root_ = steps.take(tiles * order_, order_);
      const Operand<Real> scales = depth_ == 0 ? steps.template take<Real>(tiles, order_) : Operand<Real>{};
      steps.run(Action::Factor, source.tiled(height),
                {.source = source.tiled(height),
                 .target = levels_[0].wanted() ? levels_[depth_] : Matrices{},
                 .triangle = root_.tiled(order_),
                 .non_negative = non_negative && tiles == 1,
                 .scales = scales.data});
      if (depth_ == 0) {
        steps.run(JoinScales<Real>{scales, factors_, scaling});
        steps.run(ApplyScales<Scalar>{root_.tiled(order_), root_.tiled(scaled_rows), factors_, scales.data});
      }
      source = target = root_;
    }
    if (non_negative) signs_ = levels_[depth_ - 1].data.diagonal();
    steps.note(QrRoute::Tree);
  }

  /// R, with its columns still multiplied by `factors`.
  [[nodiscard]] const Matrices& root() const { return root_; }
  [[nodiscard]] BatchReference<const Real> factors() const { return factors_; }

  /// Overwrites the target with the thin Q, or with Q times a square.
  void expand(const std::optional<Given>& square = {}) {
    for (int level = depth_ - 1; level >= 0; --level)
      steps_.run(Action::Reflect, levels_[level], expansion(level, square));
  }

  /// Overwrites the target with LAPACK's packed factors. The tree must have several leaves.
  void pack(BatchReference<Scalar> taus, BatchReference<Status> status) {
    for (int level = depth_ - 1; level > 0; --level)
      steps_.run(Action::Reflect, levels_[level], expansion(level));
    const Matrices first_tile = levels_[0].block(0, 0, levels_[0].tile_rows, order_);
    const Matrices seeds = levels_[1];
    const Matrices top = steps_.take(order_, order_);
    steps_.run(Action::Reflect, first_tile,
               {.start = Start::Seed,
                .source = seeds.block(0, 0, order_, order_),
                .vectors = first_tile,
                .triangular = true,
                .target = top});
    steps_.run(EliminateTop<Scalar>{top});
    // Solving the seeds in place of all of Q saves a pass over the matrix.
    steps_.run(SolveRows<Scalar>{seeds.tiled(solved_rows), top.data});
    const Operand<Real> squares = steps_.template take<Real>(levels_[0].tiles(), order_);
    Pass<Scalar> last = expansion(0);
    last.squares = squares.data;
    steps_.run(Action::Reflect, levels_[0], last);
    steps_.run(PackTop<Scalar>{first_tile, taus, top.data, root_.data, squares});
    steps_.run(RemoveScales<Scalar>{first_tile, factors_, order_, true, status});
  }

 private:
  /// That of the fewest equal tiles of the next level. Above the leaves they hold whole triangles, because
  /// only then are the seeds triangular too.
  [[nodiscard]] int tile_height(int rows) const {
    if (order_ <= steps_.planner.widest(rows)) return rows;
    const int unit = depth_ == 0 ? 1 : order_;
    return unit * even_share(rows / unit, steps_.planner.tile_rows(order_) / unit);
  }

  /// Replaces a level's reflectors by their product with the level above, whose tiles are its seeds.
  [[nodiscard]] Pass<Scalar> expansion(int level, const std::optional<Given>& square = {}) const {
    Pass<Scalar> pass{
        .start = Start::Seed, .vectors = levels_[level], .triangular = !square, .target = levels_[level]};
    if (level + 1 < depth_) {
      pass.source = levels_[level + 1].tiled(order_);
    } else if (square) {
      pass.source = *square;
    } else {
      pass.start = Start::Identity;
      pass.signs = signs_;
    }
    return pass;
  }

  Steps<Scalar, Sink>& steps_;
  typename Steps<Scalar, Sink>::Scope scope_;
  int order_;
  BatchReference<Real> factors_;
  std::array<Matrices, 32> levels_;  ///< Each has at most half as many rows as the last, plus a tile's.
  int depth_ = 0;
  Matrices root_;
  BatchReference<const Scalar> signs_;
};

}  // namespace orthobatch::detail
