#include "program.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "ranks.hpp"

namespace orthobatch::perf {
namespace {

constexpr int error_code = 2;

int complain(const Program& program, const std::string& reason) {
  std::cerr << program.name + ": " + reason + '\n';
  return error_code;
}

int run_and_report(const Program& program, std::vector<char*> arguments) {
  if (own_rank() > 0 && std::freopen("/dev/null", "w", stdout) == nullptr)
    throw std::runtime_error("cannot silence the standard output");
  if (program.take_options) program.take_options(arguments);
  const Settings settings = parse_settings({arguments.begin() + 1, arguments.end()});

  // Opened first, so that a wrong path doesn't cost a whole run.
  std::ofstream file;
  const bool writes = own_rank() == 0 && !settings.report.empty();
  const auto require_file = [&] {
    if (writes && !file.flush()) throw std::runtime_error("--report: cannot write '" + settings.report + "'");
  };
  if (writes) file.open(settings.report);
  require_file();

  Report report;
  const int code = program.run(settings, report);
  report.finish(program.name, writes ? &file : nullptr);
  require_file();
  return code;
}

}  // namespace

int run_program(const Program& program, int argc, char** argv) try {
  if (std::find(argv + 1, argv + argc, std::string("--help")) != argv + argc) {
    std::cout << usage << std::endl;
    if (program.print_options) program.print_options();
    return 0;
  }
  const RanksGuard ranks(argc, argv);
  // Kokkos deals a node's GPUs to its ranks in turn.
  const Kokkos::ScopeGuard guard(argc, argv);
  try {
    return run_and_report(program, {argv, argv + argc});
  } catch (const std::exception& error) {
    complain(program,
             error.what() + (rank_count() > 1 ? " (on rank " + std::to_string(own_rank()) + ")" : ""));
    abort_ranks(error_code);
    return error_code;
  }
} catch (const std::exception& error) {
  return complain(program, error.what());
}

}  // namespace orthobatch::perf
