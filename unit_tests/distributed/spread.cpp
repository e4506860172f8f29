#include "distributed/spread.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace orthobatch::testing {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;

/// Where a rank's rows start. The last rank's end with the matrix.
int first_row(Split split, int rows, int rank) {
  const int ranks = world_size();
  if (rank == 0 || rank == ranks) return rank == 0 ? 0 : rows;
  switch (split) {
    case Split::Even:
      return rows * rank / ranks;
    case Split::Growing:
      return rows * rank * rank / (ranks * ranks);
    case Split::FirstEmpty:
      return rows * (rank - 1) / (ranks - 1);
    case Split::OddEmpty:
      return rows * ((rank + 1) / 2) / ((ranks + 1) / 2);
    case Split::OneRowEach:
      return std::min(rank, rows);
    default:
      return 0;
  }
}

/// The sum over the ranks of matrices that are zero outside each one's rows.
Matrix joined(const Matrix& own, int first, int rows) {
  Matrix whole = make_matrix(rows, own.columns(), [&](int i, int j) {
    return i >= first && i < first + own.rows() ? own(i - first, j) : 0;
  });
  if (!whole.entries().empty())
    MPI_Allreduce(MPI_IN_PLACE, &whole(0, 0), 2 * rows * own.columns(), MPI_LONG_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
  return whole;
}

template <class View>
std::vector<char> bytes_of(const View& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  const auto* first = reinterpret_cast<const char*>(host.data());
  return {first, first + host.size() * sizeof(*host.data())};
}

void expect_same_on_all_ranks(const std::vector<char>& own) {
  std::vector<char> first = own;
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_BYTE, 0, MPI_COMM_WORLD);
  EXPECT_TRUE(first == own) << "rank " << world_rank() << " differs from rank 0";
}

template <class Scalar>
std::vector<Factors> spread(bool is_svd, const std::vector<Matrix>& matrices, const SpreadCall& call) {
  const int rows = matrices[0].rows();
  const int columns = matrices[0].columns();
  const int thin = std::min(rows, columns);
  const int first = first_row(call.split, rows, world_rank());
  const int own_rows = first_row(call.split, rows, world_rank() + 1) - first;
  const std::size_t count = matrices.size();

  SvdBatch<Scalar, Exec::memory_space> batch(count, own_rows, columns, call.jobs, {call.layout});
  batch.u = {count, std::size_t(own_rows), std::size_t(thin), call.layout};
  batch.s = {count, std::size_t(thin), 1, call.layout};
  batch.vh = {count, std::size_t(thin), std::size_t(columns), call.layout};
  std::vector<Matrix> own = matrices;
  for (Matrix& matrix : own)
    matrix = make_matrix(own_rows, columns, [&](int i, int j) { return matrix(first + i, j); });
  batch.a.write(own);
  const std::vector<char> before = bytes_of(batch.a.bytes());

  batch.with_views([&](const auto& a, const auto& left, const auto& s, const auto& right) {
    if (!is_svd)
      return mpi::orthonormalize(Exec(), MPI_COMM_WORLD, a, left, right, batch.status, call.options);
    if (!call.with_status) return mpi::svd(Exec(), MPI_COMM_WORLD, a, left, s, right, none, call.options);
    mpi::svd(Exec(), MPI_COMM_WORLD, a, left, s, right, batch.status, call.options);
  });

  EXPECT_TRUE(bytes_of(batch.a.bytes()) == before) << "A was written";
  expect_same_on_all_ranks(bytes_of(batch.s.bytes()));
  expect_same_on_all_ranks(bytes_of(batch.vh.bytes()));
  expect_same_on_all_ranks(bytes_of(batch.status));
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<Factors> results = batch.read(indices);
  for (Factors& result : results) {
    if (result.u) result.u = joined(*result.u, first, rows);
  }
  return results;
}

}  // namespace

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

std::vector<Factors> spread_svd(const std::vector<Matrix>& matrices, const SpreadCall& call) {
  return with_scalar(call.precision,
                     [&]<class Scalar>(Scalar) { return spread<Scalar>(true, matrices, call); });
}

std::vector<QrResult> spread_qr(const std::vector<Matrix>& matrices, const SpreadCall& call) {
  std::vector<QrResult> results;
  for (const Factors& factors : with_scalar(
           call.precision, [&]<class Scalar>(Scalar) { return spread<Scalar>(false, matrices, call); }))
    results.push_back({factors.u.value_or(Matrix()), {}, factors.vh.value_or(Matrix()), factors.status});
  return results;
}

}  // namespace orthobatch::testing
