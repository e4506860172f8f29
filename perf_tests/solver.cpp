#include "solver.hpp"

#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

/// The one-shot call, on the case's layout.
template <class Scalar>
class Ours : public Solver {
 public:
  static bool takes(const Case& /*timed*/) { return true; }

  Ours(const Case& timed, const Matrices& input)
      : batch_(timed.batch, timed.rows, timed.columns, timed.jobs(),
               {timed.layout, timed.layout, timed.layout, timed.layout}) {
    batch_.a.write(input);
  }

  bool run() override {
    batch_.with_views([&](const auto&... views) { svd(exec_, views..., batch_.status); });
    return true;
  }

  [[nodiscard]] std::vector<testing::Factors> read(const Indices& indices) const override {
    return batch_.read(indices);
  }

 private:
  Exec exec_;
  testing::SvdBatch<Scalar, Exec::memory_space> batch_;
};

}  // namespace

std::vector<Library> libraries() {
  std::vector<Library> all{library<Ours>("orthobatch")};
#ifdef ORTHOBATCH_WITH_LAPACK
  add_lapack(all);
#endif
#ifdef ORTHOBATCH_WITH_KOKKOS_KERNELS
  add_kokkos_kernels(all);
#endif
#ifdef ORTHOBATCH_WITH_CUSOLVER
  add_cusolver(all);
#endif
#ifdef ORTHOBATCH_WITH_MAGMA
  add_magma(all);
#endif
#ifdef ORTHOBATCH_WITH_ROCSOLVER
  add_rocsolver(all);
#endif
  return all;
}

}  // namespace orthobatch::perf
