// A host call that takes each matrix on its own, through the routines that users' kernels call.
#pragma once

#include "orthobatch/core/product.hpp"
#include "orthobatch/core/solve_problem.hpp"
#include "orthobatch/core/svd_problem.hpp"

namespace orthobatch::detail {

/// Beside each, what its `first` and `second` arrays are.
enum class EachRoutine {
  Svd,             ///< U and Vh.
  Qr,              ///< None and tau.
  FormQ,           ///< Q and tau.
  ApplyQ,          ///< C, with its vectors as columns, and tau.
  Orthonormalize,  ///< Q and R.
  QrPivoted,       ///< None and tau.
  Lstsq,           ///< X and B, or the pseudo-inverse and none.
  Polar,           ///< W and H.
};

inline constexpr int each_routines = 8;

/// The extents are those of the padded slots.
struct EachShape {
  EachRoutine routine = EachRoutine::Svd;
  std::int64_t batch = 0;
  int rows = 0;
  int columns = 0;
  int vectors = 0;      ///< In B or C.
  bool has_b = false;   ///< For `Lstsq`.
  bool binned = false;  ///< Whether a varying batch may be sorted into bins.

  // For `Svd`.
  bool with_vectors = false;
  SvdMethod method = SvdMethod::Auto;
};

/// Each routine reads its own.
struct EachOptions {
  SvdOptions svd;      ///< `polar` takes `proper` from here.
  LstsqOptions lstsq;  ///< `qr_pivoted` takes `rcond` from here.
  Side side = Side::Left;
  Op op = Op::None;
  bool only_proper = false;  ///< For `Svd`: its outputs are written, and only `proper` is left to do.
};

template <class Value>
struct Slots {
  BatchReference<Value> data;
  int rows = 0;
  int columns = 0;
  bool given = false;
};

template <SupportedScalar Scalar>
struct EachArrays {
  Slots<Scalar> a;  ///< Only `Qr` and `QrPivoted` write it.
  Slots<Scalar> first;
  Slots<Scalar> second;
  Slots<RealOf<Scalar>> values;
  Slots<int> permutation;
  BatchReference<const int> shapes;  ///< Without them, every matrix fills its slot.
  BatchReference<int> rank;
  BatchReference<Status> status;
};

}  // namespace orthobatch::detail
