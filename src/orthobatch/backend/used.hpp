#pragma once

#include <cstdint>

#include "orthobatch/backend/macros.hpp"

namespace orthobatch::detail {

/// The leading matrices of a batch that an earlier kernel has counted. Without a count, all are used.
struct Used {
  const int* count = nullptr;
  int before = 0;  ///< Those that belong to earlier parts of the batch.

  /// How many of them to work on. It may be negative.
  [[nodiscard]] ORTHOBATCH_INLINE std::int64_t of(std::int64_t batch) const {
    return count != nullptr && *count - before < batch ? *count - before : batch;
  }
  /// For the part that starts at this matrix.
  [[nodiscard]] Used from(std::int64_t matrix) const { return {count, before + static_cast<int>(matrix)}; }
};

}  // namespace orthobatch::detail
