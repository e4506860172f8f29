// Times `orthobatch::mpi`, with the case's matrices as each rank's rows.
#include "orthobatch/mpi.hpp"
#include "solver.hpp"

namespace orthobatch::perf {
namespace {

using testing::Matrix;
using testing::Wide;

/// Collective. The largest entry of Q^H Q - I, for the Q of all ranks' rows. A NaN makes it infinite.
Wide joint_orthogonality_loss(const Matrix& own_rows) {
  Matrix gram = adjoint(own_rows) * own_rows;
  const int order = gram.rows();
  MPI_Allreduce(MPI_IN_PLACE, &gram(0, 0), 2 * order * order, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  for (int i = 0; i < order; ++i) gram(i, i) -= 1;
  testing::Errors worst;
  for (const testing::Entry& entry : gram.entries()) worst.include({.orthogonality = std::abs(entry)});
  return worst.orthogonality;
}

/// All p ranks hold the same rows, so S is the rows' own times sqrt(p).
template <class Scalar>
class Distributed : public Solver {
 public:
  static bool takes(const Case& timed) {
    return (timed.is_svd() || timed.job == Job::Orthonormalize) && timed.rows >= timed.columns &&
           timed.input == "random";
  }

  Distributed(const Case& timed, const Matrices& input)
      : batch_(timed.batch, timed.rows, timed.columns, timed.is_svd() ? timed.jobs() : testing::Jobs{},
               {timed.layout, timed.layout, timed.layout, timed.layout}) {
    batch_.a.write(input);
    if (timed.is_svd()) {
      svd_.emplace(exec_, MPI_COMM_WORLD, timed.batch, timed.rows, timed.columns, timed.jobs().left,
                   timed.jobs().right, mpi::Options{.svd = {.method = timed.method}});
    } else {
      qr_.emplace(exec_, MPI_COMM_WORLD, timed.batch, timed.rows, timed.columns);
    }
  }

  bool run() override {
    if (svd_) batch_.with_views([&](const auto&... views) { svd_->run(exec_, views..., batch_.status); });
    if (qr_) qr_->run(exec_, batch_.a.matrices(), batch_.u.matrices(), batch_.vh.matrices(), batch_.status);
    return true;
  }

  [[nodiscard]] Check check(const Sample& sample) const override {
    const Wide growth = std::sqrt(Wide(rank_count()));
    testing::Errors loss;
    std::vector<testing::Factors> results = batch_.read(sample.indices);
    std::vector<testing::QrResult> triangles;
    for (testing::Factors& result : results) {
      if (result.u) loss.include({.orthogonality = joint_orthogonality_loss(*result.u)});
      if (svd_ && result.vh) loss.include({.orthogonality = orthogonality_loss(adjoint(*result.vh))});
      if (result.u) result.u = scaled(*result.u, growth);
      for (Wide& value : result.s) value /= growth;
      if (qr_) triangles.push_back({*result.u, {}, scaled(*result.vh, 1 / growth), result.status});
    }
    testing::Errors errors = qr_ ? sample.errors(triangles) : sample.errors(results);
    errors.orthogonality = loss.orthogonality / format_of(sample.timed.precision).epsilon;
    return [errors] { return errors; };
  }

 private:
  Exec exec_;
  testing::SvdBatch<Scalar, Exec::memory_space> batch_;
  std::optional<mpi::SvdPlan<Scalar>> svd_;
  std::optional<mpi::OrthonormalizePlan<Scalar>> qr_;
};

}  // namespace

void add_distributed(std::vector<Library>& libraries) {
  if (uses_mpi()) libraries.push_back(library<Distributed>("distributed"));
}

}  // namespace orthobatch::perf
