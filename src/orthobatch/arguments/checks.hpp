// Checks that stay on in release builds. Each throws std::invalid_argument naming the routine, the argument,
// the rule and the values.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "orthobatch/arguments/array.hpp"
#include "orthobatch/core/scalars.hpp"

namespace orthobatch::detail {

[[noreturn]] void refuse(std::string_view routine, const std::string& reason);

/// `rule` spells the expected extents after the batch's, such as "m, k".
void require_extents(std::string_view routine, const Array& array, std::string_view rule,
                     const Array::Extents& expected);

void require_count(std::string_view routine, std::string_view name, std::int64_t value, std::int64_t limit);

void require_option(std::string_view routine, bool valid, std::string_view name, double value,
                    std::string_view rule);

/// The batch, m and n must lie within the library's limits.
void require_sizes(std::string_view routine, std::int64_t batch, std::int64_t rows, std::int64_t columns);

void require_input(std::string_view routine, const Array& input, const Array::Extents& planned,
                   std::string_view rule = "m, n");

void require_proper(std::string_view routine, bool proper, ScalarKind scalar, std::int64_t rows,
                    std::int64_t columns);

/// Vectors are given exactly if the plan has a job for them.
void require_presence(std::string_view routine, const Array& factor, bool planned);

/// No output may overlap itself, another output or the input. Every array that has elements must have memory.
void require_disjoint(std::string_view routine, const Array& input,
                      std::initializer_list<const Array*> outputs);

}  // namespace orthobatch::detail
