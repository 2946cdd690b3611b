tensorc_unit_test(CApiTests USES tensorc TensorcRuntime)

add_executable(FromC FromC.c)
target_link_libraries(FromC PRIVATE tensorc_runtime tensorc)
target_compile_options(FromC PRIVATE -std=c99 -pedantic-errors)
set_target_properties(FromC PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
add_test(NAME FromC COMMAND FromC)
