// Measures QR factors against the accuracy contract of docs/accuracy.md.
#pragma once

#include "orthobatch/core/product.hpp"
#include "support/contract.hpp"

namespace orthobatch::testing {

/// What a call of the QR family leaves of one matrix. What the routine doesn't write is empty.
struct QrResult {
  Matrix output;  ///< The packed factors, Q or C.
  Matrix tau;
  Matrix r;
  Status status = Status::Ok;
};

/// op(Q) C or C op(Q), one reflector at a time, in extended precision.
Matrix multiply_by_q(Side side, Op op, const QrResult& factors, const Matrix& c);

Matrix identity(int rows, int columns);

/// That many evenly spread columns, or all for 0.
Matrix sampled(const Matrix& matrix, int sample);

/// Of packed factors. Only the `sampled` columns of A and of Q are looked at.
Errors measure_packed(const Matrix& matrix, Precision precision, const QrResult& factors, int sample = 0);

/// Of Q and R written out. R must be triangular, with a real and non-negative diagonal.
Errors measure_explicit(const Matrix& matrix, Precision precision, const QrResult& factors, int sample = 0);

/// How far each column is from the expected one, as the residuals.
Errors measure_difference(const Matrix& expected, Precision precision, const Matrix& actual);

}  // namespace orthobatch::testing
