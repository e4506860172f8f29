// The start and the end of every program here: MPI, Kokkos, the options, errors and the report.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cases.hpp"
#include "report.hpp"

namespace orthobatch::perf {

struct Program {
  std::string name;
  /// Runs on every rank and returns the exit code. Only the first rank's standard output is shown.
  std::function<int(const Settings&, Report&)> run;
  /// If given, removes the program's own options from its arguments, and lists them for --help.
  std::function<void(std::vector<char*>&)> take_options = {};
  std::function<void()> print_options = {};
};

/// The exit code, which is 2 after an error.
int run_program(const Program& program, int argc, char** argv);

}  // namespace orthobatch::perf
