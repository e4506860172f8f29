// Times the SVD beside its peers. Every result is checked before it is timed.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <iostream>

#include "limit.hpp"

namespace orthobatch::perf {
namespace {

/// What the libraries of one case share. Google Benchmark runs them one after another, ours first.
struct Shared {
  Shared(const Case& timed, int wanted) : name(timed.name()), input(input_of(timed)) {
    const std::size_t checked =
        std::max(2, wanted > 0 ? wanted : std::min(4096 / timed.rows / timed.columns, 32));
    for (std::size_t i = 0; i < checked; ++i) {
      indices.push_back(i * (timed.batch - 1) / (checked - 1));
      references.emplace_back(input[indices.back() % input.size()], timed.precision);
    }
  }

  std::string name;
  Matrices input;
  Indices indices;
  std::vector<testing::Reference> references;
  double our_ms = 0;
};

/// The worst error over the checked matrices. A failure status makes it infinite.
testing::Errors check(const Solver& solver, const Shared& shared) {
  testing::Errors errors;
  const std::vector<testing::Factors> results = solver.read(shared.indices);
  for (std::size_t i = 0; i < results.size(); ++i) {
    errors.include(testing::measure(shared.references[i], results[i]));
    if (results[i].status != Status::Ok) errors.values = std::numeric_limits<testing::Wide>::infinity();
  }
  return errors;
}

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
  explicit Session(const Settings& settings) : samples_(settings.samples), checked_(settings.checked) {}

  void time(benchmark::State& state, const Case& timed, const Library& library, bool ours) {
    if (!shared_ || shared_->name != timed.name()) shared_.emplace(timed, checked_);
    const std::unique_ptr<Solver> solver = library.make(timed, shared_->input);
    if (solver) solver->restore();
    if (!solver || !solver->run()) return state.SkipWithError("the library doesn't take this case");
    Kokkos::fence();
    const testing::Errors errors = check(*solver, *shared_);
    const bool accurate = errors.worst() <= testing::contract_bound(timed.rows, timed.columns);
    if (ours && !accurate) {
      std::cerr << "WRONG RESULT for " << timed.name() << ", " << errors.text() << '\n';
      wrong_ = true;
      return state.SkipWithError("wrong result");
    }

    const std::vector<double> times = sample_times(
        samples_, [&] { solver->restore(); }, [&] { solver->run(); });
    const double median = times[times.size() / 2];
    while (state.KeepRunning()) state.SetIterationTime(median / 1e3);
    if (ours) shared_->our_ms = median;
    const double sweeps = ours ? mean_sweeps(timed, shared_->input) : 0;
    const double target = ours ? timed.target_ms.value_or(0) : 0;
    state.counters = {{"median_ms", median},
                      {"ratio", !ours && shared_->our_ms > 0 ? median / shared_->our_ms : 0},
                      {"target_ms", target},
                      {"share_of_limit", ours ? limit_ms(timed, sweeps) / median : 0},
                      {"sweeps", sweeps},
                      {"residual", static_cast<double>(errors.residual)},
                      {"orthogonality", static_cast<double>(errors.orthogonality)},
                      {"values", static_cast<double>(errors.values)},
                      {"relative_values", static_cast<double>(errors.relative_values)}};
    if (!accurate) state.SetLabel("outside our contract");
    if (target > 0 && median > target) state.SetLabel("target missed");
  }

  [[nodiscard]] bool any_wrong() const { return wrong_; }

 private:
  int samples_;
  int checked_;
  std::optional<Shared> shared_;
  bool wrong_ = false;
};

/// Ours, and the peers that the words name.
std::vector<Library> chosen_libraries(const std::vector<std::string>& words) {
  std::vector<Library> chosen = libraries();
  if (words == std::vector<std::string>{"all"}) return chosen;
  for (const std::string& word : words) {
    if (word != "none" &&
        std::ranges::none_of(chosen, [&](const Library& peer) { return peer.name.starts_with(word); })) {
      throw std::invalid_argument("--peers: this build has no peer named '" + word + "'");
    }
  }
  const auto unwanted = [&](const Library& peer) {
    return std::ranges::none_of(words, [&](const std::string& word) { return peer.name.starts_with(word); });
  };
  chosen.erase(std::remove_if(chosen.begin() + 1, chosen.end(), unwanted), chosen.end());
  return chosen;
}

int run(const Settings& settings) {
  Session session(settings);
  const std::vector<Library> chosen = chosen_libraries(settings.peers);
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

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv, [] {
    std::cout << orthobatch::perf::usage << '\n';
    benchmark::PrintDefaultHelp();
  });
  const Kokkos::ScopeGuard guard(argc, argv);
  return orthobatch::perf::run(orthobatch::perf::parse_settings({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  std::cerr << "orthobatch_benchmark: " << error.what() << '\n';
  return 2;
}
