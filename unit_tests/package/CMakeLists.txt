# An outside project, built by the test `package` against an installed copy.
cmake_minimum_required(VERSION 3.22)
project(OrthobatchConsumer LANGUAGES CXX)
find_package(Orthobatch 0.1 REQUIRED)
add_executable(consumer ../../example/first_svd.cpp)
target_link_libraries(consumer PRIVATE Orthobatch::orthobatch)
