find_package(GTest 1.12 REQUIRED)

# What judges results: shared with the benchmarks and the demo.
add_library(orthobatch_reference STATIC support/contract.cpp support/families.cpp support/matrix.cpp)
target_include_directories(orthobatch_reference PUBLIC . ${PROJECT_SOURCE_DIR}/src)
orthobatch_warn(orthobatch_reference)
check_cxx_compiler_flag(-fcx-limited-range ORTHOBATCH_HAS_LIMITED_RANGE)
if(ORTHOBATCH_HAS_LIMITED_RANGE)
  target_compile_options(orthobatch_reference PRIVATE -fcx-limited-range)  # Extended precision has range to spare.
endif()

add_executable(orthobatch_tests
  support/fixture.cpp
  support/main.cpp
  support/runner.cpp
  jacobi/contract_test.cpp
  jacobi/failure_test.cpp
  jacobi/reported_cases_test.cpp)
target_link_libraries(orthobatch_tests PRIVATE orthobatch orthobatch_reference GTest::gtest)
orthobatch_warn(orthobatch_tests)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  target_compile_options(orthobatch_tests PRIVATE -O1)  # Compile time matters more here than run time.
endif()

# A GPU build runs the real thing, and its compiler would refuse the emulated team's host functions.
if(NOT ORTHOBATCH_GPU)
  find_package(Boost CONFIG REQUIRED COMPONENTS context)
  target_link_libraries(orthobatch_tests PRIVATE Boost::context)
  target_compile_definitions(orthobatch_tests PRIVATE ORTHOBATCH_EMULATED_LANES)
  target_sources(orthobatch_tests PRIVATE support/emulated_team.cpp)
  foreach(scalar IN LISTS ORTHOBATCH_SCALARS)
    string(MAKE_C_IDENTIFIER "emulated_${scalar}" name)
    configure_file(support/emulated_instance.cpp.in ${name}.cpp @ONLY)
    target_sources(orthobatch_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp PROPERTIES COMPILE_DEFINITIONS ORTHOBATCH_NO_UNROLL)
  endforeach()
endif()

foreach(scalar Float Double ComplexFloat ComplexDouble)
  add_test(NAME svd_${scalar} COMMAND orthobatch_tests --gtest_brief=1 --gtest_filter=Svd/*_${scalar})
endforeach()
add_test(NAME interface COMMAND orthobatch_tests --gtest_brief=1 --gtest_filter=-Svd/*)
