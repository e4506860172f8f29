// Included only by the files that instantiate `run_each_as`.
#pragma once

#include "orthobatch/batched/variants.hpp"
#include "orthobatch/solve/each_matrix.hpp"
#include "support/caller_batch.hpp"
#include "support/emulated_team.hpp"

namespace orthobatch::testing {

template <class Scalar, class A>
void call_from_host(const CallerBatch<Scalar>& batch, const A& a) {
  const Kokkos::DefaultExecutionSpace exec;
  const detail::EachOptions& options = batch.call.options;
  const auto first = batch.first.matrices();
  const auto second = batch.second.matrices();
  const auto tau = batch.second.vectors();
  switch (batch.call.routine) {
    case EachRoutine::Svd:
      return svd(exec, a, first, batch.values.vectors(), second, batch.status, options.svd);
    case EachRoutine::Qr:
      return qr(exec, a, tau, batch.status);
    case EachRoutine::FormQ:
      return form_q(exec, a, tau, first);
    case EachRoutine::ApplyQ:
      return apply_q(exec, options.side, options.op, a, tau, first);
    case EachRoutine::Orthonormalize:
      return orthonormalize(exec, a, first, second, batch.status);
    case EachRoutine::QrPivoted:
      return qr_pivoted(exec, a, tau, batch.permutation.vectors(), batch.rank, batch.status,
                        options.lstsq.rcond);
    case EachRoutine::Lstsq:
      if (!batch.inputs[0].second) return pinv(exec, a, first, batch.rank, batch.status, options.lstsq.rcond);
      return lstsq(exec, a, second, first, batch.rank, batch.status, options.lstsq);
    case EachRoutine::Polar:
      return polar(exec, a, first, second, batch.status, {.proper = options.svd.proper});
  }
}

/// A user's kernel. Its work is strided, and has exactly the size that the queries give.
template <class Scalar>
struct UsersKernel {
  using Matrices = Kokkos::View<Scalar***, Kokkos::LayoutStride>;
  template <class Value>
  using Vectors = Kokkos::View<Value**, Kokkos::LayoutStride>;

  explicit UsersKernel(const CallerBatch<Scalar>& batch)
      : routine(batch.call.routine),
        options(batch.call.options),
        inverts(!batch.inputs[0].second),
        all_a(batch.a.matrices()),
        all_first(batch.first.matrices()),
        all_second(batch.second.matrices()),
        all_taus(batch.second.vectors()),
        all_values(batch.values.vectors()),
        all_permutations(batch.permutation.vectors()),
        all_work(
            "work", batch.count,
            work_size(batch.slot.rows, batch.slot.columns, batch.slots[0].columns) - batch.call.lacking_work),
        ranks(batch.rank),
        statuses(batch.status) {}

  [[nodiscard]] std::size_t work_size(int m, int n, int vectors) const {
    switch (routine) {
      case EachRoutine::Svd:
        return serial::svd_work_size<Scalar>(m, n);
      case EachRoutine::Orthonormalize:
        return team::orthonormalize_work_size<Scalar>(m, n);
      case EachRoutine::QrPivoted:
        return team::qr_pivoted_work_size<Scalar>(m, n);
      case EachRoutine::Lstsq:
        return inverts ? team::pinv_work_size<Scalar>(m, n) : team::lstsq_work_size<Scalar>(m, n, vectors);
      case EachRoutine::Polar:
        return team::polar_work_size<Scalar>(m, n);
      default:
        return team::qr_work_size<Scalar>(m, n);
    }
  }

  /// With a member it makes the team's call, and without one the serial call of the same name.
  template <class... Member>
  KOKKOS_FUNCTION RankResult call(int b, const Member&... member) const {
    const auto a = Kokkos::subview(all_a, b, Kokkos::ALL, Kokkos::ALL);
    const auto first = Kokkos::subview(all_first, b, Kokkos::ALL, Kokkos::ALL);
    const auto second = Kokkos::subview(all_second, b, Kokkos::ALL, Kokkos::ALL);
    const auto tau = Kokkos::subview(all_taus, b, Kokkos::ALL);
    const auto work = Kokkos::subview(all_work, b, Kokkos::ALL);
    const auto values = Kokkos::subview(all_values, b, Kokkos::ALL);
    const auto permutation = Kokkos::subview(all_permutations, b, Kokkos::ALL);
    const double rcond = options.lstsq.rcond;
    const PolarOptions polar_options{options.svd.proper};
    using enum EachRoutine;
    if constexpr (sizeof...(Member) == 0) {
      if (routine == Svd) return {serial::svd(a, first, values, second, work, options.svd), 0};
      if (routine == Qr) return {serial::qr(a, tau), 0};
      if (routine == FormQ) return {serial::form_q(a, tau, first), 0};
      if (routine == ApplyQ) return {serial::apply_q(options.side, options.op, a, tau, first), 0};
      if (routine == Orthonormalize) return {serial::orthonormalize(a, first, second, work), 0};
      if (routine == QrPivoted) return serial::qr_pivoted(a, tau, permutation, work, rcond);
      if (routine == Polar) return {serial::polar(a, first, second, work, polar_options), 0};
      return inverts ? serial::pinv(a, first, work, rcond)
                     : serial::lstsq(a, second, first, work, options.lstsq);
    } else {
      if (routine == Svd) return {team::svd(member..., a, first, values, second, work, options.svd), 0};
      if (routine == Qr) return {team::qr(member..., a, tau, work), 0};
      if (routine == FormQ) return {team::form_q(member..., a, tau, first), 0};
      if (routine == ApplyQ) return {team::apply_q(member..., options.side, options.op, a, tau, first), 0};
      if (routine == Orthonormalize) return {team::orthonormalize(member..., a, first, second, work), 0};
      if (routine == QrPivoted) return team::qr_pivoted(member..., a, tau, permutation, work, rcond);
      if (routine == Polar) return {team::polar(member..., a, first, second, work, polar_options), 0};
      return inverts ? team::pinv(member..., a, first, work, rcond)
                     : team::lstsq(member..., a, second, first, work, options.lstsq);
    }
  }

  KOKKOS_FUNCTION void report(int b, const RankResult& result) const {
    ranks(b) = result.rank;
    statuses(b) = result.status;
  }

  KOKKOS_FUNCTION void operator()(int b) const { report(b, call(b)); }

  /// A different thread reports for each matrix, as all must have the result.
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& member) const {
    const int b = member.league_rank();
    const RankResult result = call(b, member);
    if (member.team_rank() == b % member.team_size())
      Kokkos::single(Kokkos::PerThread(member), [&] { report(b, result); });
  }

  EachRoutine routine;
  detail::EachOptions options;
  bool inverts;
  Matrices all_a;
  Matrices all_first;
  Matrices all_second;
  Vectors<Scalar> all_taus;
  Vectors<RealOf<Scalar>> all_values;
  Vectors<int> all_permutations;
  Kokkos::View<Scalar**, Kokkos::LayoutLeft> all_work;
  Kokkos::View<int*> ranks;
  Kokkos::View<Status*> statuses;
};

#ifdef ORTHOBATCH_EMULATED_LANES
template <class Scalar>
void call_emulated(const Caller& caller, const CallerBatch<Scalar>& batch) {
  using namespace detail;
  const EachCall& call = batch.call;
  const auto array = [](const auto& view) { return describe("", view, true); };
  EachArrays<Scalar> arrays = canonical_arrays<Scalar>(EachArguments{array(batch.a.matrices()),
                                                                     {},
                                                                     array(batch.first.matrices()),
                                                                     array(batch.second.matrices()),
                                                                     array(batch.status),
                                                                     array(batch.rank),
                                                                     array(batch.permutation.vectors()),
                                                                     array(batch.values.vectors())});
  arrays.values.given = call.routine == EachRoutine::Svd;
  arrays.permutation.given = call.routine == EachRoutine::QrPivoted;
  arrays.second.given = call.routine != EachRoutine::Lstsq || batch.inputs[0].second;
  if (call.options.side == Side::Right)
    arrays.first = {arrays.first.data.transposed(), arrays.first.columns, arrays.first.rows, true};
  const std::size_t cells =
      each_cells({call.routine, 1, batch.slot.rows, batch.slot.columns, arrays.first.columns}) -
      call.lacking_work;
  for (std::size_t b = 0; b < batch.count; ++b) {
    std::vector<Scalar> work(cells, Limits<RealOf<Scalar>>::nan);
    with_variant<each_routines>(static_cast<int>(call.routine), [&](auto variant) {
      run_team(caller.vector_length, caller.vector_length, caller.team_size, [&](const EmulatedTeam& team) {
        EachMatrix<static_cast<EachRoutine>(decltype(variant)::value), Scalar>(arrays, b).run(
            team, {work.data(), 1, cells}, call.options, false);
      });
    });
  }
}
#endif

template <class Scalar>
std::vector<EachResult> run_each_as(const Caller& caller, const EachCall& call,
                                    const std::vector<EachInput>& inputs) {
  using enum Caller::Kind;
  const CallerBatch<Scalar> batch(call, inputs, caller.kind == Varying);
  const auto count = static_cast<int>(inputs.size());
  if (caller.kind == Host) call_from_host(batch, batch.a.matrices());
  if (caller.kind == Varying) call_from_host(batch, varying(batch.a.matrices(), batch.shapes.vectors()));
  if constexpr (sizeof(Scalar) != 8) {
    if (caller.kind == Serial) Kokkos::parallel_for(count, UsersKernel<Scalar>(batch));
    if (caller.kind == Team) {
      const UsersKernel<Scalar> kernel(batch);
      const int most = Kokkos::TeamPolicy<>(count, 1, caller.vector_length)
                           .team_size_max(kernel, Kokkos::ParallelForTag());
      Kokkos::parallel_for(
          Kokkos::TeamPolicy<>(count, std::min(caller.team_size, most), caller.vector_length), kernel);
    }
#ifdef ORTHOBATCH_EMULATED_LANES
    if (caller.kind == Emulated) call_emulated(caller, batch);
#endif
  }
  Kokkos::fence();
  return batch.read();
}

}  // namespace orthobatch::testing
