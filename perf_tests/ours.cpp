// Our routines, through each interface that users call.
#include "orthobatch/orthobatch.h"
#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

using Call = std::function<void()>;
using testing::QrRoutine;

/// Every matrix fills its slot.
class Shapes {
 public:
  explicit Shapes(const Case& timed) : batch_(timed.batch, 2, 1, timed.layout) {
    batch_.write({testing::make_matrix(
        2, 1, [&](int i, int) { return testing::Entry(i == 0 ? timed.rows : timed.columns); })});
  }

  template <class View>
  auto of(const View& matrices) const {
    return varying(matrices, batch_.vectors());
  }

 private:
  testing::Batch<int, Exec::memory_space> batch_;
};

/// `run(exec, matrices)` on a uniform or a varying batch.
template <class View, class Run>
Call on_matrices(const Case& timed, const View& matrices, const Run& run) {
  if (timed.interface == Interface::Plan) return [=, exec = Exec()] { run(exec, matrices); };
  return [=, exec = Exec(), shapes = Shapes(timed)] { run(exec, shapes.of(matrices)); };
}

void require_success(int code) {
  if (code != ORTHOBATCH_SUCCESS) throw std::runtime_error(orthobatch_last_error());
}

/// `run(handle, scalar)` with a handle on the stream that is timed.
template <class Run>
Call through_c(const Case& timed, const Run& run) {
  orthobatch_handle handle = nullptr;
#if defined(KOKKOS_ENABLE_CUDA)
  require_success(orthobatch_create_device(&handle, Exec().cuda_stream()));
#elif defined(KOKKOS_ENABLE_HIP)
  require_success(orthobatch_create_device(&handle, Exec().hip_stream()));
#else
  require_success(orthobatch_create_host(&handle));
#endif
  return [run, owner = std::shared_ptr<orthobatch_queue>(handle, orthobatch_destroy),
          scalar = static_cast<int>(timed.precision)] { require_success(run(owner.get(), scalar)); };
}

int* codes_of(const Kokkos::View<Status*, Exec::memory_space>& status) {
  return reinterpret_cast<int*>(status.data());
}

template <class Scalar>
class OurSvd : public Solver {
 public:
  static bool takes(const Case& timed) { return timed.is_svd(); }

  OurSvd(const Case& timed, const Matrices& input)
      : batch_(timed.batch, timed.rows, timed.columns, timed.jobs(),
               {timed.layout, timed.layout, timed.layout, timed.layout}) {
    batch_.a.write(input);
    const SvdOptions options{.method = timed.method, .varying = timed.interface == Interface::Varying};
    const auto count = static_cast<std::int64_t>(timed.batch);
    const std::int64_t m = timed.rows;
    const std::int64_t n = timed.columns;
    const std::int64_t k = std::min(m, n);
    const SvdVectors job = timed.jobs().left;
    if (timed.interface == Interface::C) {
      run_ = through_c(timed, [=, this](orthobatch_handle handle, int scalar) {
        return orthobatch_svd(handle, scalar, static_cast<int>(options.method), static_cast<int>(job),
                              static_cast<int>(job), count, m, n, batch_.a.data(), m, m * n, batch_.u.data(),
                              m, m * k, batch_.s.data(), k, batch_.vh.data(), k, k * n,
                              codes_of(batch_.status));
      });
      return;
    }
    batch_.with_views([&](const auto& a, const auto& u, const auto& s, const auto& vh) {
      const auto status = batch_.status;
      if (timed.interface == Interface::OneShot) {
        run_ = [=, exec = Exec()] { svd(exec, a, u, s, vh, status, options); };
      } else {
        const SvdPlan<Scalar> plan(count, m, n, job, job, options);
        run_ = on_matrices(timed, a, [=](const Exec& exec, const auto& matrices) {
          plan.run(exec, matrices, u, s, vh, status);
        });
      }
    });
  }

  bool run() override {
    run_();
    return true;
  }

  [[nodiscard]] Check check(const Sample& sample) const override {
    return [&sample, results = batch_.read(sample.indices)] { return sample.errors(results); };
  }

 private:
  testing::SvdBatch<Scalar, Exec::memory_space> batch_;
  Call run_;
};

template <class Scalar>
class OurQr : public QrSolver<Scalar> {
 public:
  static bool takes(const Case& timed) { return !timed.is_svd(); }

  OurQr(const Case& timed, const Matrices& input)
      : QrSolver<Scalar>(timed, input, timed.layout),
        run_(timed.interface == Interface::OneShot ? [this, exec = Exec()] { this->arrays.run(exec); }
             : timed.interface == Interface::C     ? c_call(timed)
                                                   : planned_call(timed)) {}

  bool run() override {
    run_();
    return true;
  }

 private:
  [[nodiscard]] Call planned_call(const Case& timed) const {
    const auto& batch = this->arrays;
    const testing::QrCall& call = batch.call;
    const QrOptions options{.varying = timed.interface == Interface::Varying};
    const auto bind = [&](const auto& plan, const auto&... others) {
      return on_matrices(timed, batch.input.matrices(), [=](const Exec& exec, const auto& matrices) {
        plan.run(exec, matrices, others...);
      });
    };
    const int count = this->count;
    const int m = this->m;
    const int n = this->n;
    if (call.routine == QrRoutine::Factor)
      return bind(QrPlan<Scalar>(count, m, n, options), batch.tau.vectors(), batch.status);
    if (call.routine == QrRoutine::Form)
      return bind(FormQPlan<Scalar>(count, m, n, call.count, options), batch.tau.vectors(),
                  batch.output.matrices());
    if (call.routine == QrRoutine::Apply) {
      return bind(ApplyQPlan<Scalar>(count, m, n, call.side, call.op, call.count, options),
                  batch.tau.vectors(), batch.output.matrices());
    }
    return bind(OrthonormalizePlan<Scalar>(count, m, n, options), batch.output.matrices(), batch.r.matrices(),
                batch.status);
  }

  [[nodiscard]] Call c_call(const Case& timed) const {
    return through_c(timed, [this](orthobatch_handle handle, int scalar) {
      const auto& batch = this->arrays;
      const int count = this->count;
      const std::int64_t m = this->m;
      const std::int64_t n = this->n;
      const std::int64_t k = std::min(m, n);
      if (batch.call.routine == QrRoutine::Factor)
        return orthobatch_qr(handle, scalar, count, m, n, batch.input.data(), m, m * n, batch.tau.data(), k,
                             codes_of(batch.status));
      if (batch.call.routine == QrRoutine::Form) {
        return orthobatch_form_q(handle, scalar, count, m, n, k, batch.input.data(), m, m * n,
                                 batch.tau.data(), k, batch.output.data(), m, m * k);
      }
      return orthobatch_apply_q(handle, scalar, ORTHOBATCH_SIDE_LEFT, ORTHOBATCH_OP_ADJOINT, count, m, n, n,
                                batch.input.data(), m, m * n, batch.tau.data(), k, batch.output.data(), m,
                                m * n);
    });
  }

  Call run_;
};

}  // namespace

Library our_library() { return either(library<OurSvd>("orthobatch"), library<OurQr>("orthobatch")); }

}  // namespace orthobatch::perf
