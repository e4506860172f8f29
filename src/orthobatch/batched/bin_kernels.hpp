// A varying SVD through the kernels of uniform ones. Only the device knows how full the bins are, so each is
// launched for the whole part, and its idle teams end at once.
#pragma once

#include "orthobatch/batched/each_task.hpp"
#include "orthobatch/batched/svd_launch.hpp"
#include "orthobatch/solve/binned_matrix.hpp"

namespace orthobatch::detail {

struct BinLists {
  BinShape largest;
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
      const EachMatrix<EachRoutine::Svd, Scalar> each(task.arrays, task.first + place);
      bin = find_bin(lists.largest, [&](const BinShape& shape) {
        return long_side(each.a()) <= shape.rows && each.a().order() <= shape.columns;
      });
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
  BinLists lists;
};

enum class BinCopy { Gather, Scatter };

template <SupportedScalar Scalar, bool OnGpu, BinCopy copy>
struct BinCopyKernel {
  template <LaneTeam Team>
  ORTHOBATCH_INLINE void operator()(const Team& team, int team_index, std::byte* /*scratch*/) const {
    const auto crew =
        crew_team<OnGpu>(task.crews, copy == BinCopy::Gather ? shape.rows : task.arrays.a.rows, 1);
    for (std::int64_t place = task.place_of(team, team_index); place < *count; place += task.places) {
      const BinnedMatrix<Scalar> matrix(task.arrays, task.first + list[place],
                                        {task.workspace + place * task.cells, shape});
      if constexpr (copy == BinCopy::Gather) {
        matrix.gather(crew);
      } else {
        matrix.scatter(crew);
      }
    }
  }

  EachTask<Scalar> task;
  BinShape shape;
  const int* count;
  const int* list;
};

template <SupportedScalar Scalar, class Exec>
void run_bin(const Exec& exec, const BinSchedule& schedule, const BinLists& lists, int bin,
             EachTask<Scalar> task, std::byte* workspace) {
  SvdShape shape = schedule.bins[bin].first;
  shape.batch = task.end - task.first;
  shape.used = lists.counts + bin;
  const BinShape sides{shape.rows, shape.columns};
  task.cells = bin_cells(sides);
  const auto run_copy = [&]<BinCopy copy>(std::uint64_t entries) {
    task.crews = make_crews(schedule.limits, entries / binned_entries_to_a_thread);
    const int resident = at_least(schedule.limits.concurrency / 2 / task.crews.threads, 1);
    task.places = round_up(at_most(shape.batch, is_gpu<Exec> ? resident : schedule.limits.concurrency),
                           task.crews.count);
    launch_crews<bin_registers>(
        exec, BinCopyKernel<Scalar, is_gpu<Exec>, copy>{task, sides, shape.used, lists.list(bin)});
  };
  run_copy.template operator()<BinCopy::Gather>(std::uint64_t{1} * shape.rows * shape.columns);
  const BinPlace<Scalar> place(task.workspace, sides);
  SvdArrays<Scalar> arrays{.input = task.in_each_place(place.input),
                           .values = task.in_each_place(place.values)};
  if (shape.with_right) {
    arrays.left = task.in_each_place(place.left);
    arrays.right = task.in_each_place(place.right);
  }
  if (task.arrays.status.wanted()) arrays.status = task.in_each_place(Dense<Status>{{place.status}});
  launch_svd<Scalar>(exec, schedule.bins[bin].second, shape, arrays, task.options.svd, workspace);
  run_copy.template operator()<BinCopy::Scatter>(std::uint64_t{1} * task.arrays.a.rows *
                                                 task.arrays.a.columns);
}

template <SupportedScalar Scalar, class Exec>
void run_bins(const Exec& exec, const BinSchedule& schedule, std::int64_t batch, EachTask<Scalar> task,
              std::byte* workspace) {
  static const std::string label = "orthobatch::bins";
  const BinLists lists{schedule.largest, static_cast<int>(schedule.bins.size()), schedule.matrices,
                       reinterpret_cast<int*>(workspace + schedule.counts),
                       reinterpret_cast<int*>(workspace + schedule.lists)};
  task.workspace = reinterpret_cast<Scalar*>(workspace + schedule.cells);
  task.crews = make_crews(schedule.limits, 1, 0, each_threads);
  task.crews.scratch_bytes = lists.bins * sizeof(int);
  for (task.first = 0; task.first < batch; task.first = task.end) {
    task.places = at_most(batch - task.first, schedule.matrices);
    task.end = task.first + task.places;
    launch_teams<each_threads, bin_registers>(label, exec, task.crews.launch(1),
                                              ClearBinsKernel<Scalar>{lists});
    launch_crews<bin_registers>(exec, SortKernel<Scalar, is_gpu<Exec>>{task, lists});
    for (int bin = 0; bin < lists.bins; ++bin) run_bin(exec, schedule, lists, bin, task, workspace);
  }
}

}  // namespace orthobatch::detail
