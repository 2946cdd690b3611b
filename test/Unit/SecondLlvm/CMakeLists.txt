# The order of linking is the order in which the loader searches for symbols,
# and the reverse of that in which it initialises the libraries.
add_library(SecondLlvmHost OBJECT SecondLlvmTest.cpp)
target_link_libraries(SecondLlvmHost PUBLIC TensorcHeaders TensorcMlirHeaders
                      GTest::gmock GTest::gtest_main)
foreach(order "LLVM;tensorc" "tensorc;LLVM")
  list(GET order 0 first)
  set(name SecondLlvmTests.${first}First)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${order} SecondLlvmHost)
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  add_test(NAME ${name} COMMAND ${name})
  # A hit in the disk cache would leave most of tensorc's LLVM unused.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TENSORC_CACHE_DIR=/dev/null)
endforeach()
