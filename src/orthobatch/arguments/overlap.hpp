// Whether strided arrays share memory. A true answer is a proof. The search is capped, so strides that no
// subview would give may go undetected.
#pragma once

#include "orthobatch/arguments/array.hpp"

namespace orthobatch::detail {

bool overlap(const Array& first, const Array& second);

/// Whether two different indices name the same element.
bool overlaps_itself(const Array& array);

}  // namespace orthobatch::detail
