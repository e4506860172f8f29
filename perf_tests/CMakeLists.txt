find_package(benchmark 1.7 REQUIRED)
if(ORTHOBATCH_QUICK_BUILD)
  add_compile_options(${ORTHOBATCH_UNTUNED_OPTIONS})
endif()

add_library(orthobatch_solvers STATIC cases.cpp cluster.cpp drawn_cases.cpp ours.cpp program.cpp ranks.cpp report.cpp
            solver.cpp)
target_include_directories(orthobatch_solvers PUBLIC .)
target_link_libraries(orthobatch_solvers PUBLIC orthobatch orthobatch_reference)
orthobatch_warn(orthobatch_solvers)
orthobatch_group_files(orthobatch_solvers)
if(ORTHOBATCH_HAS_MPI)
  target_sources(orthobatch_solvers PRIVATE distributed.cpp)
  target_compile_definitions(orthobatch_solvers PRIVATE ORTHOBATCH_WITH_MPI)
  target_link_libraries(orthobatch_solvers PRIVATE Orthobatch::mpi)
endif()

function(add_peer name)
  string(TOUPPER ${name} macro)
  message(STATUS "Orthobatch: peer ${name}")
  target_sources(orthobatch_solvers PRIVATE peers/${name}.cpp)
  target_compile_definitions(orthobatch_solvers PRIVATE ORTHOBATCH_WITH_${macro})
  target_link_libraries(orthobatch_solvers PRIVATE ${ARGN})
endfunction()

if(TARGET Lapacke::lapacke)
  add_peer(lapack Lapacke::lapacke)
endif()

# Its batched SVD is newer than the Kokkos Kernels that go with Kokkos 3.4.
if(TARGET Kokkos::kokkoskernels)
  add_peer(kokkos_kernels Kokkos::kokkoskernels)
  # Built on request, as it also needs Kokkos Kernels' BLAS component.
  add_executable(orthobatch_in_kernel EXCLUDE_FROM_ALL in_kernel.cpp)
  target_link_libraries(orthobatch_in_kernel PRIVATE orthobatch_solvers Kokkos::kokkoskernels)
  orthobatch_warn(orthobatch_in_kernel)
  orthobatch_optimise(orthobatch_in_kernel)
endif()

if("CUDA" IN_LIST Kokkos_DEVICES)
  find_package(CUDAToolkit QUIET)
  if(TARGET CUDA::cusolver)
    add_peer(cusolver CUDA::cusolver CUDA::cublas)
  endif()
  find_library(MAGMA_LIBRARY magma HINTS ${MAGMA_ROOT} ENV MAGMA_ROOT PATH_SUFFIXES lib)
  find_path(MAGMA_INCLUDE_DIR magma_v2.h HINTS ${MAGMA_ROOT} ENV MAGMA_ROOT PATH_SUFFIXES include)
  if(MAGMA_LIBRARY AND MAGMA_INCLUDE_DIR AND LAPACK_FOUND)
    file(STRINGS ${MAGMA_INCLUDE_DIR}/magma_dbatched.h has_batched_svd REGEX "gesvj_expert_batched")
    if(has_batched_svd)
      add_peer(magma ${MAGMA_LIBRARY} CUDA::cublas CUDA::cusparse LAPACK::LAPACK)
      target_include_directories(orthobatch_solvers SYSTEM PRIVATE ${MAGMA_INCLUDE_DIR})
    endif()
  endif()
elseif("HIP" IN_LIST Kokkos_DEVICES)
  find_package(rocsolver QUIET)
  if(TARGET roc::rocsolver)
    add_peer(rocsolver roc::rocsolver)
  endif()
endif()

add_executable(orthobatch_benchmark benchmark.cpp limit.cpp)
target_link_libraries(orthobatch_benchmark PRIVATE orthobatch_solvers benchmark::benchmark)
orthobatch_warn(orthobatch_benchmark)
orthobatch_optimise(orthobatch_benchmark)

foreach(program solve sweep tune)
  add_executable(orthobatch_${program} ${program}.cpp)
  target_link_libraries(orthobatch_${program} PRIVATE orthobatch_solvers)
  orthobatch_warn(orthobatch_${program})
endforeach()
find_package(Threads REQUIRED)
target_link_libraries(orthobatch_sweep PRIVATE Threads::Threads)

add_test(NAME benchmark_checks_its_results
         COMMAND orthobatch_benchmark --shape=3,5x9,70x8 --batch=40 --scalar=all --job=all --method=all
                 --samples=1)
add_test(NAME sweep_checks_every_interface
         COMMAND orthobatch_sweep --shape=9x5 --batch=7 --job=all --interface=all --input=half_rank --samples=1)
add_test(NAME sweep_draws_cases COMMAND orthobatch_sweep --draws=3 --samples=1)

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(ORTHOBATCH_HAS_MPI AND Python3_FOUND)
  add_test(NAME benchmark_reports_on_all_ranks
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/report_test.py $<TARGET_FILE:orthobatch_benchmark>
                   ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS})
  orthobatch_mark_mpi_test(benchmark_reports_on_all_ranks 2)
endif()
