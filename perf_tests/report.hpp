// One report of all ranks' times.
#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

namespace orthobatch::perf {

struct Case;

class Report {
 public:
  /// This rank's time for one batch of the case. `library` names who ran it, or what was run.
  void add(const Case& timed, const std::string& library, double milliseconds, bool accurate = true);

  /// Collective. The first rank prints a summary if there are others, and writes JSON to `file` if it has
  /// one.
  void finish(const std::string& program, std::ostream* file) const;

 private:
  std::string records_;  ///< A line for each time, as it travels.
};

}  // namespace orthobatch::perf
