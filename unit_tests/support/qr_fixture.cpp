#include "support/qr_fixture.hpp"

namespace orthobatch::testing {
namespace {

std::string where(const char* routine, std::size_t index, const Matrix& matrix) {
  return std::string(routine) + " of matrix " + std::to_string(index) + ", " + std::to_string(matrix.rows()) +
         " x " + std::to_string(matrix.columns());
}

}  // namespace

QrCall QrTest::call_of(QrRoutine routine, QrCall call) {
  call.precision = precision();
  call.routine = routine;
  if (routine != QrRoutine::Apply) call.side = Side::Left;
  return call;
}

QrInputs QrTest::inputs_of(const std::vector<QrResult>& factors) {
  QrInputs inputs;
  for (const QrResult& result : factors) {
    inputs.matrices.push_back(result.output);
    inputs.taus.push_back(result.tau);
  }
  return inputs;
}

std::vector<QrResult> QrTest::expect_qr(const std::vector<Matrix>& matrices, const QrCall& call) {
  std::vector<QrResult> results = runner()(call_of(QrRoutine::Factor, call), {matrices});
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Matrix& matrix = matrices[i];
    EXPECT_EQ(results[i].status, Status::Ok) << where("qr", i, matrix);
    EXPECT_TRUE(
        within_contract(measure_packed(matrix, precision(), results[i]), matrix.rows(), matrix.columns()))
        << where("qr", i, matrix);
  }
  return results;
}

std::vector<QrResult> QrTest::expect_orthonormalize(const std::vector<Matrix>& matrices, const QrCall& call) {
  std::vector<QrResult> results = runner()(call_of(QrRoutine::Orthonormalize, call), {matrices});
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Matrix& matrix = matrices[i];
    EXPECT_EQ(results[i].status, Status::Ok) << where("orthonormalize", i, matrix);
    EXPECT_TRUE(
        within_contract(measure_explicit(matrix, precision(), results[i]), matrix.rows(), matrix.columns()))
        << where("orthonormalize", i, matrix);
  }
  return results;
}

void QrTest::expect_form_q(const std::vector<QrResult>& factors, const QrCall& call) {
  const std::vector<QrResult> results = runner()(call_of(QrRoutine::Form, call), inputs_of(factors));
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Matrix& packed = factors[i].output;
    const Matrix expected =
        multiply_by_q(Side::Left, Op::None, factors[i], identity(packed.rows(), call.count));
    Errors errors = measure_difference(expected, precision(), results[i].output);
    errors.orthogonality = orthogonality_loss(results[i].output) / format().epsilon;
    EXPECT_TRUE(within_contract(errors, packed.rows(), packed.columns()))
        << where("form_q", i, packed) << ", " << call.count << " columns";
  }
}

void QrTest::expect_apply_q(const std::vector<QrResult>& factors, const Matrix& c, const QrCall& call) {
  const auto sided = [&](const Matrix& matrix) { return call.side == Side::Left ? matrix : adjoint(matrix); };
  QrCall apply = call_of(QrRoutine::Apply, call);
  apply.count = c.columns();
  apply.in_place = false;
  QrInputs inputs = inputs_of(factors);
  inputs.c = {sided(c)};
  const std::vector<QrResult> results = runner()(apply, inputs);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Matrix& packed = factors[i].output;
    const Matrix expected = multiply_by_q(call.side, call.op, factors[i], sided(c));
    EXPECT_TRUE(within_contract(measure_difference(sided(expected), precision(), sided(results[i].output)),
                                packed.rows(), packed.columns()))
        << where("apply_q", i, packed) << ", side " << static_cast<int>(call.side) << ", op "
        << static_cast<int>(call.op);
  }
}

void QrTest::expect_all(const std::vector<Matrix>& matrices, const QrCall& call) {
  const int rows = matrices[0].rows();
  QrCall thin = call;
  thin.count = std::min(rows, matrices[0].columns());
  thin.in_place = call.in_place && thin.count == matrices[0].columns();
  const std::vector<QrResult> factors = expect_qr(matrices, call);
  expect_form_q(factors, thin);
  expect_apply_q(factors, draw("random", precision(), rows, 5, 7), call);
  expect_orthonormalize(matrices, thin);
}

}  // namespace orthobatch::testing
