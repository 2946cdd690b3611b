# As with the fake driver, the test links this, so that is what the name finds.
add_library(CusparseSymbols SHARED Symbols/CusparseSymbols.cpp)
target_link_libraries(CusparseSymbols PRIVATE TensorcHeaders TensorcCudaHeaders)
set_target_properties(CusparseSymbols PROPERTIES
  OUTPUT_NAME cusparse SOVERSION 12 CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/library)

# The tuner and `tensorc bench` call the driver too. These parts of them are built
# again without LLVM's libraries, which would make each fork slow.
add_library(DriverUsers OBJECT ${PROJECT_SOURCE_DIR}/lib/Jit/TuningRig.cpp
            ${PROJECT_SOURCE_DIR}/tools/tensorc/Testbed.cpp)
target_link_libraries(DriverUsers PRIVATE TensorcMlirHeaders
                      PUBLIC $<TARGET_FILE:TensorcReference> TensorcRuntime)
target_compile_definitions(DriverUsers PRIVATE LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING)
# clang-tidy has seen these sources already.
set_target_properties(DriverUsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

tensorc_unit_test(FaultTests USES DriverUsers FakeCudaDriver CusparseSymbols)
target_link_options(FaultTests PRIVATE LINKER:--no-as-needed)
add_dependencies(FaultTests TensorcReference)
target_compile_definitions(FaultTests PRIVATE
  TENSORC_RELEASED="${PROJECT_SOURCE_DIR}/test/Compatibility/Released/")
set_tests_properties(FaultTests PROPERTIES ENVIRONMENT_MODIFICATION
  "LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:FakeCudaDriver>;LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:CusparseSymbols>")
