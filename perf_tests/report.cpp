#include "report.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <iomanip>
#include <map>
#include <sstream>

#include "solver.hpp"

namespace orthobatch::perf {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// A GPU's bus tells it from the others of its node.
std::string device_name() {
  [[maybe_unused]] const auto gpu = [](const auto& properties) {
    std::array<char, 32> bus{};
    std::snprintf(bus.data(), bus.size(), "%04x:%02x:%02x", properties.pciDomainID, properties.pciBusID,
                  properties.pciDeviceID);
    return std::string(properties.name) + " at " + bus.data();
  };
#if defined(KOKKOS_ENABLE_CUDA)
  return gpu(Exec().cuda_device_prop());
#elif defined(KOKKOS_ENABLE_HIP)
  return gpu(Exec::hip_device_prop());
#else
  return "CPU threads: " + std::to_string(detail::device_limits(Exec()).concurrency);
#endif
}

struct Member {
  std::string host;
  std::string device;
};

struct Result {
  std::string name;
  std::string library;
  std::size_t matrices = 0;  ///< On each rank.
  bool accurate = true;
  std::map<std::size_t, double> milliseconds;  ///< By rank.

  [[nodiscard]] auto slowest() const {
    return *std::ranges::max_element(milliseconds, {}, [](const auto& entry) { return entry.second; });
  }
  /// The ranks start together, and the work is done when the slowest is.
  [[nodiscard]] double matrices_per_second() const {
    return 1e3 * static_cast<double>(matrices * milliseconds.size()) / slowest().second;
  }
};

struct Gathered {
  std::vector<Member> members;
  std::vector<Result> results;
};

Gathered read_records(const std::vector<std::string>& texts) {
  Gathered all;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (std::size_t rank = 0; rank < texts.size(); ++rank) {
    std::istringstream records(texts[rank]);
    Member& member = all.members.emplace_back();
    records >> std::quoted(member.host) >> std::quoted(member.device);
    Result own;
    double milliseconds = 0;
    while (records >> std::quoted(own.name) >> std::quoted(own.library) >> own.matrices >> own.accurate >>
           milliseconds) {
      const auto [place, is_new] = places.try_emplace({own.name, own.library}, all.results.size());
      Result& result = is_new ? all.results.emplace_back(own) : all.results[place->second];
      result.accurate &= own.accurate;
      result.milliseconds[rank] = milliseconds;
    }
  }
  return all;
}

void print_summary(const Gathered& all) {
  std::printf("\nThe lines above are rank 0's. All %zu ranks:\n", all.members.size());
  for (std::size_t rank = 0; rank < all.members.size(); ++rank)
    std::printf("%6zu  %s, %s\n", rank, all.members[rank].host.c_str(), all.members[rank].device.c_str());
  std::printf("%-64s %12s %10s %12s\n", "case", "slowest rank", "its ms", "matrices/s");
  for (const Result& result : all.results) {
    std::printf("%-64s %12zu %10.4g %12.4g\n", (result.name + "/" + result.library).c_str(),
                result.slowest().first, result.slowest().second, result.matrices_per_second());
  }
}

std::string json_text(const std::string& text) {
  std::ostringstream out;
  for (const unsigned char letter : text) {
    if (letter < ' ' || letter == '"' || letter == '\\') {
      out << "\\u" << std::hex << std::setw(4) << std::setfill('0') << int{letter};
    } else {
      out << letter;
    }
  }
  return '"' + out.str() + '"';
}

void write_json(const std::string& program, const Gathered& all, std::ostream& out) {
  out << std::boolalpha << std::setprecision(9) << "{\"program\": " << json_text(program)
      << ", \"back_end\": " << json_text(Exec::name()) << ", \"ranks\": [";
  for (std::size_t rank = 0; rank < all.members.size(); ++rank) {
    out << (rank > 0 ? "," : "") << "\n  {\"rank\": " << rank
        << ", \"host\": " << json_text(all.members[rank].host)
        << ", \"device\": " << json_text(all.members[rank].device) << '}';
  }
  out << "\n], \"results\": [";
  for (const Result& result : all.results) {
    out << (&result == all.results.data() ? "" : ",") << "\n  {\"case\": " << json_text(result.name)
        << ", \"library\": " << json_text(result.library) << ", \"accurate\": " << result.accurate
        << ", \"matrices_per_rank\": " << result.matrices << ", \"slowest_rank\": " << result.slowest().first
        << ", \"slowest_milliseconds\": " << result.slowest().second
        << ", \"matrices_per_second\": " << result.matrices_per_second() << ", \"milliseconds\": {";
    for (const auto& [rank, milliseconds] : result.milliseconds)
      out << (rank == result.milliseconds.begin()->first ? "\"" : ", \"") << rank << "\": " << milliseconds;
    out << "}}";
  }
  out << "\n]}\n";
}

}  // namespace

void Report::add(const Case& timed, const std::string& library, double milliseconds, bool accurate) {
  if (!(milliseconds > 0) || !std::isfinite(milliseconds))
    throw std::runtime_error("the clock gave no time for " + timed.name() + "/" + library);
  std::ostringstream record;
  record << std::setprecision(9) << std::quoted(timed.name()) << std::quoted(library) << timed.batch << ' '
         << accurate << ' ' << milliseconds << '\n';
  records_ += record.str();
}

void Report::finish(const std::string& program, std::ostream* file) const {
  std::ostringstream own;
  own << std::quoted(host_name()) << std::quoted(device_name()) << records_;
  const std::vector<std::string> texts = gather_texts(own.str());
  if (own_rank() > 0) return;
  const Gathered all = read_records(texts);
  if (all.members.size() > 1) print_summary(all);
  if (file != nullptr) write_json(program, all, *file);
}

}  // namespace orthobatch::perf
