#pragma once

namespace orthobatch {

/// From which side `apply_q` multiplies.
enum class Side { Left, Right };

/// Whether `apply_q` multiplies by Q or by its conjugate transpose.
enum class Op { None, Adjoint };

}  // namespace orthobatch
