#include "cases.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <sstream>
#include <stdexcept>

#include "drawn_cases.hpp"
#include "support/families.hpp"
#include "targets.hpp"

namespace orthobatch::perf {
namespace {

using testing::Layout;
using testing::Precision;
using Words = std::vector<std::string>;

const Words scalar_names{"float", "double", "cfloat", "cdouble"};
const Words job_names{"values", "vectors", "qr", "form_q", "apply_q", "orthonormalize"};
const Words method_names{"auto", "jacobi", "divide", "iterate"};
const Words interface_names{"plan", "one_shot", "varying", "c"};
const Words layout_names{"column", "row", "interleaved", "padded"};

Words split(const std::string& text, char separator) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

int positive(const std::string& option, const std::string& text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value < 1) {
    throw std::invalid_argument(option + ": '" + text + "' is not a positive whole number");
  }
  return value;
}

template <class Names>
int choice(const std::string& option, const std::string& word, const Names& names) {
  const auto found = std::ranges::find(names, word);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  std::string known;
  for (const auto& name : names) known.append(" ").append(name);
  throw std::invalid_argument(option + ": '" + word + "' is not one of" + known);
}

/// The shapes with their default batches. One that has a target carries it.
std::vector<Target> shapes_of(const Words& words, Job job) {
  std::vector<Target> known;
  std::ranges::copy_if(targets, std::back_inserter(known),
                       [&](const Target& t) { return t.job == std::min(job, Job::Qr); });
  if (words == Words{"targets"}) return known;
  std::vector<Target> shapes;
  for (const std::string& word : words) {
    const Words sides = split(word, 'x');
    if (sides.empty() || sides.size() > 2)
      throw std::invalid_argument("--shape: '" + word + "' is not N or MxN");
    const int rows = positive("--shape", sides.front());
    const int columns = positive("--shape", sides.back());
    Target shape{job, rows, columns, std::clamp((1 << 24) / rows / columns, 1, 262144), {}};
    for (const Target& target : known) {
      if (target.rows == rows && target.columns == columns) shape = target;
    }
    shapes.push_back(shape);
  }
  return shapes;
}

/// Every case once with each word of an option.
template <class Apply>
void multiply(std::vector<Case>& cases, const Words& words, const Apply& apply) {
  std::vector<Case> product;
  for (const Case& base : cases) {
    for (const std::string& word : words) apply(product.emplace_back(base), word);
  }
  cases = product;
}

}  // namespace

const char* const usage = R"(Options take lists with commas, and every combination is timed:
  --shape=32,64x16   N or MxN, or "targets" (the default) for the shapes that have one
  --batch=16384      default: the target's, or 2^24 entries; on a CPU 1/64 of that
  --scalar=float     float (default), double, cfloat, cdouble, or all
  --job=vectors      of the SVD, vectors (thin; default) or values; qr, form_q, apply_q, orthonormalize; or all
  --method=auto      of the SVD: auto (default), jacobi, divide (and conquer), iterate (BidiagonalQr), or all
  --layout=column    column (default), row, interleaved (LayoutLeft), padded, or all
  --input=random     a family of unit_tests/support/families.cpp
  --interface=plan   plan (default), one_shot, varying, c, or all
  --draws=200        in place of all the above, this many cases drawn from --seed (default: 1)
  --peers=all        all (default), none, or the starts of names, such as magma,cusolver
  --samples=7        runs of which the median is reported
  --checked=100      matrices whose errors are measured; default: 2 to 32, by size
  --report=FILE      writes each rank's device and times, the slowest rank and the total throughput, as JSON
)";

std::string Case::name() const {
  std::ostringstream text;
  text << scalar_names[static_cast<int>(precision)] << '/' << rows << 'x' << columns << '/' << batch << '/'
       << job_names[static_cast<int>(job)] << '/' << layout_names[static_cast<int>(layout)] << '/' << input;
  if (method != SvdMethod::Auto) text << '/' << method_names[static_cast<int>(method)];
  if (interface != Interface::Plan) text << '/' << interface_names[static_cast<int>(interface)];
  return text.str();
}

testing::Jobs Case::jobs() const {
  const SvdVectors side = job == Job::Vectors ? SvdVectors::Thin : SvdVectors::None;
  return {side, side};
}

testing::QrCall Case::qr_call() const {
  return {.precision = precision,
          .routine = static_cast<testing::QrRoutine>(static_cast<int>(job) - static_cast<int>(Job::Qr)),
          .count = job == Job::FormQ ? std::min(rows, columns) : columns,
          .op = Op::Adjoint,
          .layouts = {layout, layout, layout}};
}

Settings parse_settings(const Words& arguments) {
  std::map<std::string, Words> options{
      {"--shape", {"targets"}}, {"--batch", {"default"}}, {"--scalar", {"float"}},
      {"--job", {"vectors"}},   {"--layout", {"column"}}, {"--input", {"random"}},
      {"--peers", {"all"}},     {"--samples", {"7"}},     {"--checked", {"default"}},
      {"--method", {"auto"}},   {"--report", {""}},       {"--interface", {"plan"}},
      {"--draws", {}},          {"--seed", {"1"}}};
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.find('=');
    const auto option = options.find(argument.substr(0, equals));
    if (option == options.end() || equals == std::string::npos || equals + 1 == argument.size()) {
      throw std::invalid_argument("'" + argument + "' is not a known --option=value");
    }
    const std::string value = argument.substr(equals + 1);
    option->second = option->first == "--report" ? Words{value} : split(value, ',');
  }
  const auto all_or = [&](const std::string& option, const Words& names) {
    return options[option] == Words{"all"} ? names : options[option];
  };

  Settings settings{.peers = options["--peers"],
                    .samples = positive("--samples", options["--samples"].front()),
                    .report = options["--report"].front()};
  if (const std::string& word = options["--checked"].front(); word != "default")
    settings.checked = positive("--checked", word);
  if (!options["--draws"].empty()) {
    settings.cases = draw_cases(positive("--seed", options["--seed"].front()),
                                positive("--draws", options["--draws"].front()));
    return settings;
  }
  std::vector<std::pair<Job, Target>> shapes;
  for (const std::string& word : all_or("--job", job_names)) {
    const auto job = static_cast<Job>(choice("--job", word, job_names));
    for (const Target& shape : shapes_of(options["--shape"], job)) shapes.emplace_back(job, shape);
  }
  for (const auto& [job, shape] : shapes) {
    const std::size_t batch = on_gpu ? shape.batch : std::max(1, shape.batch / 64);
    std::vector<Case> cases{{.rows = shape.rows, .columns = shape.columns, .batch = batch, .job = job}};
    multiply(cases, all_or("--scalar", scalar_names), [](Case& c, const std::string& word) {
      c.precision = static_cast<Precision>(choice("--scalar", word, scalar_names));
    });
    multiply(cases, options["--batch"], [](Case& c, const std::string& word) {
      if (word != "default") c.batch = positive("--batch", word);
    });
    multiply(cases, options["--input"], [](Case& c, const std::string& word) {
      choice("--input", word, testing::family_names());
      c.input = word;
    });
    multiply(cases, all_or("--layout", layout_names), [](Case& c, const std::string& word) {
      c.layout = static_cast<Layout>(choice("--layout", word, layout_names));
    });
    multiply(cases, cases[0].is_svd() ? all_or("--method", method_names) : Words{"auto"},
             [](Case& c, const std::string& word) {
               c.method = static_cast<SvdMethod>(choice("--method", word, method_names));
             });
    multiply(cases, all_or("--interface", interface_names), [](Case& c, const std::string& word) {
      c.interface = static_cast<Interface>(choice("--interface", word, interface_names));
    });
    for (Case& timed : cases) {
      const double target = shape.ms.at(static_cast<int>(timed.precision));
      if (on_gpu && target > 0 && job == shape.job && timed.batch == batch && timed.input == "random" &&
          timed.method == SvdMethod::Auto && timed.interface == Interface::Plan) {
        const double allowance = timed.is_svd() ? svd_layout_allowance : qr_layout_allowance;
        timed.target_ms = timed.layout == Layout::ColumnMajor ? target : allowance * target;
      }
      if (timed.is_callable()) settings.cases.push_back(timed);
    }
  }
  if (settings.cases.empty())
    throw std::invalid_argument("--interface: c needs --layout=column, and has no orthonormalize");
  return settings;
}

std::vector<testing::Matrix> input_of(const Case& timed) {
  // An odd count, so that teams and packs see ever different sets of neighbours.
  const std::size_t budget = (timed.input == "random" ? 1 << 19 : 1 << 17) / timed.rows / timed.columns;
  std::vector<testing::Matrix> matrices(std::min(timed.batch, std::min<std::size_t>(budget, 4096) | 1U));
  for (std::size_t seed = 0; seed < matrices.size(); ++seed) {
    matrices[seed] = testing::draw(timed.input, timed.precision, timed.rows, timed.columns, seed);
  }
  return matrices;
}

}  // namespace orthobatch::perf
