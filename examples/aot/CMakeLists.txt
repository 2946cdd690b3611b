# cmake -S . -B build -DCMAKE_PREFIX_PATH=/where/tensorc/is && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(aot_host LANGUAGES C)

option(USE_CUDA "Compile for NVIDIA GPUs, and not for the CPU" OFF)

find_package(tensorc 0.1 REQUIRED)
add_executable(host host.c)

if(USE_CUDA)
  tensorc_add_program(host layer.mlir TARGET_KIND cuda ARCH sm_80 sm_90a)
  # Only for the example's own allocations.
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(host PRIVATE CUDA::cudart)
  target_compile_definitions(host PRIVATE USE_CUDA)
else()
  tensorc_add_program(host layer.mlir TARGET_KIND cpu)
endif()
