# cmake -S . -B build -DCMAKE_PREFIX_PATH=/where/tensorc/is && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(c_host LANGUAGES C)

find_package(tensorc 0.1 REQUIRED)
add_executable(host host.c)
target_link_libraries(host PRIVATE tensorc::tensorc)
