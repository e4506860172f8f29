#include "support/runner.hpp"

#include <numeric>
#include <stdexcept>

namespace orthobatch::testing {
namespace {

template <class Scalar, class Exec>
std::vector<Factors> factor_on(const Call& call, const std::vector<Matrix>& matrices) {
  using Memory = typename Exec::memory_space;
  const Exec exec;
  return factor_with<Scalar, Memory>(call, matrices, [&](const SvdBatch<Scalar, Memory>& batch) {
    if (call.schedule) {
      const Batch<std::byte, Memory> workspace(call.schedule->workspace_bytes, 1, 1, Layout::ColumnMajor);
      detail::launch_svd(exec, *call.schedule, shape_of(call, matrices), batch.arrays(call.with_status),
                         call.options, workspace.data());
      exec.fence();
      return;
    }
    batch.with_views([&](const auto&... views) {
      call.with_status ? svd(exec, views..., batch.status, call.options) : svd(exec, views..., call.options);
    });
  });
}

template <class Scalar, class Exec>
std::vector<QrResult> qr_on(const QrCall& call, const QrInputs& inputs) {
  const Exec exec;
  return qr_with<Scalar, typename Exec::memory_space>(call, inputs, [&](const auto& batch) {
    if (!call.tuning) return batch.run(exec);
    const auto prepared = batch.prepare(detail::device_limits(exec));
    detail::launch_qr(exec, prepared.schedule, prepared.shape, prepared.arrays, prepared.workspace.data());
    exec.fence();
  });
}

template <class Exec>
Runner real_runner(const std::string& name) {
  return {name, [] { return detail::device_limits(Exec()); },
          [](const Call& call, const std::vector<Matrix>& matrices) {
            return with_scalar(call.precision, [&](auto scalar) {
              return factor_on<decltype(scalar), Exec>(call, matrices);
            });
          },
          [](const QrCall& call, const QrInputs& inputs) {
            return with_scalar(call.precision,
                               [&](auto scalar) { return qr_on<decltype(scalar), Exec>(call, inputs); });
          }};
}

Runner with_large_routes(Runner runner) {
  runner.name += "Large";
  runner.large_routes = true;
  return runner;
}

#ifdef ORTHOBATCH_EMULATED_LANES
/// Calls `use(Scalar{})` with the one of these that has the precision.
template <class Scalar, class... Others>
auto with_one_of(Precision precision, const auto& use) {
  if constexpr (sizeof...(Others) > 0) {
    if (precision != precision_of<Scalar>) return with_one_of<Others...>(precision, use);
  }
  if (precision != precision_of<Scalar>) throw std::logic_error("this build doesn't emulate the scalar");
  return use(Scalar{});
}

/// The device is made to look full, so that a test's few matrices get the kernels of a large batch.
template <class... Scalars>
Runner emulated_runner(const std::string& name, detail::DeviceLimits limits) {
  limits.concurrency = 1;
  return {.name = name,
          .limits = [limits] { return limits; },
          .factor =
              [limits](const Call& call, const std::vector<Matrix>& matrices) {
                return with_one_of<Scalars...>(call.precision, [&](auto scalar) {
                  return factor_emulated<decltype(scalar)>(limits, call, matrices);
                });
              },
          .qr =
              [limits](const QrCall& call, const QrInputs& inputs) {
                return with_one_of<Scalars...>(call.precision, [&](auto scalar) {
                  return qr_emulated<decltype(scalar)>(limits, call, inputs);
                });
              },
          .emulated = true,
          .precisions = {precision_of<Scalars>...}};
}
#endif

}  // namespace

detail::ScalarKind kind_of(Precision precision) {
  return with_scalar(precision, [](auto scalar) { return detail::kind_of<decltype(scalar)>; });
}

detail::SvdShape shape_of(const Call& call, const std::vector<Matrix>& matrices) {
  return detail::canonical_shape(std::ssize(matrices), matrices[0].rows(), matrices[0].columns(),
                                 call.jobs.left, call.jobs.right);
}

std::vector<Factors> Runner::operator()(Call call, const std::vector<Matrix>& matrices) const {
  if (large_routes && !call.schedule) {
    call.schedule = detail::team_schedule(kind_of(call.precision), shape_of(call, matrices), limits(),
                                          call.options.max_workspace_bytes);
  }
  return factor(call, matrices);
}

std::vector<QrResult> Runner::operator()(QrCall call, const QrInputs& inputs) const {
  if (large_routes) call.tuning = small_tuning;
  return qr(call, inputs);
}

std::vector<std::size_t> all_indices(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

const std::vector<Runner>& runners() {
  static const std::vector<Runner> all = [] {
    std::vector<Runner> list{real_runner<Kokkos::DefaultExecutionSpace>("Default")};
    list.push_back(with_large_routes(list.front()));
    if (!std::same_as<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>) {
      list.push_back(real_runner<Kokkos::DefaultHostExecutionSpace>("Host"));
    }
#ifdef ORTHOBATCH_EMULATED_LANES
    list.push_back(emulated_runner<ORTHOBATCH_EMULATED_TYPES>("Lanes32", nvidia_limits));
    list.push_back(emulated_runner<ORTHOBATCH_EMULATED_TYPES>("Lanes64", amd_limits));
    list.push_back(with_large_routes(list.back()));
#endif
    return list;
  }();
  return all;
}

}  // namespace orthobatch::testing
