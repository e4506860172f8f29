#include "orthobatch/arguments/checks.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "orthobatch/arguments/overlap.hpp"
#include "orthobatch/core/limits.hpp"

namespace orthobatch::detail {
namespace {

/// The entries of `values` for the axes that the array has.
std::string listed(const Array& array, const Array::Extents& values) {
  std::string text = "(";
  for (int axis = 0; axis < array.rank; ++axis) {
    if (axis > 0) text += ", ";
    text += std::to_string(values[array.first_axis + axis]);
  }
  return text + ")";
}

std::string with_layout(const Array& array) {
  return std::string(array.name) + " (extents " + listed(array, array.extents) + ", strides " +
         listed(array, array.strides) + ")";
}

void require_memory(std::string_view routine, const Array& array) {
  if (!array.empty() && array.data == nullptr) refuse(routine, with_layout(array) + " has no memory");
}

void require_apart(std::string_view routine, const Array& output, const Array& other) {
  if (!overlap(output, other)) return;
  refuse(routine,
         with_layout(output) + " overlaps " + with_layout(other) + ", but an output needs its own memory");
}

}  // namespace

void refuse(std::string_view routine, const std::string& reason) {
  throw std::invalid_argument("orthobatch::" + std::string(routine) + ": " + reason);
}

void require_extents(std::string_view routine, const Array& array, std::string_view rule,
                     const Array::Extents& expected) {
  if (!array.given || array.extents == expected) return;
  std::string spelled = array.first_axis == 0 ? "batch" : "";
  if (!spelled.empty() && !rule.empty()) spelled += ", ";
  refuse(routine, std::string(array.name) + " has extents " + listed(array, array.extents) + ", but (" +
                      spelled + std::string(rule) + ") is " + listed(array, expected));
}

void require_count(std::string_view routine, std::string_view name, std::int64_t value, std::int64_t limit) {
  if (value >= 0 && value <= limit) return;
  refuse(routine, std::string(name) + " is " + std::to_string(value) + ", but must be from 0 to " +
                      std::to_string(limit));
}

void require_option(std::string_view routine, bool valid, std::string_view name, double value,
                    std::string_view rule) {
  if (valid) return;
  std::ostringstream reason;
  reason << name << " is " << value << ", but must be " << rule;
  refuse(routine, reason.str());
}

void require_sizes(std::string_view routine, std::int64_t batch, std::int64_t rows, std::int64_t columns) {
  require_count(routine, "batch", batch, max_batch);
  require_count(routine, "m", rows, max_long_side);
  require_count(routine, "n", columns, max_long_side);
  require_count(routine, "min(m, n)", std::min(rows, columns), max_short_side);
}

void require_input(std::string_view routine, const Array& input, const Array::Extents& planned,
                   std::string_view rule) {
  if (input.first_axis == 1 && planned[0] != 1) {
    refuse(routine, std::string(input.name) + " is a single matrix, but the plan's batch is " +
                        std::to_string(planned[0]));
  }
  require_extents(routine, input, rule, planned);
}

void require_proper(std::string_view routine, bool proper, ScalarKind scalar, std::int64_t rows,
                    std::int64_t columns) {
  if (!proper || (rows == columns && !scalar.is_complex)) return;
  refuse(routine, "options.proper needs a real, square A, but it is " +
                      std::string(scalar.is_complex ? "complex and " : "") + std::to_string(rows) + " x " +
                      std::to_string(columns));
}

void require_presence(std::string_view routine, const Array& factor, bool planned) {
  if (factor.given == planned) return;
  refuse(routine,
         std::string(factor.name) + (factor.given ? " is given, but the plan's job for it is None"
                                                  : " is none, but the plan's job for it is not None"));
}

void require_disjoint(std::string_view routine, const Array& input,
                      std::initializer_list<const Array*> outputs) {
  require_memory(routine, input);
  for (const auto* output = outputs.begin(); output != outputs.end(); ++output) {
    require_memory(routine, **output);
    if (overlaps_itself(**output)) {
      refuse(routine,
             with_layout(**output) + " overlaps itself, but each element of an output needs its own memory");
    }
    require_apart(routine, **output, input);
    for (const auto* other = outputs.begin(); other != output; ++other)
      require_apart(routine, **output, **other);
  }
}

}  // namespace orthobatch::detail
