find_package(GTest REQUIRED)

# ctest reads this file first, so that no test uses the user's disk cache.
set(environment ${CMAKE_CURRENT_BINARY_DIR}/Environment.cmake)
file(CONFIGURE OUTPUT ${environment} @ONLY CONTENT
     [[set(ENV{TENSORC_CACHE_DIR} "@CMAKE_CURRENT_BINARY_DIR@/cache")]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${environment})

# tensorc_unit_test(NAME USES library...)
#
# A GoogleTest program of the sources in the current folder. One that uses
# MLIR names TensorcMlirShared among its libraries.
function(tensorc_unit_test name)
  cmake_parse_arguments(arg "" "" "USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE TensorcHeaders ${arg_USES}
                        GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# The CMake helpers, with the names that the installed package gives them.
add_executable(tensorc::opt ALIAS tensorc-opt)
add_library(tensorc::runtime ALIAS tensorc_runtime)
add_library(tensorc::compiler_headers ALIAS tensorc_compiler_headers)
include(TensorcAddProgram)
include(TensorcAddPlugin)

file(GLOB folders CONFIGURE_DEPENDS Unit/*/CMakeLists.txt EndToEnd/CMakeLists.txt
     Frontend/CMakeLists.txt Fuzz/CMakeLists.txt Install/CMakeLists.txt
     Races/CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

find_program(TENSORC_LIT lit REQUIRED HINTS ${LLVM_TOOLS_BINARY_DIR})
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME Lit COMMAND ${TENSORC_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
