# The two kinds of build step that most folders need.

# Public headers are included as "tensorc/X.h", all others from the root.
add_library(TensorcHeaders INTERFACE)
target_include_directories(TensorcHeaders INTERFACE
                           ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
target_include_directories(TensorcHeaders SYSTEM INTERFACE
                           ${PROJECT_BINARY_DIR}/generated)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/MlirPch.cpp CONTENT "")
add_library(TensorcMlirPch OBJECT ${PROJECT_BINARY_DIR}/MlirPch.cpp)
target_link_libraries(TensorcMlirPch PRIVATE TensorcHeaders TensorcMlirHeaders)
target_precompile_headers(TensorcMlirPch PRIVATE
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Complex/IR/Complex.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/GPU/IR/GPUDialect.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/LLVMIR/NVVMDialect.h>
  <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Tensor/IR/Tensor.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/IR/IRMapping.h>
  <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/DialectConversion.h>)

# A precompiled header names its own folder. So that ccache can share what uses
# it among checkouts, the header is never cached, a .sum file is hashed in its
# place, and CMake's second, absolute mention of it is dropped.
if("CCACHE_PCH_EXTSUM=1" IN_LIST CMAKE_CXX_COMPILER_LAUNCHER AND
   CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set_target_properties(TensorcMlirPch PROPERTIES CXX_COMPILER_LAUNCHER "")
  get_target_property(precompiled TensorcMlirPch PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT CMakeFiles/TensorcMlirPch.dir/cmake_pch.hxx.pch.sum
       CONTENT "${LLVM_PACKAGE_VERSION} ${precompiled}")
  set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)
endif()

# tensorc_library(NAME [MLIR] [USES library...])
#
# An archive of the sources in the current folder. MLIR gives it MLIR's headers,
# precompiled; whoever links the archive chooses MLIR's shared or static form.
function(tensorc_library name)
  cmake_parse_arguments(arg "MLIR" "" "USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY TENSORC_ARCHIVES ${name})
  target_link_libraries(${name} PUBLIC TensorcHeaders ${arg_USES})
  if(arg_MLIR)
    target_link_libraries(${name} PUBLIC TensorcMlirHeaders)
    target_precompile_headers(${name} REUSE_FROM TensorcMlirPch)
  endif()
endfunction()

# tensorc_tablegen(LIBRARY SOURCE.td OUTPUT flag...)
#
# Runs mlir-tblgen. LIBRARY includes OUTPUT by the current folder's path.
function(tensorc_tablegen library source output)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/${folder})
  set(path ${PROJECT_BINARY_DIR}/generated/${folder}/${output})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${path}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${ARGN} ${includes}
            -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${source} DEPFILE ${path}.d)
  target_sources(${library} PRIVATE ${path})
endfunction()
