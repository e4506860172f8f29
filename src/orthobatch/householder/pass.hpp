// Every routine of the QR family is a short chain of passes. A pass takes each tile of a batch on chip, does
// one thing to it, and writes it back. A GPU holds the tile in registers, and a CPU in its cache.
#pragma once

#include "orthobatch/core/operand.hpp"
#include "orthobatch/core/scalars.hpp"
#include "orthobatch/core/status.hpp"

namespace orthobatch::detail {

enum class Action {
  Factor,   ///< The QR of each tile.
  Reflect,  ///< Applies each tile's own reflectors.
  Project,  ///< For reflectors that span all tiles: each tile's share of V^H C.
  Update,   ///< For the same: C + V Z.
};

/// What a tile holds at first.
enum class Start {
  Copy,      ///< The source.
  Seed,      ///< The source, which is short and of moderate size, over zeros.
  Identity,  ///< Ones from `first_one` down the diagonal.
  Vectors,   ///< The source read as reflectors: those ones, over its lower part.
};

struct PassShape {
  Action action = Action::Factor;
  std::int64_t batch = 0;
  int rows = 0;
  int columns = 0;
  int tile_rows = 0;
  bool interleaved = false;  ///< Whether neighbouring matrices share their memory transactions.
  Used used = {};

  [[nodiscard]] ORTHOBATCH_INLINE int tiles() const { return divide_up(rows, tile_rows); }
};

template <SupportedScalar Scalar>
struct Pass {
  PassShape shape;

  Start start = Start::Copy;
  Operand<const Scalar> source;
  int first_one = 0;                   ///< The row of the first column's one.
  BatchReference<const Scalar> signs;  ///< If given, the ones take these signs.
  /// Works on the tile's conjugate, with which a product from the right becomes one from the left.
  bool conjugated = false;

  Operand<const Scalar> vectors;            ///< One reflector for each column.
  int first_pivot = 0;                      ///< The row of the first reflector's one.
  BatchReference<const Scalar> given_taus;  ///< If missing, `signed_tau`s on each tile's diagonal.
  bool adjoint = false;                     ///< Applies Q^H, first reflector first.
  /// Whether the tile is zero below its ones, so that a reflector leaves the columns before its own alone.
  bool triangular = false;
  /// `Project` writes row (reflector x tiles + tile). `Update` reads row (reflector).
  BatchReference<Scalar> weights;

  Operand<Scalar> target;
  BatchReference<Scalar> taus;  ///< If missing, `signed_tau`s replace the target's diagonal.
  Operand<Scalar> triangle;     ///< R on its own, with zeros below.
  bool non_negative = false;    ///< Negates the triangle's rows where its diagonal is negative.
  /// If given, the results stay scaled, and each tile's `column_factor`s go to a row of this.
  BatchReference<RealOf<Scalar>> scales;
  /// If given, each tile's sums of squares go to a row of this. They leave out the matrix's top square.
  BatchReference<RealOf<Scalar>> squares;
  /// `Factor` writes it. `Reflect` only makes it worse, as several teams share a matrix.
  BatchReference<Status> status;

  [[nodiscard]] ORTHOBATCH_INLINE bool factors() const { return shape.action == Action::Factor; }
  /// What reflectors that span tiles work on has been brought into range before.
  [[nodiscard]] ORTHOBATCH_INLINE bool scales_columns() const {
    return start == Start::Copy && (factors() || shape.action == Action::Reflect);
  }
};

/// One team's share of a pass: a block of columns of the same tile of some matrices.
struct PassPart {
  std::int64_t first_matrix;
  int matrices;  ///< Not positive for a team past the used part of the batch.
  int tile;
  int rows;
  int first_column;
  int columns;
  int first_pivot;  ///< In the tile's own rows, as is `first_one`. Either may lie outside it.
  int first_one;
  int steps;  ///< The reflectors to find or to apply.
};

/// How the matrices and columns are dealt to teams.
struct PassSplit {
  int matrices = 1;
  int columns = 0;
  int blocks = 1;
  int tiles = 1;
  /// If not 0, this many adjacent teams take the same part of their matrices, which are interleaved.
  int across = 0;
};

template <SupportedScalar Scalar>
ORTHOBATCH_INLINE PassPart part_of(const Pass<Scalar>& pass, const PassSplit& split, int team_index) {
  const PassShape& shape = pass.shape;
  PassPart part{.first_matrix = team_index};
  if (split.blocks > 1 || split.tiles > 1) {
    const int parts = split.blocks * split.tiles;
    const int slow = team_index / (split.across > 0 ? split.across : parts);
    const int fast = team_index - slow * (split.across > 0 ? split.across : parts);
    const int own = split.across > 0 ? slow : fast;
    part.first_matrix = split.across > 0 ? fast : slow;
    part.tile = own / split.blocks;
    part.first_column = (own - part.tile * split.blocks) * split.columns;
  }
  part.first_matrix *= split.matrices;
  part.matrices = static_cast<int>(at_most(shape.used.of(shape.batch) - part.first_matrix, split.matrices));
  part.rows = at_most(shape.rows - part.tile * shape.tile_rows, shape.tile_rows);
  part.columns = at_most(shape.columns - part.first_column, split.columns);

  const bool spans_tiles = shape.action == Action::Project || shape.action == Action::Update;
  const int first_row = spans_tiles ? part.tile * shape.tile_rows : 0;
  part.first_pivot = pass.first_pivot - first_row;
  part.first_one = pass.first_one + part.first_column - first_row;
  part.steps = pass.factors() ? part.columns : pass.vectors.columns;
  if (!spans_tiles) part.steps = at_most(part.steps, part.rows);
  if (pass.triangular) part.steps = at_most(part.steps, part.first_one + part.columns - part.first_pivot);
  return part;
}

/// In whatever order a matrix's teams report, `NonFiniteInput` prevails over `Overflow`.
template <SupportedScalar Scalar>
ORTHOBATCH_INLINE void report_status(const Pass<Scalar>& pass, std::int64_t matrix, Status status) {
  Status& place = pass.status[matrix](0, 0);
  auto* const code = reinterpret_cast<std::underlying_type_t<Status>*>(&place);
  if (pass.factors()) {
    place = status;
  } else if (status == Status::NonFiniteInput) {
    Kokkos::atomic_exchange(code, static_cast<int>(status));
  } else if (status != Status::Ok) {
    Kokkos::atomic_compare_exchange(code, static_cast<int>(Status::Ok), static_cast<int>(status));
  }
}

/// The reflector that a pass applies as its `step`th.
template <SupportedScalar Scalar>
ORTHOBATCH_INLINE int reflector_at(const Pass<Scalar>& pass, const PassPart& part, int step) {
  return pass.adjoint ? step : part.steps - 1 - step;
}

template <SupportedScalar Scalar>
ORTHOBATCH_INLINE const Scalar& tau_at(const Pass<Scalar>& pass, std::int64_t matrix, int tile,
                                       int reflector) {
  return pass.given_taus.wanted() ? pass.given_taus[matrix](reflector, 0)
                                  : pass.vectors.tile(matrix, tile)(reflector, reflector);
}

}  // namespace orthobatch::detail
