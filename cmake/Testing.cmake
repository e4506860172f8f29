# What the tests, the benchmarks and the examples share.
enable_language(C)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)

include(CheckLanguage)
if(NOT CMAKE_Fortran_COMPILER)
  unset(CMAKE_Fortran_COMPILER CACHE)  # One may have been installed since the last look.
endif()
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()

string(REGEX MATCH "-fsanitize=address,undefined" ORTHOBATCH_SANITIZED "${CMAKE_CXX_FLAGS}")

# Lets Open MPI 4 and 5 start in a container and on few cores. MPI's own leaks would fail a sanitized run.
set(ORTHOBATCH_MPI_TEST_ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1
    OPENBLAS_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0)

# The time limit turns a deadlock into a failure.
function(orthobatch_mark_mpi_test name ranks)
  set_tests_properties(${name} PROPERTIES LABELS mpi PROCESSORS ${ranks} TIMEOUT 600
                                          ENVIRONMENT "${ORTHOBATCH_MPI_TEST_ENVIRONMENT}")
endfunction()

function(orthobatch_add_mpi_test name ranks target)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                                $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${ARGN})
  orthobatch_mark_mpi_test(${name} ${ranks})
endfunction()

# Files that are compiled together share their templates. One with definitions of its own stays apart.
function(orthobatch_group_files target)
  if(NOT ORTHOBATCH_GPU AND NOT CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  endif()
endfunction()

# For targets of test code, whose compile time matters more than its run time.
function(orthobatch_test_options target)
  orthobatch_warn(${target})
  orthobatch_group_files(${target})
  if(NOT ORTHOBATCH_GPU)
    target_compile_definitions(${target} PRIVATE ORTHOBATCH_NO_UNROLL)
  endif()
  if(ORTHOBATCH_SANITIZED)
    # The tests' own code keeps the checks of the heap. The others would more than double its compile time.
    target_compile_options(${target} PRIVATE -fno-sanitize=undefined --param=asan-stack=0)
  endif()
  if(CMAKE_BUILD_TYPE STREQUAL Release)
    target_compile_options(${target} PRIVATE -O1)
  endif()
endfunction()
