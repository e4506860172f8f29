// One matrix of a varying SVD, on its way into its bin and out of it.
#pragma once

#include "orthobatch/core/bins.hpp"
#include "orthobatch/solve/each_matrix.hpp"

namespace orthobatch::detail {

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
      : each_(arrays, matrix), place_(place), reported_(arrays.status.wanted()) {}

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void gather(const Team& team) const {
    const Dense<Scalar> tall = is_wide() ? each_.a().transposed() : each_.a();
    assign(team, place_.input, [&](int row, int column) {
      return row < tall.rows && column < tall.columns ? to_number(tall(row, column)) : Number{};
    });
  }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void scatter(const Team& team) const {
    each_.report(
        team, [&](const Dense<Scalar>& u, const Dense<Scalar>& vh, const Dense<Real>& s, const Dense<int>&) {
          assign(team, s, [&](int row, int) { return place_.values[row]; });
          ORTHOBATCH_KEEP_LOOP
          for (int side = 0; side < 2; ++side)
            copy_basis(team, (side == 0) == is_wide() ? place_.right : place_.left,
                       side == 0 ? u : vh.transposed());
          return RankResult{reported_ ? *place_.status : Status::Ok, 0};
        });
  }

 private:
  [[nodiscard]] ORTHOBATCH_INLINE bool is_wide() const { return each_.a().rows < each_.a().columns; }

  template <LaneTeam Team>
  ORTHOBATCH_INLINE void copy_basis(const Team& team, const Dense<Scalar>& padded,
                                    const Dense<Scalar>& basis) const {
    // The NaN of a failure doesn't count.
    const auto strays = [&](int row, int column) {
      return row >= basis.rows && magnitude(to_number(padded(row, column))) > 0;
    };
    bool incomplete = false;
    over_entries(team, padded.rows, basis.columns, [&](int row, int column) {
      incomplete |= strays(row, column);
      if (row < basis.rows) basis(row, column) = padded(row, column);
    });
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

  EachMatrix<EachRoutine::Svd, Scalar> each_;
  BinPlace<Scalar> place_;
  bool reported_;
};

}  // namespace orthobatch::detail
