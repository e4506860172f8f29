// A varying batch through the kernels of uniform ones. Only the device knows how full the bins are, so each
// is launched for the whole part, and its idle teams end at once.
#pragma once

#include "orthobatch/batched/each_task.hpp"
#include "orthobatch/batched/qr_launch.hpp"
#include "orthobatch/batched/svd_launch.hpp"
#include "orthobatch/solve/binned_matrix.hpp"

namespace orthobatch::detail {

struct BinLists {
  int bins;
  int length;
  int* counts;
  int* lists;  ///< Of matrices, counted from the part's first.

  [[nodiscard]] ORTHOBATCH_INLINE int* list(int bin) const { return lists + std::int64_t{bin} * length; }
};

template <SupportedScalar Scalar>
struct ClearBinsKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int /*team_index*/, std::byte* /*scratch*/) const {
    over_threads(team, lists.bins, [&](int bin) { lists.counts[bin] = 0; });
  }

  BinLists lists;
};

/// A thread takes a matrix. The order within a list varies from run to run, but no result depends on it.
template <SupportedScalar Scalar, bool OnGpu>
struct SortKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index,
                                    [[maybe_unused]] std::byte* scratch) const {
    const std::int64_t place = task.place_of(team, team_index);
    int bin = lists.bins;
    if (place < task.places) {
      Dense<Scalar> a = EachBlocks<Scalar>(routine, task.arrays, task.first + place).a;
      if (routine == EachRoutine::Svd && a.rows < a.columns) a = a.transposed();
      for (bin = 0; bin < lists.bins && !shapes[bin].holds(a.rows, a.columns);) ++bin;
    }
    // A GPU's team counts in scratch first, as its threads would queue at the few counts.
    int* counts = OnGpu ? reinterpret_cast<int*>(scratch) : lists.counts;
    if constexpr (OnGpu) over_threads(team, lists.bins, [&](int other) { counts[other] = 0; });
    team.barrier();
    int position = bin < lists.bins ? Kokkos::atomic_fetch_add(counts + bin, 1) : 0;
    if constexpr (OnGpu) {
      team.barrier();
      over_threads(team, lists.bins, [&](int other) {
        if (counts[other] > 0) counts[other] = Kokkos::atomic_fetch_add(lists.counts + other, counts[other]);
      });
      team.barrier();
      if (bin < lists.bins) position += counts[bin];
    }
    if (bin < lists.bins) lists.list(bin)[position] = static_cast<int>(place);
  }

  EachTask<Scalar> task;
  EachRoutine routine;
  BinLists lists;
  BinShape shapes[most_bins];
};

enum class BinCopy { Gather, Scatter };

/// Without a list, the bin holds the whole part.
template <SupportedScalar Scalar, bool OnGpu, BinCopy copy>
struct BinCopyKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* /*scratch*/) const {
    const auto crew = crew_team<OnGpu>(task.crews, layout.a.rows, 1);
    const std::int64_t items = used.of(task.end - task.first) * pieces;
    for (std::int64_t item = task.place_of(team, team_index); item < items; item += task.places) {
      const std::int64_t place = pieces == 1 ? item : item / pieces;
      const EachBlocks<Scalar> own(routine, task.arrays,
                                   task.first + (list != nullptr ? list[place] : place));
      const BinnedMatrix matrix(own, layout, task.workspace + place * task.cells, crew,
                                static_cast<int>(item - place * pieces), pieces);
      if constexpr (copy == BinCopy::Gather) {
        matrix.gather();
      } else {
        matrix.scatter();
      }
    }
  }

  EachTask<Scalar> task;
  EachRoutine routine;
  BinLayout layout;
  Used used;
  const int* list;
  int pieces;
};

/// One part of the batch through one bin.
template <SupportedScalar Scalar, class Exec>
struct BinRun {
  void run(const Bin& bin) {
    const BinLayout layout = bin_layout(shape, bin.shape);
    task.cells = layout.cells;
    run_copy<BinCopy::Gather>(bin.gather, layout);
    std::visit([&](const auto& schedule) { factor(schedule, bin.shape, layout); }, bin.schedule);
    run_copy<BinCopy::Scatter>(scatter, layout);
  }

  template <BinCopy copy>
  void run_copy(const CopySchedule& schedule, const BinLayout& layout) const {
    BinCopyKernel<Scalar, is_gpu<Exec>, copy> kernel{task, shape.routine, layout,
                                                     used, list,          schedule.pieces};
    kernel.task.crews = schedule.crews;
    kernel.task.places =
        round_up(at_most(matrices() * schedule.pieces, schedule.resident), schedule.crews.count);
    launch_crews<bin_registers>(exec, kernel);
  }

  void factor(const SvdSchedule& schedule, const BinShape& bin, const BinLayout& layout) const {
    SvdShape uniform = binned_svd(shape, bin, matrices());
    uniform.used = used;
    launch_svd<Scalar>(exec, schedule, uniform,
                       {each<Scalar>(layout.a), each<Scalar>(layout.first, shape.with_vectors),
                        each<RealOf<Scalar>>(layout.values), each<Scalar>(layout.second, shape.with_vectors),
                        each<Status>(layout.status, task.arrays.status.wanted())},
                       task.options.svd, workspace);
  }

  void factor(const ChainSchedule& schedule, const BinShape& bin, const BinLayout& layout) const {
    const EachArrays<Scalar>& given = task.arrays;
    const bool has_r = shape.routine == EachRoutine::Orthonormalize;
    QrShape uniform = binned_qr(shape, bin, matrices());
    uniform.used = used;
    QrArrays<Scalar> arrays{each<Scalar>(layout.a),
                            shape.routine == EachRoutine::Qr ? each<Scalar>(layout.a)
                                                             : each<Scalar>(layout.first, given.first.given),
                            each<Scalar>(layout.second, !has_r),
                            each<Scalar>(layout.second, has_r && given.second.given),
                            each<Status>(layout.status, given.status.wanted())};
    arrays.multiply_from(task.options.side, task.options.op);
    launch_qr<Scalar>(exec, schedule, uniform, arrays, workspace);
  }

  [[nodiscard]] std::int64_t matrices() const { return task.end - task.first; }

  template <class Value>
  [[nodiscard]] BatchReference<Value> each(const BinArray& array, bool wanted = true) const {
    return wanted ? task.in_each_place(array_in<Value>(task.workspace, array)) : BatchReference<Value>{};
  }

  const Exec& exec;
  const CopySchedule& scatter;
  const EachShape& shape;
  EachTask<Scalar> task;
  std::byte* workspace;
  Used used = {};
  const int* list = nullptr;
};

template <SupportedScalar Scalar, class Exec>
void run_bins(const Exec& exec, const BinSchedule& schedule, const EachShape& shape, EachTask<Scalar> task,
              std::byte* workspace) {
  const BinLists lists{static_cast<int>(schedule.bins.size()), schedule.matrices,
                       reinterpret_cast<int*>(workspace + schedule.counts),
                       reinterpret_cast<int*>(workspace + schedule.lists)};
  task.workspace = reinterpret_cast<Scalar*>(workspace + schedule.cells);
  task.crews = schedule.sorting;
  for (task.first = 0; task.first < shape.batch; task.first = task.end) {
    task.places = at_most(shape.batch - task.first, schedule.matrices);
    task.end = task.first + task.places;
    if (lists.bins == 1 && schedule.largest_order == at_most(shape.rows, shape.columns)) {
      BinRun<Scalar, Exec>{exec, schedule.scatter, shape, task, workspace}.run(schedule.bins.front());
      continue;
    }
    launch_teams<each_threads, bin_registers>(each_label, exec, task.crews.launch(1),
                                              ClearBinsKernel<Scalar>{lists});
    SortKernel<Scalar, is_gpu<Exec>> sort{task, shape.routine, lists};
    std::ranges::transform(schedule.bins, sort.shapes, &Bin::shape);
    launch_crews<bin_registers>(exec, sort);
    for (int bin = 0; bin < lists.bins; ++bin)
      BinRun<Scalar, Exec>{exec,      schedule.scatter,     shape,          task,
                           workspace, {lists.counts + bin}, lists.list(bin)}
          .run(schedule.bins[bin]);
  }
}

}  // namespace orthobatch::detail
