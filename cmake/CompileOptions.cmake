include(CheckCXXCompilerFlag)

# A quick build is for tests alone. It isn't cached, so that a later benchmark in its folder gets tuned code.
set(ORTHOBATCH_QUICK_BUILD OFF)
if("$ENV{ORTHOBATCH_QUICK_BUILD}" AND NOT ORTHOBATCH_GPU)
  set(ORTHOBATCH_QUICK_BUILD ON)
endif()
set(ORTHOBATCH_UNTUNED_OPTIONS -O1 -DORTHOBATCH_NO_UNROLL)

# Warnings for the project's own targets. They never reach users' code.
function(orthobatch_warn target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<COMPILE_LANGUAGE:C>:-Wpedantic>)
  if(ORTHOBATCH_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Flags for the kernels. None of them changes IEEE arithmetic, beyond fusing multiply-adds.
function(orthobatch_optimise target)
  # A parent project's -ffast-math would break the scaling and the detection of NaN.
  set(candidates -fno-fast-math -fno-math-errno -ffp-contract=fast)
  if(ORTHOBATCH_NATIVE AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND candidates -march=native -mprefer-vector-width=512)
  endif()
  foreach(flag IN LISTS candidates)
    string(MAKE_C_IDENTIFIER "ORTHOBATCH_HAS${flag}" supported)
    check_cxx_compiler_flag(${flag} ${supported})
    if(${supported})
      target_compile_options(${target} PRIVATE ${flag})
    endif()
  endforeach()
endfunction()

# For targets of many files. clang-tidy can't read GCC's precompiled headers, so a build for it has none.
function(orthobatch_precompile target)
  if(ORTHOBATCH_PRECOMPILE_HEADERS AND NOT ORTHOBATCH_GPU)
    target_precompile_headers(${target} PRIVATE <Kokkos_Core.hpp> ${ARGN})
  endif()
endfunction()
