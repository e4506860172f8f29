#pragma once

#include <cstddef>
#include <cstdint>

#include "orthobatch/core/limits.hpp"
#include "orthobatch/core/references.hpp"
#include "orthobatch/core/scalars.hpp"
#include "orthobatch/core/status.hpp"

namespace orthobatch {

struct BidiagonalOptions {
  /// A batch whose workspace would be larger is worked through in parts. One matrix's is always granted.
  std::size_t max_workspace_bytes = default_max_workspace_bytes;
};

namespace detail {

enum class BidiagonalRoutine { Gebrd, Stedc, Bdsdc, Bdsqr };

/// With rows >= columns: `gebrd` takes a wide matrix as its transpose. The others' matrices are square.
struct BidiagonalShape {
  BidiagonalRoutine routine = BidiagonalRoutine::Gebrd;
  std::int64_t batch = 0;
  int rows = 0;
  int columns = 0;
  bool with_left = false;
  bool with_right = false;  ///< Eigenvectors count as right ones.
};

/// With H = I - tau v v^H, A = H_0 H_1 ... B ... G_1^T G_0^T. The v of a G lies in its row.
template <SupportedScalar Scalar>
struct Bidiagonalisation {
  BatchReference<RealOf<Scalar>> diagonal;
  BatchReference<RealOf<Scalar>> off_diagonal;
  BatchReference<Scalar> left_taus;
  BatchReference<Scalar> right_taus;
  bool conjugates_left = false;  ///< LAPACK conjugates the taus of the reflectors in A's rows.
  bool conjugates_right = false;
};

template <SupportedScalar Scalar>
struct BidiagonalArrays {
  BatchReference<Scalar> matrix;
  Bidiagonalisation<Scalar> reduced;  ///< Only `gebrd` writes it.
  BatchReference<Scalar> left;
  BatchReference<RealOf<Scalar>> values;
  BatchReference<Scalar> right;  ///< Its columns are the vectors.
  BatchReference<Status> status;
};

}  // namespace detail
}  // namespace orthobatch
