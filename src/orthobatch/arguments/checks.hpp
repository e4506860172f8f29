// Checks that stay on in release builds. Each throws std::invalid_argument naming the routine, the argument,
// the rule and the values.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "orthobatch/arguments/array.hpp"

namespace orthobatch::detail {

[[noreturn]] void refuse(std::string_view routine, const std::string& reason);

/// `rule` spells the expected extents after the batch's, such as "m, k".
void require_extents(std::string_view routine, const Array& array, std::string_view rule,
                     const Array::Extents& expected);

void require_count(std::string_view routine, std::string_view name, std::int64_t value, std::int64_t limit);

/// No output may overlap itself, another output or the input. Every array that has elements must have memory.
void require_disjoint(std::string_view routine, const Array& input,
                      std::initializer_list<const Array*> outputs);

}  // namespace orthobatch::detail
