// The routines of the QR family, as chains of passes and chores. No extent is zero here, except that of the
// reflectors given to `form` and `apply`.
#pragma once

#include "orthobatch/householder/block_weights.hpp"
#include "orthobatch/householder/close_wide.hpp"
#include "orthobatch/householder/streamed_qr.hpp"
#include "orthobatch/plan/qr_tree.hpp"

namespace orthobatch::detail {

template <SupportedScalar Scalar, class Sink>
class QrRoutines {
  using Real = RealOf<Scalar>;
  using Matrices = Operand<Scalar>;
  using Given = Operand<const Scalar>;
  using Scope = typename Steps<Scalar, Sink>::Scope;

 public:
  struct Reflectors {
    Given vectors;
    BatchReference<const Scalar> taus;
  };

  explicit QrRoutines(Steps<Scalar, Sink>& steps) : steps_(steps), planner_(steps.planner) {}

  /// The target may be the source.
  void factor(const Given& source, const Matrices& target, BatchReference<Scalar> taus,
              BatchReference<Status> status) {
    const auto teams =
        planner_.streaming(steps_.batch, target.rows, target.columns, target.data.row_stride == 1);
    if (teams && source.data.data == target.data.data) {
      steps_.launch(StreamedStep<Scalar>{target, taus, status}, *teams);
      // Another layout, or a smaller part of the batch, may need what follows.
      if (!steps_.measures) return;
    }
    if (source.columns <= planner_.widest(source.rows)) {
      steps_.run(Action::Factor, source,
                 {.source = source, .target = target, .taus = taus, .status = status});
    } else if (is_wide(source)) {
      factor_wide(source, target, taus, status);
    } else if (source.columns <= panel_width(source)) {
      QrTree<Scalar, Sink>(steps_, source, target, Scaling::EachColumn, false).pack(taus, status);
    } else {
      factor_blocked(source, target, taus, status);
    }
  }

  /// Writes the columns of Q from `first` on. With `first` 0, `q` may start where the reflectors do.
  void form(const Reflectors& reflectors, const Matrices& q, int first = 0,
            BatchReference<const Scalar> signs = {}) {
    const int widest = planner_.widest(q.rows);
    const bool in_place = q.wanted() && q.data.data == reflectors.vectors.data.data;
    const int panel = widest > 0 ? widest : tall_width();
    // A column of Q needs no reflector after its own, so going from right to left overwrites none too soon.
    const int shared =
        first == 0 && (in_place || widest == 0) ? round_up(reflectors.vectors.columns, panel) : 0;
    for (int end = q.columns; end > 0;) {
      const int start = end > shared ? shared : (end - 1) / panel * panel;
      const Matrices block = q.some_columns(start, end - start);
      const Pass<Scalar> pass{
          .start = Start::Identity,
          .first_one = first + start,
          .signs = signs.from(0, start),
          .vectors = reflectors.vectors.some_columns(0, at_most(reflectors.vectors.columns, first + end)),
          .given_taus = reflectors.taus,
          .triangular = widest > 0,
          .target = block};
      widest > 0 ? steps_.run(Action::Reflect, block, pass, end <= shared) : reflect_long(pass);
      end = start;
    }
  }

  void apply(const Reflectors& reflectors, const Matrices& c, bool adjoint, bool conjugated) {
    if (reflectors.vectors.columns == 0) return;
    if (planner_.widest(c.rows) > 0) return reflect(reflectors, c, adjoint, conjugated);
    const Scope scope(steps_);
    const BatchReference<const Real> factors = scale(c, c, Scaling::ExtremeColumns);
    reflect(reflectors, c, adjoint, conjugated);
    steps_.run(RemoveScales<Scalar>{c, factors, reflectors.vectors.columns, false});
  }

  /// `q` may start where the source does.
  void orthonormalize(const Given& source, const Matrices& q, const Matrices& r,
                      BatchReference<Status> status) {
    const Scope scope(steps_);
    if (source.columns <= planner_.widest(source.rows)) {
      steps_.run(Action::Factor, source,
                 {.source = source, .target = q, .triangle = r, .non_negative = true, .status = status});
      if (steps_.wants(q)) form({q}, q, 0, q.data.diagonal());
    } else if (source.rows > source.columns && source.columns <= 2 * tall_panel &&
               planner_.tile_rows(source.columns) > 0) {
      QrTree<Scalar, Sink> tree(steps_, source, q, Scaling::EachColumn, true);
      steps_.run(RemoveScales<Scalar>{tree.root(), tree.factors(), source.columns, true, status});
      if (r.wanted()) steps_.run(CopyTriangle<Scalar>{tree.root().data, r});
      if (steps_.wants(q)) tree.expand();
    } else {
      const Matrices packed = steps_.take(source.rows, source.columns);
      const BatchReference<Scalar> taus = steps_.take(q.columns, 1).data;
      factor(source, packed, taus, status);
      if (r.wanted()) steps_.run(CopyTriangle<Scalar>{packed.data, r});
      if (steps_.wants(q)) form({packed.some_columns(0, q.columns), taus}, q, 0, packed.data.diagonal());
    }
  }

  /// Extends the orthonormal `given` first columns to a full basis.
  void complete(const Matrices& basis, int given) {
    const Scope scope(steps_);
    const Matrices packed = steps_.take(basis.rows, given);
    const BatchReference<Scalar> taus = steps_.take(given, 1).data;
    factor(basis.some_columns(0, given), packed, taus, {});
    form({packed, taus}, basis.some_columns(given, basis.columns - given), given);
  }

  /// Brings the largest entries to `size`. Returns the factors, which live as long as the caller's scope.
  BatchReference<const Real> scale(const Given& source, const Matrices& target, Scaling scaling,
                                   Real size = column_target<Real>) {
    const Operand<Real> scales =
        steps_.template take<Real>(divide_up(source.rows, searched_rows), source.columns);
    const BatchReference<Real> factors = scales.data.transposed();  // The first tile's row.
    steps_.run(FindScales<Scalar>{source.tiled(searched_rows), scales.data, size});
    steps_.run(JoinScales<Real>{scales, factors, scaling});
    steps_.run(ApplyScales<Scalar>{source, target.tiled(scaled_rows), factors});
    return factors;
  }

 private:
  /// The widest panel of a matrix that is too tall for one team.
  [[nodiscard]] int tall_width() const {
    int width = at_most(tall_panel, planner_.tuning.panel);
    while (width > 1 && planner_.tile_rows(width) == 0) width /= 2;
    return width;
  }

  /// How many columns of what is left of a matrix to factor next.
  [[nodiscard]] int panel_width(const Given& rest) const {
    const int widest = planner_.widest(rest.rows);
    if (rest.columns <= widest) return rest.columns;
    const bool by_tree = widest < planner_.tuning.least_panel && (widest == 0 || rest.rows > 2 * tall_panel);
    return at_most(rest.columns, by_tree ? tall_width() : at_most(widest, planner_.tuning.panel));
  }

  [[nodiscard]] bool is_wide(const Given& source) const {
    const int widest = planner_.widest(source.rows);
    return source.rows <= widest ||
           (widest > 0 && source.columns / planner_.tuning.least_wide_aspect >= source.rows);
  }

  /// The columns after the leading square take one pass, so they needn't keep their scales.
  void factor_wide(const Given& source, const Matrices& target, BatchReference<Scalar> taus,
                   BatchReference<Status> status) {
    const Scope scope(steps_);
    const int order = source.rows;
    const BatchReference<Status> verdicts = steps_.template take<Status>(1, 1).data;
    factor(source.some_columns(0, order), target.some_columns(0, order), taus, verdicts);
    update_rest(source, target, order, {.given_taus = taus, .status = verdicts});
    steps_.run(CloseWide<Scalar>{target, taus, verdicts, status, divide_up(closed_entries, order)});
    steps_.note(QrRoute::Blocked);
  }

  /// Right-looking, so that the update after each panel can take as many teams as the device needs.
  void factor_blocked(const Given& source, const Matrices& target, BatchReference<Scalar> taus,
                      BatchReference<Status> status) {
    const Scope scope(steps_);
    const int steps = at_most(target.rows, target.columns);
    const int leading = panel_width(source);
    const bool scales_on_the_way = leading <= planner_.widest(source.rows) &&
                                   source.rows / planner_.tuning.least_scaled_aspect >= source.columns;
    const BatchReference<const Real> factors = scales_on_the_way
                                                   ? start_scaled(source, target, taus, leading)
                                                   : scale(source, target, Scaling::ExtremeColumns);
    for (int first = scales_on_the_way ? leading : 0; first < steps;) {
      const Matrices rest = target.block(first, first, target.rows - first, target.columns - first);
      const int width = panel_width(rest);
      factor(rest.some_columns(0, width), rest.some_columns(0, width), taus.from(0, first), {});
      if (width < rest.columns) {
        reflect({rest.some_columns(0, at_most(width, rest.rows)), taus.from(0, first)},
                rest.some_columns(width, rest.columns - width), true, false);
      }
      first += width;
    }
    steps_.run(RemoveScales<Scalar>{target, factors, steps, true, status, true,
                                    scales_on_the_way ? taus : BatchReference<Scalar>{}});
    steps_.note(QrRoute::Blocked);
  }

  /// The first panel and its update, which leave every column scaled. That spares a pass over a tall matrix.
  BatchReference<const Real> start_scaled(const Given& source, const Matrices& target,
                                          BatchReference<Scalar> taus, int width) {
    const Operand<Real> scales = steps_.template take<Real>(1, source.columns);
    const Matrices panel = target.some_columns(0, width);
    steps_.run(
        Action::Factor, panel,
        {.source = source.some_columns(0, width), .target = panel, .taus = taus, .scales = scales.data});
    update_rest(source, target, width, {.given_taus = taus, .scales = scales.data.from(0, 0, width)});
    steps_.run(JoinScales<Real>{scales, scales.data.transposed(), Scaling::EachColumn});
    return scales.data.transposed();
  }

  /// Applies Q^H of the target's first `width` columns to the source's others, on their way to the target.
  void update_rest(const Given& source, const Matrices& target, int width, Pass<Scalar> pass) {
    pass.source = source.some_columns(width, source.columns - width);
    pass.vectors = target.some_columns(0, width);
    pass.adjoint = true;
    pass.target = target.some_columns(width, pass.source.columns);
    steps_.run(Action::Reflect, pass.source, pass, false);
  }

  void reflect(const Reflectors& reflectors, const Matrices& c, bool adjoint, bool conjugated) {
    const Pass<Scalar> pass{.source = c,
                            .conjugated = conjugated,
                            .vectors = reflectors.vectors,
                            .given_taus = reflectors.taus,
                            .adjoint = adjoint,
                            .target = c};
    planner_.widest(c.rows) > 0 ? steps_.run(Action::Reflect, c, pass, false) : reflect_long(pass);
  }

  /// A `Reflect` whose rows no team holds, a block of reflectors at a time.
  void reflect_long(const Pass<Scalar>& whole) {
    const int width = tall_width();
    const int blocks = at_least(divide_up(whole.vectors.columns, width), 1);
    for (int step = 0; step < blocks; ++step) {
      const int first = (whole.adjoint ? step : blocks - 1 - step) * width;
      Pass<Scalar> pass = whole;
      if (step > 0) pass.start = Start::Copy;
      // An identity has to be written above the reflectors too.
      const int top = pass.start == Start::Copy ? first : 0;
      pass.target = whole.target.below(top).tiled(planner_.tile_rows(width));
      pass.source = pass.target;
      pass.vectors = whole.vectors.some_columns(first, at_most(whole.vectors.columns - first, width))
                         .below(top)
                         .tiled(pass.target.tile_rows);
      pass.first_pivot = first - top;
      reflect_block(pass, whole.given_taus.from(0, first));
    }
    steps_.note(QrRoute::Blocked);
  }

  void reflect_block(Pass<Scalar> pass, BatchReference<const Scalar> taus) {
    const Scope scope(steps_);
    const int count = pass.vectors.columns;
    const auto project = [&](Pass<Scalar> projection, Given like, BatchReference<const Scalar> overlaps) {
      const BatchReference<Scalar> sums = steps_.take(count, like.columns).data;
      if (count == 0) return sums;
      if (projection.start == Start::Identity)
        like.rows = at_most(like.rows, projection.first_one + like.columns);
      const Scope inner(steps_);
      const Matrices shares = steps_.take(count * like.tiles(), like.columns).tiled(like.tiles());
      projection.weights = shares.data;
      steps_.run(Action::Project, like, projection, false);
      steps_.run(SumWeights<Scalar>{shares, sums, overlaps, taus, pass.adjoint});
      return sums;
    };
    const Pass<Scalar> gram{.start = Start::Vectors,
                            .source = pass.vectors,
                            .first_one = pass.first_pivot,
                            .vectors = pass.vectors,
                            .first_pivot = pass.first_pivot};
    pass.weights = project(pass, pass.target, project(gram, pass.vectors, {}));
    steps_.run(Action::Update, pass.target, pass, pass.target.columns <= tall_width());
  }

  Steps<Scalar, Sink>& steps_;
  const PassPlanner& planner_;
};

}  // namespace orthobatch::detail
