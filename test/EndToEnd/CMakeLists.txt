file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(EndToEndTests ${sources})
target_link_libraries(EndToEndTests PRIVATE TensorcReference tensorc TensorcRuntime
                      GTest::gmock GTest::gtest_main)
set_target_properties(EndToEndTests PROPERTIES BUILD_RPATH_USE_ORIGIN ON
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

# One ctest entry a test, so that they run in parallel and a skip shows as one.
include(GoogleTest)
gtest_discover_tests(EndToEndTests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(arch sm_80 sm_90a)
  add_test(NAME Assemble.${arch}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/assemble_kernels.py
            --opt ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tensorc-opt
            --ptxas ${TENSORC_PTXAS} --arch ${arch}
            ${PROJECT_SOURCE_DIR}/benchmarks/contractions.jsonl)
endforeach()
