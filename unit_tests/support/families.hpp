// Seeded families of easy and hard matrices.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/matrix.hpp"

namespace orthobatch::testing {

std::vector<std::string_view> family_names();

/// A member of the family, rounded to the precision. Wide members are adjoints of tall ones.
Matrix draw(std::string_view family, Precision precision, int rows, int columns, std::uint64_t seed);

/// Equal columns of a one among small entries, whose squares each cost a running sum half a unit in its last
/// place.
std::vector<Matrix> worst_spikes(Precision precision, int rows, int columns);

}  // namespace orthobatch::testing
