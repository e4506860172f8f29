#include "solver.hpp"

#include "peers/peers.hpp"

namespace orthobatch::perf {
namespace {

using testing::QrRoutine;

enum class Interface { Plan, OneShot };

template <class Scalar>
class OurSvd : public Solver {
 public:
  static bool takes(const Case& timed) { return timed.is_svd(); }

  OurSvd(const Case& timed, const Matrices& input, Interface interface)
      : batch_(timed.batch, timed.rows, timed.columns, timed.jobs(),
               {timed.layout, timed.layout, timed.layout, timed.layout}),
        options_{.method = timed.method} {
    batch_.a.write(input);
    if (interface == Interface::Plan)
      plan_.emplace(timed.batch, timed.rows, timed.columns, timed.jobs().left, timed.jobs().right, options_);
  }

  bool run() override {
    batch_.with_views([&](const auto&... views) {
      plan_ ? plan_->run(exec_, views..., batch_.status) : svd(exec_, views..., batch_.status, options_);
    });
    return true;
  }

  [[nodiscard]] testing::Errors errors(const Sample& sample) const override {
    return sample.errors(batch_.read(sample.indices));
  }

 private:
  Exec exec_;
  testing::SvdBatch<Scalar, Exec::memory_space> batch_;
  SvdOptions options_;
  std::optional<SvdPlan<Scalar>> plan_;
};

template <class Scalar>
class OurQr : public QrSolver<Scalar> {
 public:
  static bool takes(const Case& timed) { return !timed.is_svd(); }

  OurQr(const Case& timed, const Matrices& input, Interface interface)
      : QrSolver<Scalar>(timed, input, timed.layout) {
    const auto& batch = this->arrays;
    const testing::QrCall& call = batch.call;
    const auto count = static_cast<std::int64_t>(timed.batch);
    const auto bind = [this](const auto& plan, const auto&... views) {
      run_ = [=, exec = Exec()] { plan.run(exec, views...); };
    };
    if (interface == Interface::OneShot) {
      run_ = [&batch, exec = Exec()] { batch.run(exec); };
    } else if (call.routine == QrRoutine::Factor) {
      bind(QrPlan<Scalar>(count, timed.rows, timed.columns), batch.input.matrices(), batch.tau.vectors(),
           batch.status);
    } else if (call.routine == QrRoutine::Form) {
      bind(FormQPlan<Scalar>(count, timed.rows, timed.columns, call.count), batch.input.matrices(),
           batch.tau.vectors(), batch.output.matrices());
    } else if (call.routine == QrRoutine::Apply) {
      bind(ApplyQPlan<Scalar>(count, timed.rows, timed.columns, call.side, call.op, call.count),
           batch.input.matrices(), batch.tau.vectors(), batch.output.matrices());
    } else {
      bind(OrthonormalizePlan<Scalar>(count, timed.rows, timed.columns), batch.input.matrices(),
           batch.output.matrices(), batch.r.matrices(), batch.status);
    }
  }

  bool run() override {
    run_();
    return true;
  }

 private:
  std::function<void()> run_;
};

Library ours(const std::string& name, Interface interface) {
  return either(library<OurSvd>(name, interface), library<OurQr>(name, interface));
}

testing::Errors with_status(testing::Errors errors, Status status) {
  if (status != Status::Ok) errors.values = std::numeric_limits<testing::Wide>::infinity();
  return errors;
}

/// The columns of a large matrix's results that are checked.
constexpr int checked_columns = 4;

}  // namespace

Sample::Sample(const Case& timed, int wanted) : timed(timed), input(input_of(timed)) {
  const std::size_t checked =
      std::max(2, wanted > 0 ? wanted : std::min(4096 / timed.rows / timed.columns, 32));
  for (std::size_t i = 0; i < checked; ++i) {
    const std::size_t index = i * (timed.batch - 1) / (checked - 1);
    if (i > 0 && index == indices.back()) continue;
    indices.push_back(index);
    // The reference for the relative bounds would take minutes on a large matrix.
    const bool relative = timed.is_jacobi() && std::min(timed.rows, timed.columns) <= 64;
    if (timed.is_svd())
      references.emplace_back(input[index % input.size()], timed.precision,
                              relative ? testing::Accuracy::Relative : testing::Accuracy::Normwise);
  }
}

testing::Errors Sample::errors(const std::vector<testing::Factors>& results) const {
  testing::Errors worst;
  for (std::size_t i = 0; i < results.size(); ++i)
    worst.include(with_status(testing::measure(references[i], results[i]), results[i].status));
  return worst;
}

testing::Errors Sample::errors(const std::vector<testing::QrResult>& results,
                               const std::vector<testing::QrResult>& factors) const {
  using namespace testing;
  const int sample = timed.rows > 64 || timed.columns > 64 ? checked_columns : 0;
  Errors worst;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Matrix& matrix = input[indices[i] % input.size()];
    const Matrix& output = results[i].output;
    Errors own;
    if (timed.job == Job::Qr) {
      own = measure_packed(matrix, timed.precision, results[i], sample);
    } else if (timed.job == Job::Orthonormalize) {
      own = measure_explicit(matrix, timed.precision, results[i], sample);
    } else {
      const bool forms = timed.job == Job::FormQ;
      const Matrix c = sampled(forms ? identity(output.rows(), output.columns()) : matrix, sample);
      own = measure_difference(multiply_by_q(Side::Left, forms ? Op::None : Op::Adjoint, factors[i], c),
                               timed.precision, sampled(output, sample));
    }
    worst.include(with_status(own, results[i].status));
  }
  return worst;
}

double milliseconds_of(const std::function<void()>& run) {
  const Exec exec;
#ifdef KOKKOS_ENABLE_CUDA
  std::array<cudaEvent_t, 2> events{};
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  cudaEventRecord(events[0], exec.cuda_stream());
  run();
  cudaEventRecord(events[1], exec.cuda_stream());
  exec.fence();
  float milliseconds = std::numeric_limits<float>::quiet_NaN();
  cudaEventElapsedTime(&milliseconds, events[0], events[1]);
  for (const cudaEvent_t event : events) cudaEventDestroy(event);
  return milliseconds;
#else
  const Kokkos::Timer timer;
  run();
  exec.fence();
  return 1e3 * timer.seconds();
#endif
}

Library either(const Library& first, const Library& second) {
  return {first.name, [=](const Case& timed, const Matrices& input) {
            std::unique_ptr<Solver> solver = first.make(timed, input);
            return solver ? std::move(solver) : second.make(timed, input);
          }};
}

std::vector<Library> libraries() {
  std::vector<Library> all{ours("orthobatch", Interface::Plan), ours("one_shot", Interface::OneShot)};
#ifdef ORTHOBATCH_WITH_MPI
  add_distributed(all);
#endif
#ifdef ORTHOBATCH_HAS_CLUSTER
  add_cluster(all);
#endif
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
