# Never edit this file: every later release must take it as it is.
cmake_minimum_required(VERSION 3.25)
project(released_clients LANGUAGES C CXX)

find_package(tensorc REQUIRED)

add_executable(c_client client.c)
target_link_libraries(c_client PRIVATE tensorc::tensorc)
tensorc_add_program(c_client ops.mlir TARGET_KIND cpu CPU native)

add_executable(cpp_client client.cpp)
target_link_libraries(cpp_client PRIVATE tensorc::tensorc)
