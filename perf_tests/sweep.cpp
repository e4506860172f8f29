// Finds the cases that are slow: beside a peer, or beside our own time for a case that differs in one thing.
#include <atomic>
#include <cstdio>
#include <future>
#include <iostream>
#include <map>
#include <thread>

#include "program.hpp"
#include "solver.hpp"
#include "targets.hpp"

namespace orthobatch::perf {
namespace {

using testing::Layout;

constexpr std::size_t ranked_cases = 10;
constexpr const char* peer_ranking = "the fastest peer";

/// A time over this many times ours is taken once.
constexpr double clear_lead = 3;

/// What we are compared with. We may take `allowance` times as long.
struct Baseline {
  std::string ranking;
  std::string name;
  double milliseconds;
  double allowance;
  Check check = {};  ///< Of a peer that beats us, which counts only if it is right.
};

struct Trial {
  std::optional<Sample> sample;
  Matrices random;  ///< For a case of low rank.
  double milliseconds = 0;
  Check check;
  testing::Errors errors;
  std::vector<Baseline> baselines;
};

/// For the host's slow work, which never runs beside a timed call.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

template <class Field>
Case with(Case timed, Field Case::*field, std::type_identity_t<Field> value) {
  timed.*field = std::move(value);
  return timed;
}

class Sweep {
 public:
  explicit Sweep(const Settings& settings)
      : settings_(settings), peers_(peer_libraries(settings.peers, true)) {}

  void prepare(Trial& trial, const Case& timed) const {
    trial.sample.emplace(timed, settings_.checked);
    if (timed.input == "half_rank" || timed.input == "zero")
      trial.random = input_of(with(timed, &Case::input, "random"));
  }

  void time(Trial& trial) const {
    const Sample& sample = *trial.sample;
    {
      const std::unique_ptr<Solver> ours = ours_.make(sample.timed, sample.input);
      trial.milliseconds = median(*ours).value_or(0);
      trial.check = ours->check(sample);
    }
    for (const Library& library : peers_) {
      const std::unique_ptr<Solver> peer = library.make(sample.timed, sample.input);
      if (const auto time = peer ? median(*peer, clear_lead * trial.milliseconds) : std::nullopt) {
        trial.baselines.push_back({peer_ranking, library.name, *time, 1,
                                   *time < trial.milliseconds ? peer->check(sample) : Check{}});
      }
    }
    time_neighbours(trial);
  }

 private:
  /// Nothing, if the solver refuses its case.
  [[nodiscard]] std::optional<double> median(Solver& solver, double hopeless = HUGE_VAL) const {
    solver.restore();
    if (!solver.run()) return std::nullopt;
    const auto times = [&](int samples) {
      return sample_times(
          samples, [&] { solver.restore(); }, [&] { solver.run(); });
    };
    const double once = times(1).front();
    return once > std::max(hopeless, 1.0) ? once : times(settings_.samples)[settings_.samples / 2];
  }

  void time_neighbours(Trial& trial) const {
    const Case& timed = trial.sample->timed;
    const Matrices& input = trial.sample->input;
    const auto compare = [&](const char* ranking, const Case& other, const Matrices& matrices,
                             double allowance) {
      trial.baselines.push_back(
          {ranking, other.name(), median(*ours_.make(other, matrices)).value_or(0), allowance});
    };
    for (const Case& smaller :
         {with(timed, &Case::rows, timed.rows - 1), with(timed, &Case::columns, timed.columns - 1)}) {
      // Nothing is rotated or reflected in a single row or column.
      if (std::min(smaller.rows, smaller.columns) < 2) continue;
      Matrices cut;
      for (const testing::Matrix& matrix : input)
        cut.push_back(testing::make_matrix(smaller.rows, smaller.columns, matrix));
      compare("one row or column less", smaller, cut, step_allowance);
    }
    if (timed.layout != Layout::ColumnMajor) {
      compare("column-major", with(timed, &Case::layout, Layout::ColumnMajor), input,
              timed.is_svd() ? svd_layout_allowance : qr_layout_allowance);
    }
    if (!trial.random.empty())
      compare("random input", with(timed, &Case::input, "random"), trial.random, low_rank_allowance);
    if (timed.job == Job::FormQ || timed.job == Job::ApplyQ)
      compare("qr", with(timed, &Case::job, Job::Qr), input, product_allowance);
    if (timed.interface != Interface::Plan)
      compare("a uniform plan", with(timed, &Case::interface, Interface::Plan), input, interface_allowance);
  }

  const Settings& settings_;
  Library ours_ = our_library();
  std::vector<Library> peers_;
};

bool is_accurate(const Case& timed, const testing::Errors& errors) {
  return errors.worst() <= testing::contract_bound(timed.rows, timed.columns);
}

void judge(Trial& trial) {
  trial.errors = trial.check();
  std::erase_if(trial.baselines, [&](const Baseline& baseline) {
    return baseline.check && !is_accurate(trial.sample->timed, baseline.check());
  });
}

class Rankings {
 public:
  /// Prints the case's line, and keeps its hardest baseline in each ranking.
  void add(const Trial& trial) {
    const std::string name = trial.sample->timed.name();
    std::map<std::string, Baseline> hardest;
    for (const Baseline& baseline : trial.baselines) {
      Baseline& kept = hardest.try_emplace(baseline.ranking, baseline).first->second;
      if (baseline.milliseconds < kept.milliseconds) kept = baseline;
    }
    std::printf("%-72s %9.4g ms", name.c_str(), trial.milliseconds);
    for (const auto& [ranking, baseline] : hardest) {
      const double ratio = trial.milliseconds / baseline.milliseconds;
      std::printf(", %.2f of %s", ratio,
                  (baseline.ranking == peer_ranking ? baseline.name : ranking).c_str());
      entries_[ranking].push_back(
          {ratio, ratio > baseline.allowance, trial.milliseconds, name, baseline.name});
    }
    std::printf("\n");
    std::fflush(stdout);
  }

  void print() {
    for (auto& [ranking, entries] : entries_) {
      std::ranges::sort(entries, std::greater{}, &Entry::ratio);
      std::printf("\nOur time over that of %s: %td of %zu cases miss the target, and the median is %.2f.\n",
                  ranking.c_str(), std::ranges::count(entries, true, &Entry::missed), entries.size(),
                  entries[entries.size() / 2].ratio);
      entries.resize(std::min(entries.size(), ranked_cases));
      for (const Entry& entry : entries)
        std::printf("%7.2f %9.4g ms  %s, beside %s\n", entry.ratio, entry.milliseconds, entry.name.c_str(),
                    entry.baseline.c_str());
    }
  }

 private:
  struct Entry {
    double ratio = 0;
    bool missed = false;
    double milliseconds = 0;
    std::string name;
    std::string baseline;
  };

  std::map<std::string, std::vector<Entry>> entries_;
};

int run(const Settings& settings, Report& report) {
  const Sweep sweep(settings);
  Rankings rankings;
  int wrong = 0;
  // Enough to keep the cores busy, but few enough that their matrices fit in memory.
  const std::size_t round = 4 * std::size_t{std::max(1U, std::thread::hardware_concurrency())};
  for (std::size_t first = 0; first < settings.cases.size(); first += round) {
    std::vector<Trial> trials(std::min(round, settings.cases.size() - first));
    in_parallel(trials.size(), [&](std::size_t i) { sweep.prepare(trials[i], settings.cases[first + i]); });
    for (Trial& trial : trials) sweep.time(trial);
    in_parallel(trials.size(), [&](std::size_t i) { judge(trials[i]); });
    for (const Trial& trial : trials) {
      const Case& timed = trial.sample->timed;
      const bool accurate = is_accurate(timed, trial.errors);
      if (!accurate) std::cerr << "WRONG RESULT for " << timed.name() << ", " << trial.errors.text() << '\n';
      wrong += accurate ? 0 : 1;
      report.add(timed, "orthobatch", trial.milliseconds, accurate);
      rankings.add(trial);
    }
  }
  rankings.print();
  std::printf("\n%d of %zu cases are outside the contract.\n", wrong, settings.cases.size());
  return wrong > 0 ? 1 : 0;
}

}  // namespace
}  // namespace orthobatch::perf

int main(int argc, char** argv) {
  return orthobatch::perf::run_program({"orthobatch_sweep", orthobatch::perf::run}, argc, argv);
}
