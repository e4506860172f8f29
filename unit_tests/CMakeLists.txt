find_package(GTest 1.12 REQUIRED)

# What judges results: shared with the benchmarks and the demo.
add_library(orthobatch_reference STATIC support/contract.cpp support/families.cpp support/matrix.cpp
            support/qr_contract.cpp support/reduced_values.cpp)
target_include_directories(orthobatch_reference PUBLIC . ${PROJECT_SOURCE_DIR}/src)
orthobatch_warn(orthobatch_reference)
orthobatch_optimise(orthobatch_reference)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_compile_options(orthobatch_reference PRIVATE -O2 -fno-sanitize=all)  # It would take most of the tests' time.
endif()

add_executable(orthobatch_tests
  support/callers.cpp
  support/fixture.cpp
  support/main.cpp
  support/qr_fixture.cpp
  support/runner.cpp
  arguments/overlap_test.cpp
  backend/gemm_test.cpp
  bidiagonal/diagonals_test.cpp
  bidiagonal/svd_test.cpp
  householder/cluster_test.cpp
  householder/contract_test.cpp
  householder/failure_test.cpp
  householder/streamed_test.cpp
  interface/bidiagonal_test.cpp
  interface/labels_test.cpp
  interface/qr_test.cpp
  interface/solve_test.cpp
  interface/svd_test.cpp
  interface/workspace_test.cpp
  jacobi/blocked_test.cpp
  jacobi/contract_test.cpp
  jacobi/failure_test.cpp
  jacobi/ordering_test.cpp
  jacobi/reported_cases_test.cpp
  jacobi/tall_test.cpp
  plan/qr_schedule_test.cpp
  plan/svd_schedule_test.cpp
  reliability/property_test.cpp
  reliability/resources_test.cpp
  reliability/scale_test.cpp
  solve/bin_test.cpp
  solve/factor_test.cpp)
target_link_libraries(orthobatch_tests PRIVATE orthobatch orthobatch_reference GTest::gmock)
orthobatch_test_options(orthobatch_tests)
orthobatch_precompile(orthobatch_tests <gmock/gmock.h>)
if(TARGET Lapacke::lapacke)
  target_sources(orthobatch_tests PRIVATE bidiagonal/lapack_test.cpp householder/lapack_test.cpp jacobi/lapack_test.cpp
                 solve/least_squares_test.cpp)
  set_source_files_properties(solve/least_squares_test.cpp PROPERTIES
                              COMPILE_DEFINITIONS ORTHOBATCH_NIST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/solve/nist")
  target_link_libraries(orthobatch_tests PRIVATE Lapacke::lapacke)
endif()

# These files hold kernels. They stay out of the groups, and get every check of the sanitizers.
function(add_test_instances pattern)
  foreach(scalar IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${pattern}_${scalar}" name)
    configure_file(support/${pattern}_instance.cpp.in ${name}.cpp @ONLY)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    target_sources(orthobatch_tests PRIVATE ${file})
    set_property(SOURCE ${file} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
    if(ORTHOBATCH_SANITIZED)
      set_property(SOURCE ${file} PROPERTY COMPILE_OPTIONS -fsanitize=undefined --param=asan-stack=1)
    endif()
  endforeach()
endfunction()
add_test_instances(caller ${ORTHOBATCH_SCALAR_TYPES})

# A GPU build runs the real thing, and its compiler would refuse the emulated team's host functions.
option(ORTHOBATCH_EMULATED_LANES "Test the GPU kernels on emulated lanes, in a CPU build" ON)
set(ORTHOBATCH_EMULATED_TYPES "${ORTHOBATCH_SCALAR_TYPES}" CACHE STRING "The scalar types whose kernels are emulated")
if(ORTHOBATCH_QUICK_BUILD AND ORTHOBATCH_EMULATED_TYPES STREQUAL ORTHOBATCH_SCALAR_TYPES)
  set(ORTHOBATCH_EMULATED_TYPES double Kokkos::complex<double>)  # The `sanitize` preset has float.
endif()
if(ORTHOBATCH_EMULATED_LANES AND NOT ORTHOBATCH_GPU)
  find_package(Boost CONFIG REQUIRED COMPONENTS context)
  target_link_libraries(orthobatch_tests PRIVATE Boost::context)
  list(JOIN ORTHOBATCH_EMULATED_TYPES , types)
  target_compile_definitions(orthobatch_tests PRIVATE ORTHOBATCH_EMULATED_LANES "ORTHOBATCH_EMULATED_TYPES=${types}")
  target_sources(orthobatch_tests PRIVATE support/emulated_team.cpp)
  add_test_instances(emulated ${ORTHOBATCH_EMULATED_TYPES})
endif()

set(taken Svd/* Large/* Qr/* Graph.*)
foreach(scalar Float Double ComplexFloat ComplexDouble)
  add_test(NAME svd_${scalar} COMMAND orthobatch_tests --gtest_brief=1 --gtest_filter=Svd/*_${scalar})
  add_test(NAME large_${scalar} COMMAND orthobatch_tests --gtest_brief=1 --gtest_filter=Large/*_${scalar})
  add_test(NAME qr_${scalar} COMMAND orthobatch_tests --gtest_brief=1 --gtest_filter=Qr/*_${scalar})
  add_test(NAME each_${scalar} COMMAND orthobatch_tests --gtest_brief=1 --gtest_filter=Each/*_${scalar})
  list(APPEND taken Each/*_${scalar})
endforeach()
list(JOIN taken : taken)
add_test(NAME interface COMMAND orthobatch_tests --gtest_brief=1 --gtest_filter=-${taken})
if("CUDA" IN_LIST Kokkos_DEVICES)
  add_test(NAME graph COMMAND orthobatch_tests --gtest_filter=Graph.*)
endif()

set(number 0)
foreach(sentence "A must be a View of rank 3" "A must hold float" "S must hold the real type"
                 "A and tau must hold the same scalar type" "need IEEE arithmetic")
  math(EXPR number "${number} + 1")
  add_library(misuse_${number} OBJECT EXCLUDE_FROM_ALL interface/misuse.cpp)
  target_link_libraries(misuse_${number} PRIVATE orthobatch)
  target_compile_definitions(misuse_${number} PRIVATE MISUSE=${number})
  set_target_properties(misuse_${number} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME misuse_${number} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target misuse_${number})
  set_tests_properties(misuse_${number} PROPERTIES PASS_REGULAR_EXPRESSION "${sentence}"
                       FAIL_REGULAR_EXPRESSION "error: .*error: " RESOURCE_LOCK build_tree)
endforeach()
target_compile_options(misuse_5 PRIVATE -ffast-math)
add_library(misuse_0 OBJECT EXCLUDE_FROM_ALL interface/misuse.cpp)  # What the linter sees.
target_link_libraries(misuse_0 PRIVATE orthobatch)

add_subdirectory(c)
add_subdirectory(docs)
if(ORTHOBATCH_HAS_MPI)
  add_subdirectory(distributed)
endif()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)
add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME package
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/package ${CMAKE_CURRENT_BINARY_DIR}/package
                 --build-generator ${CMAKE_GENERATOR}
                 --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                                 "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}"
                 --test-command consumer)
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(package PROPERTIES FIXTURES_REQUIRED installed)
add_library(cut_scalar OBJECT EXCLUDE_FROM_ALL package/cut_scalar.c package/cut_scalar.cpp)  # What the linter sees.
target_link_libraries(cut_scalar PRIVATE orthobatch)
