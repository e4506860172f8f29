#include "support/fixture.hpp"

#include <algorithm>

namespace orthobatch::testing {
namespace {

std::vector<Wide> all_parts(const Factors& factors) {
  std::vector<Wide> parts = factors.s;
  for (const auto& factor : {factors.u, factors.vh}) {
    if (!factor) continue;
    for (const Entry& entry : factor->entries()) parts.insert(parts.end(), {entry.real(), entry.imag()});
  }
  return parts;
}

}  // namespace

::testing::AssertionResult meets_contract(const Reference& reference, const Factors& factors) {
  if (factors.status != Status::Ok)
    return ::testing::AssertionFailure() << "status " << static_cast<int>(factors.status);
  return within_contract(measure(reference, factors), reference.matrix.rows(), reference.matrix.columns());
}

::testing::AssertionResult within_contract(const Errors& errors, int rows, int columns) {
  const Wide bound = contract_bound(rows, columns);
  if (errors.worst() <= bound) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << errors.text() << "; t is " << static_cast<double>(bound);
}

::testing::AssertionResult same_bits(const Factors& first, const Factors& second) {
  const auto same = [](Wide a, Wide b) { return a == b && std::signbit(a) == std::signbit(b); };
  if (first.status == second.status && std::ranges::equal(all_parts(first), all_parts(second), same)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "the factors differ";
}

bool is_all_nan(const Matrix& matrix) {
  return std::ranges::all_of(matrix.entries(), [](const Entry& entry) { return std::isnan(entry.real()); });
}

::testing::AssertionResult is_all_nan(const Factors& factors) {
  bool all = std::ranges::all_of(factors.s, [](Wide value) { return std::isnan(value); });
  for (const auto& factor : {factors.u, factors.vh}) all &= !factor || is_all_nan(*factor);
  return all ? ::testing::AssertionSuccess() : ::testing::AssertionFailure() << "some result is a number";
}

std::string suffix_of(Precision precision) {
  const Format& format = format_of(precision);
  return std::string(format.is_complex ? "_Complex" : "_") + (format.is_single ? "Float" : "Double");
}

std::string RunnerTest::name(const ::testing::TestParamInfo<ParamType>& info) {
  return runners()[std::get<0>(info.param)].name + suffix_of(std::get<1>(info.param));
}

bool RunnerTest::is_slow(Shape shape) {
  return runner().emulated && std::min(shape.rows, shape.columns) > (runner().large_routes ? 9 : 33);
}

std::vector<Matrix> RunnerTest::random_batch(Shape shape, int count) {
  std::vector<Matrix> matrices;
  matrices.reserve(count);
  for (int seed = 0; seed < count; ++seed)
    matrices.push_back(draw("random", precision(), shape.rows, shape.columns, seed));
  return matrices;
}

std::vector<Reference> SvdTest::references_of(const std::vector<Matrix>& matrices, Accuracy accuracy) {
  std::vector<Reference> references;
  references.reserve(matrices.size());
  for (const Matrix& matrix : matrices) references.emplace_back(matrix, precision(), accuracy);
  return references;
}

void SvdTest::expect_contract(const std::vector<Reference>& references, const Call& call) {
  std::vector<Matrix> matrices;
  matrices.reserve(references.size());
  for (const Reference& reference : references) matrices.push_back(reference.matrix);
  const std::vector<Factors> results = runner()(call, matrices);
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_TRUE(meets_contract(references[i], results[i]))
        << "matrix " << i << " of " << matrices[i].rows() << " x " << matrices[i].columns() << ", jobs "
        << static_cast<int>(call.jobs.left) << " and " << static_cast<int>(call.jobs.right);
  }
}

}  // namespace orthobatch::testing
