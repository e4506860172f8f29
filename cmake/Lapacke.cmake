# Defines Lapacke::lapacke where LAPACK and its C interface are found. The tests, the benchmark and the demo
# compare with it; the library doesn't use it.
find_package(LAPACK QUIET)
find_library(LAPACKE_LIBRARY lapacke)
find_path(LAPACKE_INCLUDE_DIR lapacke.h)
if(LAPACK_FOUND AND LAPACKE_LIBRARY AND LAPACKE_INCLUDE_DIR)
  add_library(Lapacke::lapacke INTERFACE IMPORTED)
  target_link_libraries(Lapacke::lapacke INTERFACE ${LAPACKE_LIBRARY} LAPACK::LAPACK)
  target_include_directories(Lapacke::lapacke INTERFACE ${LAPACKE_INCLUDE_DIR})
endif()
