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

add_test(NAME InstallPlugin COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-plugin
         ${PROJECT_BINARY_DIR})
set_tests_properties(InstallPlugin PROPERTIES ENVIRONMENT
  "CMAKE=${CMAKE_COMMAND};CTEST=${CMAKE_CTEST_COMMAND};CXX=${CMAKE_CXX_COMPILER};LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}")

# The same for the plugin, of which only the generated headers are made.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/plugin/*.cpp)
tensorc_add_plugin(demo ODS ${PROJECT_SOURCE_DIR}/examples/plugin/Demo.td
                   SOURCES ${sources})
set_target_properties(demo demo_plugin PROPERTIES EXCLUDE_FROM_ALL ON)
