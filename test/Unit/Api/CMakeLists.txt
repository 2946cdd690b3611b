tensorc_unit_test(ApiTests USES tensorc TensorcRuntime)

foreach(library tensorc tensorc_runtime)
  add_test(NAME Exports.${library} COMMAND ${CMAKE_COMMAND}
    -DLIBRARY=$<TARGET_FILE:${library}> -DTOOLS=${LLVM_TOOLS_BINARY_DIR}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckExports.cmake)
endforeach()
