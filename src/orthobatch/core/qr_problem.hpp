#pragma once

#include <cstddef>
#include <cstdint>

#include "orthobatch/core/limits.hpp"
#include "orthobatch/core/product.hpp"
#include "orthobatch/core/references.hpp"
#include "orthobatch/core/scalars.hpp"
#include "orthobatch/core/status.hpp"

namespace orthobatch {

struct QrOptions {
  /// A batch whose workspace would be larger is worked through in parts. One matrix's is always granted.
  std::size_t max_workspace_bytes = default_max_workspace_bytes;
  bool varying = false;  ///< Lets a plan take `varying` batches.
  /// A GPU copies large interleaved matrices into the workspace. A plan that never gets any can save the
  /// room.
  bool interleaved = true;
};

namespace detail {

enum class QrRoutine { Factor, Form, Apply, Orthonormalize };

struct QrShape {
  QrRoutine routine = QrRoutine::Factor;
  std::int64_t batch = 0;
  int rows = 0;  ///< Of A or QR.
  int columns = 0;
  int output_columns = 0;
  bool interleaved = false;  ///< Whether the batch may be.
  Used used = {};
};

/// A product from the right comes as one from the left, on the conjugate of C with its strides swapped.
template <SupportedScalar Scalar>
struct QrArrays {
  BatchReference<const Scalar> input;  ///< A or QR.
  BatchReference<Scalar> output;       ///< A, Q or C.
  BatchReference<Scalar> taus;
  BatchReference<Scalar> triangle;
  BatchReference<Status> status;
  bool adjoint = false;
  bool conjugated = false;

  void multiply_from(Side side, Op op) {
    adjoint = (op == Op::Adjoint) != (side == Side::Right);
    conjugated = side == Side::Right && ComplexScalar<Scalar>;
  }
};

}  // namespace detail
}  // namespace orthobatch
