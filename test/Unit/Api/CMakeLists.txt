tensorc_unit_test(ApiTests USES tensorc TensorcRuntime)
find_path(TENSORC_DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
target_include_directories(ApiTests SYSTEM PRIVATE ${TENSORC_DLPACK_INCLUDE_DIR})

foreach(library tensorc tensorc_runtime)
  add_test(NAME Exports.${library} COMMAND ${CMAKE_COMMAND}
    -DLIBRARY=$<TARGET_FILE:${library}> -DTOOLS=${LLVM_TOOLS_BINARY_DIR}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckExports.cmake)
endforeach()
