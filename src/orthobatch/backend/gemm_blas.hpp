// `gemm` on a CPU, by the host's BLAS with 32-bit integers.
#pragma once

#include <Kokkos_Core.hpp>

#include "orthobatch/backend/gemm.hpp"
#include "orthobatch/backend/range.hpp"

namespace orthobatch::detail {

/// The last two arguments are Fortran's lengths of the first two.
using FortranGemm = void(const char*, const char*, const int*, const int*, const int*, const void*,
                         const void*, const int*, const void*, const int*, const void*, void*, const int*,
                         std::size_t, std::size_t);
extern "C" {
FortranGemm sgemm_;
FortranGemm dgemm_;
FortranGemm cgemm_;
FortranGemm zgemm_;
}

template <class Exec>
void prepare_gemm(const Exec& /*exec*/) {}

template <class Scalar, class Exec>
void gemm(const Exec& exec, const Gemm<Scalar>& product, bool nested) {
  const Scalar one = 1;
  const Scalar kept = product.accumulates ? 1 : 0;
  const auto multiply = [=](std::int64_t matrix) {
    if (!product.needs(matrix)) return;
    const auto at = [matrix](const auto& operand) { return operand.data + matrix * operand.matrix_stride; };
    for_scalar<Scalar>(sgemm_, dgemm_, cgemm_, zgemm_)(
        "N", "N", &product.rows, &product.columns, &product.depth, &one, at(product.left),
        &product.left.pitch, at(product.right), &product.right.pitch, &kept, at(product.target),
        &product.target.pitch, 1, 1);
  };
  launch_range("orthobatch::gemm", exec, product.batch, multiply, nested);
}

}  // namespace orthobatch::detail
