// Every rank runs every test. A test must not leave early on one rank, as the others would wait for it.
#include <gtest/gtest.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(argc, argv);
  const int code = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return code;
}
