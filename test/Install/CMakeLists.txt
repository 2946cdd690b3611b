add_test(NAME Install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-install
         ${PROJECT_BINARY_DIR})
set_tests_properties(Install PROPERTIES ENVIRONMENT
  "CMAKE=${CMAKE_COMMAND};CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")

# Never built: it gives clang-tidy the examples' compile commands.
add_library(Examples OBJECT EXCLUDE_FROM_ALL
            ${PROJECT_SOURCE_DIR}/examples/c/host.c
            ${PROJECT_SOURCE_DIR}/examples/cpp/host.cpp
            ${PROJECT_SOURCE_DIR}/examples/cpp/kernel.cpp)
target_link_libraries(Examples PRIVATE TensorcHeaders)
