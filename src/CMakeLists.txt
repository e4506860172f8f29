add_library(orthobatch
  orthobatch/arguments/checks.cpp
  orthobatch/arguments/cluster_checks.cpp
  orthobatch/arguments/overlap.cpp
  orthobatch/arguments/qr_checks.cpp
  orthobatch/arguments/svd_checks.cpp
  orthobatch/plan/pass_planner.cpp
  orthobatch/plan/qr_schedule.cpp
  orthobatch/plan/svd_schedule.cpp)
add_library(Orthobatch::orthobatch ALIAS orthobatch)

# One small file for each scalar and execution space, so that they compile in parallel.
set(spaces DefaultExecutionSpace)
if(ORTHOBATCH_GPU)
  list(APPEND spaces DefaultHostExecutionSpace)
endif()
foreach(space IN LISTS spaces)
  configure_file(orthobatch/batched/limits_instance.cpp.in instances/limits_${space}.cpp @ONLY)
  target_sources(orthobatch PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/instances/limits_${space}.cpp)
  foreach(scalar IN LISTS ORTHOBATCH_SCALARS)
    foreach(family svd qr)
      string(MAKE_C_IDENTIFIER "${family}_${space}_${scalar}" name)
      configure_file(orthobatch/batched/${family}_instance.cpp.in instances/${name}.cpp @ONLY)
      target_sources(orthobatch PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/instances/${name}.cpp)
    endforeach()
  endforeach()
endforeach()

target_include_directories(orthobatch PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(orthobatch PUBLIC cxx_std_20)
target_link_libraries(orthobatch PUBLIC Kokkos::kokkos)
set_target_properties(orthobatch PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
orthobatch_warn(orthobatch)
orthobatch_optimise(orthobatch)
