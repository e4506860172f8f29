// Deals whole matrices to the ranks, factors them, and joins the results.
#pragma once

#include <vector>

#include "orthobatch/mpi.hpp"
#include "support/batch.hpp"
#include "support/qr_contract.hpp"

namespace orthobatch::testing {

int world_rank();
int world_size();

enum class Split { Even, Growing, FirstEmpty, OddEmpty, AllOnLast, OneRowEach };

inline constexpr Split all_splits[] = {Split::Even,     Split::Growing,   Split::FirstEmpty,
                                       Split::OddEmpty, Split::AllOnLast, Split::OneRowEach};

struct SpreadCall {
  Precision precision;
  Split split = Split::Even;
  Layout layout = Layout::ColumnMajor;
  Jobs jobs;
  mpi::Options options;
  bool with_status = true;
};

/// Collective, with the same matrices on all ranks. Each checks that the ranks got the same bits, and that A
/// is unchanged.
std::vector<Factors> spread_svd(const std::vector<Matrix>& matrices, const SpreadCall& call);
std::vector<QrResult> spread_qr(const std::vector<Matrix>& matrices, const SpreadCall& call);

}  // namespace orthobatch::testing
