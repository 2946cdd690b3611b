add_test(NAME Install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-install
         ${PROJECT_BINARY_DIR})
set_tests_properties(Install PROPERTIES ENVIRONMENT
  "CMAKE=${CMAKE_COMMAND};CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")

add_test(NAME InstallPlugin COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-plugin
         ${PROJECT_BINARY_DIR})
set_tests_properties(InstallPlugin PROPERTIES ENVIRONMENT
  "CMAKE=${CMAKE_COMMAND};CTEST=${CMAKE_CTEST_COMMAND};CXX=${CMAKE_CXX_COMPILER};LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}")

# Only `tools/dev lint` builds these, for clang-tidy's compile commands and headers.
set(examples ${PROJECT_SOURCE_DIR}/examples)
file(GLOB hosts CONFIGURE_DEPENDS ${examples}/*/*.c ${examples}/*/*.cpp)
set(plugin Lookup.cpp Plugin.cpp Rotary.cpp RowSchedule.cpp)
list(TRANSFORM plugin PREPEND ${examples}/plugin/)
list(REMOVE_ITEM hosts ${plugin})
tensorc_add_plugin(demo ODS ${examples}/plugin/Demo.td SOURCES ${plugin})
set_target_properties(demo demo_plugin PROPERTIES EXCLUDE_FROM_ALL ON)

add_library(Examples OBJECT EXCLUDE_FROM_ALL ${hosts})
target_link_libraries(Examples PRIVATE TensorcHeaders demo)
tensorc_add_program(Examples ${examples}/aot/layer.mlir TARGET_KIND cpu)
tensorc_add_program(Examples ${examples}/plugin/programs.mlir TARGET_KIND cpu PLUGINS demo)
