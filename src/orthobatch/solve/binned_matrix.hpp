// One matrix of a varying SVD, on its way into its bin and out of it.
#pragma once

#include "orthobatch/core/bins.hpp"
#include "orthobatch/solve/each_matrix.hpp"

namespace orthobatch::detail {

/// Writes zeros where the target is larger. Neighbouring lanes follow the target's smaller stride.
template <LaneTeam Team, class Value>
ORTHOBATCH_INLINE void copy_padded(const Team& team, Dense<Value> source, Dense<Value> target) {
  if (target.columns > 1 && target.column_stride < target.row_stride) {
    source = source.transposed();
    target = target.transposed();
  }
  constexpr int count = columns_in_flight;
  over_entries(
      team, target.rows, divide_up(target.columns, count), [&](int row, int block) ORTHOBATCH_INLINE_LAMBDA {
        const int first = block * count;
        Value values[count];
        ORTHOBATCH_UNROLL
        for (int i = 0; i < count; ++i)
          values[i] = row < source.rows && first + i < source.columns ? source(row, first + i) : Value{};
        ORTHOBATCH_UNROLL
        for (int i = 0; i < count; ++i) {
          if (first + i < target.columns) target(row, first + i) = values[i];
        }
      });
}

/// A matrix's share of the workspace, which has `bin_cells`. Its columns have no gaps.
template <SupportedScalar Scalar>
struct BinPlace {
  using Real = RealOf<Scalar>;

  ORTHOBATCH_INLINE BinPlace(Scalar* cells, const BinShape& bin)
      : left{{cells, 1, bin.rows}, bin.rows, bin.columns, true},
        right{{&left(0, bin.columns), 1, bin.columns}, bin.columns, bin.columns, true},
        values{{reinterpret_cast<Real*>(&right(0, bin.columns)), 1, 0}, bin.columns, 1, true},
        status(reinterpret_cast<Status*>(&right(0, bin.columns + 1))),
        input{{&right(1, bin.columns + 1), 1, bin.rows}, bin.rows, bin.columns, true} {}

  Dense<Scalar> left;
  Dense<Scalar> right;
  Dense<Real> values;
  Status* status;
  Dense<Scalar> input;  ///< Two more cells for each column follow it.
};

/// Zero rows and columns change no value, and stay zero in the vectors of the others. But a vector that
/// nothing determines may lie in the padding, and is then built anew.
template <SupportedScalar Scalar>
class BinnedMatrix {
  using Number = NumberOf<Scalar>;
  using Real = RealOf<Scalar>;

 public:
  ORTHOBATCH_INLINE BinnedMatrix(const EachArrays<Scalar>& arrays, std::int64_t matrix,
                                 const BinPlace<Scalar>& place)
      : arrays_(arrays), matrix_(matrix), each_(arrays, matrix), place_(place) {}

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void gather(const Team& team) const {
    copy_padded(team, is_wide() ? each_.a().transposed() : each_.a(), place_.input);
  }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void scatter(const Team& team) const {
    if (!each_.fits()) return each_.report(team, {Status::InvalidShape, 0});
    const Dense<Scalar>& a = each_.a();
    copy_padded(team, place_.values.leading(a.order()), slot_of(arrays_.values, matrix_));
    ORTHOBATCH_KEEP_LOOP
    for (int side = 0; side < 2; ++side) {
      const Dense<Scalar> slot =
          side == 0 ? slot_of(arrays_.first, matrix_) : slot_of(arrays_.second, matrix_).transposed();
      if (!slot.given) continue;
      const Dense<Scalar> padded = (side == 0) == is_wide() ? place_.right : place_.left;
      const int rows = side == 0 ? a.rows : a.columns;
      copy_padded(team, padded.leading(rows, a.order()), slot);
      mend(team, padded, slot.leading(rows, a.order()));
    }
    each_.report(team, {arrays_.status.wanted() ? *place_.status : Status::Ok, 0});
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE bool is_wide() const { return each_.a().rows < each_.a().columns; }

  /// Builds the vectors anew that reach into the padding. It has a barrier.
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void mend(const Team& team, const Dense<Scalar>& padded,
                              const Dense<Scalar>& basis) const {
    // The NaN of a failure doesn't count.
    const auto strays = [&](int row, int column) { return magnitude(to_number(padded(row, column))) > 0; };
    bool incomplete = false;
    over_entries(team, padded.rows - basis.rows, basis.columns,
                 [&](int row, int column) { incomplete |= strays(basis.rows + row, column); });
    if (!team.any(incomplete)) return;
    const CellMemory<Scalar> work{place_.input.data, 1};
    over_threads(team, basis.columns, [&](int column) {
      bool missing = false;
      for (int row = basis.rows; row < padded.rows; ++row) missing |= strays(row, column);
      work.template at<bool>(0)[column] = missing;
    });
    team.barrier();
    Completion<Scalar, CellMemory<Scalar>>{.basis = basis,
                                           .rows = basis.rows,
                                           .given = basis.columns,
                                           .columns = basis.columns,
                                           .thread = thread_index(team),
                                           .threads = thread_count(team),
                                           .missing = work.template at<const bool>(0),
                                           .products = work.template at<Number>(basis.columns),
                                           .row_weights = work.template at<Real>(2 * basis.columns)}
        .run(team, true, false);
  }

  const EachArrays<Scalar>& arrays_;
  std::int64_t matrix_;
  EachMatrix<EachRoutine::Svd, Scalar> each_;
  BinPlace<Scalar> place_;
};

}  // namespace orthobatch::detail
