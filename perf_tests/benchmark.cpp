// Times the library beside its peers. Every result is checked before it is timed.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <iostream>
#include <map>

#include "limit.hpp"
#include "program.hpp"
#include "targets.hpp"

namespace orthobatch::perf {
namespace {

/// Prints a line for each library that takes a case.
class Table : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    std::printf("Back end: %s. Errors are in eps. A peer's ratio is its time over ours.\n", Exec::name());
    std::printf("%-64s %10s %7s %8s %6s %6s %8s %8s %8s %8s\n", "case", "ms", "ratio", "target", "limit",
                "sweeps", "residual", "orthog.", "values", "relative");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.counters.empty()) continue;
      const auto cell = [&](const char* format, const char* counter, int width) {
        const double value = run.counters.at(counter);
        value > 0 ? std::printf(format, width, value) : std::printf(" %*s", width, "-");
      };
      std::printf("%-64s", run.run_name.function_name.c_str());
      cell(" %*.4g", "median_ms", 10);
      cell(" %*.2f", "ratio", 7);
      cell(" %*.4g", "target_ms", 8);
      cell(" %*.2f", "share_of_limit", 6);
      cell(" %*.1f", "sweeps", 6);
      for (const char* error : {"residual", "orthogonality", "values", "relative_values"})
        cell(" %*.3g", error, 8);
      std::printf(" %s\n", run.report_label.c_str());
    }
    std::fflush(stdout);
  }
};

class Session {
 public:
  Session(const Settings& settings, Report& report)
      : samples_(settings.samples), checked_(settings.checked), report_(report) {}

  void time(benchmark::State& state, const Case& timed, const Library& library, bool ours) {
    // The libraries of one case run one after another, ours first.
    if (!sample_ || sample_->timed.name() != timed.name()) sample_.emplace(timed, checked_);
    const std::unique_ptr<Solver> solver = library.make(timed, sample_->input);
    if (solver) solver->restore();
    if (!on_all_ranks(solver && solver->run()))
      return state.SkipWithError("the library doesn't take this case");
    Kokkos::fence();
    const testing::Errors errors = solver->check(*sample_)();
    const bool accurate = errors.worst() <= testing::contract_bound(timed.rows, timed.columns);
    if (ours && !accurate) {
      std::cerr << "WRONG RESULT for " << timed.name() << " on rank " << own_rank() << ", " << errors.text()
                << '\n';
    }
    const bool all_accurate = on_all_ranks(accurate);
    if (ours && !all_accurate) {
      wrong_ = true;
      return state.SkipWithError("wrong result");
    }

    const std::vector<double> times = sample_times(
        samples_, [&] { solver->restore(); }, [&] { solver->run(); });
    const double median = times[times.size() / 2];
    while (state.KeepRunning()) state.SetIterationTime(median / 1e3);
    report_.add(timed, library.name, median, all_accurate);
    if (ours) our_ms_[timed.name()] = median;
    const double our_ms = our_ms_[timed.name()];
    const double sweeps = ours && timed.is_jacobi() ? mean_sweeps(timed, sample_->input) : 0;
    const double target = ours ? target_of(timed) : 0;
    state.counters = {{"median_ms", median},
                      {"ratio", !ours && our_ms > 0 ? median / our_ms : 0},
                      {"target_ms", target},
                      {"share_of_limit", ours ? limit_ms(timed, sweeps) / median : 0},
                      {"sweeps", sweeps},
                      {"residual", static_cast<double>(errors.residual)},
                      {"orthogonality", static_cast<double>(errors.orthogonality)},
                      {"values", static_cast<double>(errors.values)},
                      {"relative_values", static_cast<double>(errors.relative_values)}};
    if (!all_accurate) state.SetLabel("outside our contract");
    if (target > 0 && median > target) state.SetLabel("target missed");
  }

  [[nodiscard]] bool any_wrong() const { return wrong_; }

 private:
  /// That of a product follows from our `qr`, if it was timed before.
  double target_of(Case timed) {
    if (timed.job != Job::FormQ && timed.job != Job::ApplyQ) return timed.target_ms.value_or(0);
    timed.job = Job::Qr;
    return product_allowance * our_ms_[timed.name()];
  }

  int samples_;
  int checked_;
  Report& report_;
  std::optional<Sample> sample_;
  std::map<std::string, double> our_ms_;
  bool wrong_ = false;
};

/// Only the first rank may write the file of --benchmark_out.
void take_options(std::vector<char*>& arguments) {
  static std::string no_file = "--benchmark_out=";
  if (own_rank() > 0) arguments.push_back(no_file.data());
  auto count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  arguments.resize(count);
}

int run(const Settings& settings, Report& report) {
  Session session(settings, report);
  std::vector<Library> chosen = peer_libraries(settings.peers);
  chosen.insert(chosen.begin(), our_library());
  for (const Case& timed : settings.cases) {
    for (const Library& library : chosen) {
      const auto body = [&](benchmark::State& state) {
        session.time(state, timed, library, &library == chosen.data());
      };
      benchmark::RegisterBenchmark((timed.name() + "/" + library.name).c_str(), body)
          ->UseManualTime()
          ->Iterations(1)
          ->Unit(benchmark::kMillisecond);
    }
  }
  Table table;
  benchmark::RunSpecifiedBenchmarks(&table);
  return session.any_wrong() ? 1 : 0;
}

}  // namespace
}  // namespace orthobatch::perf

int main(int argc, char** argv) {
  using namespace orthobatch::perf;
  return run_program({"orthobatch_benchmark", run, take_options, benchmark::PrintDefaultHelp}, argc, argv);
}
