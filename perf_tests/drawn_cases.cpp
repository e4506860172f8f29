#include "drawn_cases.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "support/picker.hpp"

namespace orthobatch::perf {
namespace {

constexpr int longest_plain_side = 600;
constexpr int longest_side = 1000000;
constexpr int largest_batch = 1000000;

/// Making and checking a matrix takes the host far longer than factoring it.
constexpr int most_matrix_entries = 1 << 21;
constexpr int most_batch_entries = on_gpu ? 1 << 24 : 1 << 18;

/// What has a peer, and what users mostly call, is listed more often.
constexpr std::array jobs{
    Job::Values, Job::Values, Job::Vectors, Job::Vectors, Job::Vectors,        Job::Qr,
    Job::Qr,     Job::Qr,     Job::Qr,      Job::FormQ,   Job::Orthonormalize, Job::ApplyQ};
constexpr std::array interfaces{Interface::Plan,    Interface::Plan,    Interface::Plan,
                                Interface::OneShot, Interface::Varying, Interface::C};
constexpr std::array inputs{"random", "random", "geometric_spectrum", "falling_columns", "half_rank"};

/// One in three is just past 2^i or 3 * 2^i, where kernels change.
int draw_side(testing::Picker& pick, int longest) {
  const int side = pick.any_magnitude(1, longest);
  const auto unit = static_cast<int>(std::bit_floor(static_cast<unsigned>(side) / 2));
  return pick(3) == 0 && unit > 0 ? std::min(side / unit * unit + 1, longest) : side;
}

Case draw_case(testing::Picker& pick) {
  Case drawn{.precision = pick.one_of(testing::all_precisions),
             .columns = draw_side(pick, longest_plain_side),
             .job = pick.one_of(jobs),
             .layout = static_cast<testing::Layout>(pick(4)),
             .input = pick.one_of(inputs),
             .interface = pick.one_of(interfaces)};
  const int kind = pick(6);
  drawn.rows = kind == 0   ? drawn.columns
               : kind == 1 ? pick.any_magnitude(longest_plain_side,
                                                std::min(longest_side, most_matrix_entries / drawn.columns))
                           : draw_side(pick, longest_plain_side);
  // Three in four are tall.
  if ((drawn.rows < drawn.columns) != (pick(4) == 0)) std::swap(drawn.rows, drawn.columns);
  drawn.batch =
      pick.any_magnitude(1, std::clamp(most_batch_entries / drawn.rows / drawn.columns, 1, largest_batch));
  if (drawn.interface == Interface::C) drawn.layout = testing::Layout::ColumnMajor;
  if (!drawn.is_callable()) drawn.interface = Interface::Plan;
  return drawn;
}

}  // namespace

std::vector<Case> draw_cases(int seed, int count) {
  testing::Picker pick(seed);
  std::vector<Case> cases(count);
  std::ranges::generate(cases, [&] { return draw_case(pick); });
  return cases;
}

}  // namespace orthobatch::perf
