#include "support/callers.hpp"

namespace orthobatch::testing {

const std::vector<Caller>& callers() {
  using enum Caller::Kind;
  static const std::vector<Caller> all = [] {
    std::vector<Caller> list{{"Host", Host}, {"Varying", Varying}, {"Serial", Serial}};
    if (detail::is_gpu<Kokkos::DefaultExecutionSpace>) {
      for (const auto [size, length] : {Shape{1, 1}, {3, 1}, {32, 1}, {5, 4}, {33, 2}, {4, 32}})
        list.push_back({"Team" + std::to_string(size) + "x" + std::to_string(length), Team, size, length});
    } else {
      list.push_back({"Team", Team, 2, 1});
    }
#ifdef ORTHOBATCH_EMULATED_LANES
    list.push_back({"Emulated3x4", Emulated, 3, 4});
    list.push_back({"Emulated2x1", Emulated, 2, 1});
#endif
    return list;
  }();
  return all;
}

std::vector<EachResult> run_each(const Caller& caller, const EachCall& call,
                                 const std::vector<EachInput>& inputs) {
  return with_scalar(call.precision,
                     [&](auto scalar) { return run_each_as<decltype(scalar)>(caller, call, inputs); });
}

std::vector<CallerTest::ParamType> CallerTest::everywhere() {
  std::vector<ParamType> all;
  for (int index = 0; index < std::ssize(callers()); ++index) {
    for (const Precision precision : all_precisions) {
      const bool in_kernels = precision == Precision::Float || precision == Precision::ComplexDouble;
      if (in_kernels || callers()[index].kind <= Caller::Kind::Varying) all.emplace_back(index, precision);
    }
  }
  return all;
}

std::string CallerTest::name(const ::testing::TestParamInfo<ParamType>& info) {
  return callers()[std::get<0>(info.param)].name + suffix_of(std::get<1>(info.param));
}

std::vector<EachResult> CallerTest::run(EachRoutine routine, const std::vector<EachInput>& inputs,
                                        const detail::EachOptions& options) {
  const auto layout = static_cast<Layout>((inputs[0].a.rows() + inputs[0].a.columns() / 2) % 4);
  std::vector<EachResult> results = run_each(caller(), {precision(), routine, options, layout}, inputs);
  for (const EachResult& result : results) EXPECT_TRUE(result.padding_is_right);
  return results;
}

std::vector<EachInput> CallerTest::families(Shape shape) {
  std::vector<EachInput> inputs;
  for (const std::string_view family : family_names())
    inputs.push_back({draw(family, precision(), shape.rows, shape.columns, 1)});
  return inputs;
}

}  // namespace orthobatch::testing
