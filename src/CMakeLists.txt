add_library(orthobatch
  orthobatch/arguments/bidiagonal_checks.cpp
  orthobatch/arguments/checks.cpp
  orthobatch/arguments/cluster_checks.cpp
  orthobatch/arguments/overlap.cpp
  orthobatch/arguments/qr_checks.cpp
  orthobatch/arguments/solve_checks.cpp
  orthobatch/arguments/svd_checks.cpp
  orthobatch/c/errors.cpp
  orthobatch/c/handles.cpp
  orthobatch/c/routines.cpp
  orthobatch/plan/bidiagonal_schedule.cpp
  orthobatch/plan/bin_schedule.cpp
  orthobatch/plan/each_schedule.cpp
  orthobatch/plan/pass_planner.cpp
  orthobatch/plan/qr_schedule.cpp
  orthobatch/plan/svd_schedule.cpp)
add_library(Orthobatch::orthobatch ALIAS orthobatch)

# The factorisations in float and in complex double. The examples have tuned solvers of their own.
set(tuned_in_a_quick_build "^(svd|qr|bidiagonal)_.*(Space_float|complex_double_)$")

function(add_instance target pattern name)
  string(MAKE_C_IDENTIFIER ${name} name)
  configure_file(orthobatch/${pattern}_instance.cpp.in instances/${name}.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/instances/${name}.cpp)
  if(ORTHOBATCH_QUICK_BUILD AND NOT name MATCHES "${tuned_in_a_quick_build}")
    set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/instances/${name}.cpp PROPERTIES
                                COMPILE_OPTIONS "${ORTHOBATCH_UNTUNED_OPTIONS}")
  endif()
endfunction()

function(set_library_options target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  # Shared libraries find each other wherever the installation moves, and their dependencies where they were.
  if(NOT DEFINED CMAKE_INSTALL_RPATH)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>"
                                               INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
  orthobatch_warn(${target})
  # These overrule a parent project's --use_fast_math.
  if("CUDA" IN_LIST Kokkos_DEVICES AND Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
    target_compile_options(${target} PRIVATE --ftz=false --prec-div=true --prec-sqrt=true)
  endif()
  orthobatch_optimise(${target})
endfunction()

# One small file for each scalar and execution space, so that they compile in parallel.
set(spaces DefaultExecutionSpace)
if(ORTHOBATCH_GPU)
  list(APPEND spaces DefaultHostExecutionSpace)
endif()
foreach(space IN LISTS spaces)
  set(provider ${ORTHOBATCH_GEMM_${space}})
  add_instance(orthobatch backend/gemm gemm_${space})
  add_instance(orthobatch batched/limits limits_${space})
  foreach(scalar IN LISTS ORTHOBATCH_SCALAR_TYPES)
    foreach(family svd qr bidiagonal each)
      add_instance(orthobatch batched/${family} ${family}_${space}_${scalar})
    endforeach()
  endforeach()
endforeach()

target_include_directories(orthobatch PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_definitions(orthobatch PUBLIC ${ORTHOBATCH_SCALAR_MACROS})
target_compile_features(orthobatch PUBLIC cxx_std_20)
target_link_libraries(orthobatch PUBLIC Kokkos::kokkos PRIVATE ${ORTHOBATCH_GEMM_TARGETS})
set_library_options(orthobatch)
orthobatch_precompile(orthobatch)

if(ORTHOBATCH_HAS_MPI)
  add_library(orthobatch_mpi
    orthobatch/distributed/communicator.cpp
    orthobatch/distributed/rank_tree.cpp
    orthobatch/distributed/request.cpp)
  add_library(Orthobatch::mpi ALIAS orthobatch_mpi)
  foreach(space IN LISTS spaces)
    add_instance(orthobatch_mpi distributed/factorisation distributed_${space})
  endforeach()
  target_link_libraries(orthobatch_mpi PUBLIC orthobatch MPI::MPI_CXX)
  set_target_properties(orthobatch_mpi PROPERTIES EXPORT_NAME mpi)
  set_library_options(orthobatch_mpi)
endif()
