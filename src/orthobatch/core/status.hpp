#pragma once

namespace orthobatch {

/// How one matrix of a batch ended.
enum class Status : int {
  Ok = 0,
  NonFiniteInput,  ///< It holds NaN or Inf. Its floating-point results are NaN.
  NotConverged,    ///< An iteration reached its cap. Its results are the last iterate.
  Overflow,        ///< It is finite, but a result is too large to represent and is infinite.
  InvalidShape,    ///< Its extents broke a rule where nothing could be thrown.
};

}  // namespace orthobatch
