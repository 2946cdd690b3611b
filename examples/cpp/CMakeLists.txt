# cmake -S . -B build -DCMAKE_PREFIX_PATH=/where/tensorc/is && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(cpp_host LANGUAGES CXX)

find_package(tensorc 0.1 REQUIRED)
add_executable(host host.cpp)
target_link_libraries(host PRIVATE tensorc::tensorc)
add_executable(kernel kernel.cpp)
target_link_libraries(kernel PRIVATE tensorc::tensorc)
