add_executable(MemoryTests MemoryTest.cpp)
target_link_libraries(MemoryTests PRIVATE TensorcHeaders tensorc FakeCudaDriver
                      GTest::gmock GTest::gtest_main)
set_target_properties(MemoryTests PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
foreach(case CachedCalls DistinctSizes DistinctPrograms)
  add_test(NAME Memory.${case} COMMAND MemoryTests --gtest_filter=*${case})
endforeach()
set_tests_properties(Memory.DistinctPrograms PROPERTIES LABELS slow)
