add_library(orthobatch
  orthobatch/arguments/bidiagonal_checks.cpp
  orthobatch/arguments/checks.cpp
  orthobatch/arguments/cluster_checks.cpp
  orthobatch/arguments/overlap.cpp
  orthobatch/arguments/qr_checks.cpp
  orthobatch/arguments/solve_checks.cpp
  orthobatch/arguments/svd_checks.cpp
  orthobatch/plan/bidiagonal_schedule.cpp
  orthobatch/plan/bin_schedule.cpp
  orthobatch/plan/each_schedule.cpp
  orthobatch/plan/pass_planner.cpp
  orthobatch/plan/qr_schedule.cpp
  orthobatch/plan/svd_schedule.cpp)
add_library(Orthobatch::orthobatch ALIAS orthobatch)

function(add_instance pattern name)
  string(MAKE_C_IDENTIFIER ${name} name)
  configure_file(orthobatch/${pattern}_instance.cpp.in instances/${name}.cpp @ONLY)
  target_sources(orthobatch PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/instances/${name}.cpp)
endfunction()

# One small file for each scalar and execution space, so that they compile in parallel.
set(spaces DefaultExecutionSpace)
if(ORTHOBATCH_GPU)
  list(APPEND spaces DefaultHostExecutionSpace)
endif()
foreach(space IN LISTS spaces)
  set(provider ${ORTHOBATCH_GEMM_${space}})
  add_instance(backend/gemm gemm_${space})
  add_instance(batched/limits limits_${space})
  foreach(scalar IN LISTS ORTHOBATCH_SCALARS)
    foreach(family svd qr bidiagonal each)
      add_instance(batched/${family} ${family}_${space}_${scalar})
    endforeach()
  endforeach()
endforeach()

target_include_directories(orthobatch PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(orthobatch PUBLIC cxx_std_20)
target_link_libraries(orthobatch PUBLIC Kokkos::kokkos PRIVATE ${ORTHOBATCH_GEMM_TARGETS})
set_target_properties(orthobatch PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
orthobatch_warn(orthobatch)
orthobatch_optimise(orthobatch)
