#pragma once

#include "support/fixture.hpp"

namespace orthobatch::testing {

/// Each `expect_` runs one routine on a batch, and checks every matrix.
class QrTest : public RunnerTest {
 protected:
  static QrCall call_of(QrRoutine routine, QrCall call = {});

  static std::vector<QrResult> expect_qr(const std::vector<Matrix>& matrices, const QrCall& call = {});
  static std::vector<QrResult> expect_orthonormalize(const std::vector<Matrix>& matrices,
                                                     const QrCall& call = {});
  static void expect_form_q(const std::vector<QrResult>& factors, const QrCall& call);
  /// `c` is for a product from the left, and its adjoint is taken for one from the right.
  static void expect_apply_q(const std::vector<QrResult>& factors, const Matrix& c, const QrCall& call = {});

  /// All four routines, with the thin Q and a few vectors in C.
  static void expect_all(const std::vector<Matrix>& matrices, const QrCall& call = {});

  static QrInputs inputs_of(const std::vector<QrResult>& factors);
};

}  // namespace orthobatch::testing
