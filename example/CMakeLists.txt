set(names first_svd first_qr cluster_qr aggregate_basis low_rank_blocks moving_least_squares particle_polar)
if(ORTHOBATCH_KOKKOS_KERNELS)
  list(APPEND names with_kokkos_kernels)
endif()
foreach(name IN LISTS names)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE orthobatch)
  orthobatch_warn(${name})
  add_test(NAME example_${name} COMMAND ${name})
endforeach()
if(ORTHOBATCH_KOKKOS_KERNELS)
  target_link_libraries(with_kokkos_kernels PRIVATE ${ORTHOBATCH_KOKKOS_KERNELS})
endif()
set_tests_properties(example_cluster_qr PROPERTIES SKIP_RETURN_CODE 77)

find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
if(NOT STB_INCLUDE_DIR OR NOT TARGET Lapacke::lapacke)
  message(STATUS "Orthobatch: the demo is left out, as it needs stb and LAPACKE")
  return()
endif()

# Apart from Kokkos, so that a GPU compiler never sees stb.
add_library(demo_picture STATIC demo/picture.cpp)
target_include_directories(demo_picture SYSTEM PRIVATE ${STB_INCLUDE_DIR})
orthobatch_warn(demo_picture)

add_executable(orthobatch_demo demo/main.cpp)
target_link_libraries(orthobatch_demo PRIVATE orthobatch demo_picture Lapacke::lapacke)
orthobatch_warn(orthobatch_demo)

add_test(NAME demo COMMAND orthobatch_demo ${CMAKE_CURRENT_SOURCE_DIR}/demo/astronaut.jpg pictures)
add_test(NAME demo_names_an_unreadable_file COMMAND orthobatch_demo ${CMAKE_CURRENT_LIST_FILE} pictures)
set_tests_properties(demo_names_an_unreadable_file PROPERTIES
                     PASS_REGULAR_EXPRESSION "cannot read the image '.*CMakeLists.txt'")
