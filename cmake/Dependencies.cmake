# Finds LLVM, MLIR and the parts of CUDA that the build reads, and defines:
#
#   TensorcMlirHeaders  to compile against LLVM and MLIR
#   TensorcMlirShared   to link their shared libraries
#   TensorcMlirStatic   to link their archives
#   TensorcCudaHeaders  cuda.h and cusparse.h; nothing of CUDA is linked

find_package(Threads REQUIRED)
find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "tensorc needs LLVM and MLIR 22, but ${MLIR_DIR} holds "
                      "${LLVM_PACKAGE_VERSION}; name another with -DMLIR_DIR")
endif()

add_library(TensorcMlirHeaders INTERFACE)
target_include_directories(TensorcMlirHeaders SYSTEM INTERFACE
                           ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

add_library(TensorcMlirShared INTERFACE)
target_link_libraries(TensorcMlirShared INTERFACE MLIR LLVM)

# MLIR's exported archives depend on the shared LLVM, so they are named by file.
function(llvm_config result)
  execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static ${ARGN}
                  OUTPUT_VARIABLE words COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${words}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()
llvm_config(llvm_archives --libfiles nvptx native orcjit passes linker irreader
            frontendopenmp bitwriter)
list(FILTER llvm_archives EXCLUDE REGEX "Polly")
file(GLOB mlir_archives ${LLVM_LIBRARY_DIR}/libMLIR*.a)
list(FILTER mlir_archives EXCLUDE REGEX "CAPI|Test")
find_package(ZLIB REQUIRED)
find_library(TENSORC_ZSTD zstd REQUIRED HINTS ${LLVM_LIBRARY_DIR})
add_library(TensorcMlirStatic INTERFACE)
target_link_libraries(TensorcMlirStatic INTERFACE
  -Wl,--start-group ${mlir_archives} ${llvm_archives} -Wl,--end-group
  ${ZLIB_LIBRARIES} ${TENSORC_ZSTD} ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})

set(TENSORC_CUDA_ROOT "" CACHE PATH "A CUDA toolkit, or NVIDIA's unpacked wheels")
if(SKBUILD)
  # pip has installed NVIDIA's wheels for the build.
  execute_process(OUTPUT_VARIABLE cuda_wheels COMMAND ${Python_EXECUTABLE} -c
    "import sys; print(*(path + '/nvidia/cu13' for path in sys.path), sep=';', end='')")
endif()
set(cuda_roots ${TENSORC_CUDA_ROOT} $ENV{CUDA_HOME} ${cuda_wheels} /usr/local/cuda)
find_path(TENSORC_CUDA_INCLUDE_DIR cuda.h REQUIRED
          HINTS ${cuda_roots} PATH_SUFFIXES include)
find_file(TENSORC_CUSPARSE_HEADER cusparse.h REQUIRED
          PATHS ${TENSORC_CUDA_INCLUDE_DIR} NO_DEFAULT_PATH)
find_file(TENSORC_LIBDEVICE libdevice.10.bc REQUIRED
          HINTS ${cuda_roots} PATH_SUFFIXES nvvm/libdevice)
find_program(TENSORC_PTXAS ptxas REQUIRED HINTS ${cuda_roots} PATH_SUFFIXES bin)
add_library(TensorcCudaHeaders INTERFACE)
target_include_directories(TensorcCudaHeaders SYSTEM INTERFACE
                           ${TENSORC_CUDA_INCLUDE_DIR})

# FlatBuffers' headers are all that the runtime needs of it.
find_program(TENSORC_FLATC flatc REQUIRED)
find_path(TENSORC_FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)

find_path(TENSORC_METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(TENSORC_METIS metis REQUIRED)
