# Finds Kokkos, and refuses one that the library can't use. Sets ORTHOBATCH_GPU.
if(TARGET Kokkos::kokkos)
  get_target_property(kokkos_is_installed Kokkos::kokkos IMPORTED)
  if(NOT kokkos_is_installed)
    message(FATAL_ERROR "Orthobatch needs an installed Kokkos, but this project builds its own. "
                        "Install that one, and have both use it through find_package.")
  endif()
endif()
find_package(Kokkos REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/MendKokkos.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/DescribeKokkos.cmake)
orthobatch_describe_kokkos(ORTHOBATCH_KOKKOS)
message(STATUS "Orthobatch: ${ORTHOBATCH_KOKKOS} from ${Kokkos_DIR}")

function(orthobatch_refuse_kokkos needed)
  message(FATAL_ERROR "Orthobatch needs ${needed}, but found ${ORTHOBATCH_KOKKOS} in ${Kokkos_DIR}. "
                      "Point Kokkos_ROOT at another, in a new build folder.")
endfunction()

set(ORTHOBATCH_GPU OFF)
if("CUDA" IN_LIST Kokkos_DEVICES OR "HIP" IN_LIST Kokkos_DEVICES)
  set(ORTHOBATCH_GPU ON)
endif()

if(ORTHOBATCH_REQUIRED_DEVICE AND NOT ORTHOBATCH_REQUIRED_DEVICE IN_LIST Kokkos_DEVICES)
  orthobatch_refuse_kokkos("a Kokkos with ${ORTHOBATCH_REQUIRED_DEVICE} for this preset")
elseif(Kokkos_DEVICES MATCHES "SYCL|OPENMPTARGET|OPENACC")
  orthobatch_refuse_kokkos("a Kokkos whose GPU back end is CUDA or HIP")
elseif(ORTHOBATCH_GPU AND Kokkos_VERSION VERSION_LESS 4.5)
  orthobatch_refuse_kokkos("Kokkos 4.5 or later on a GPU")
elseif(Kokkos_VERSION VERSION_LESS 3.4)
  orthobatch_refuse_kokkos("Kokkos 3.4 or later")
endif()
