# cmake -S . -B build -DCMAKE_PREFIX_PATH=/where/tensorc/is
# cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.25)
project(demo_plugin LANGUAGES CXX)

find_package(tensorc 0.1 REQUIRED)

tensorc_add_plugin(demo ODS Demo.td SOURCES Plugin.cpp Rotary.cpp Lookup.cpp RowSchedule.cpp)

# This host compiles as it runs, and has the plugin and all of tensorc inside it.
add_executable(jit Jit.cpp Cases.cpp)
target_link_libraries(jit PRIVATE demo tensorc::compiler)

# This one has neither.
add_executable(aot Aot.cpp Cases.cpp)
tensorc_add_program(aot programs.mlir TARGET_KIND cpu PLUGINS demo)

# LLVM's tools lie side by side.
get_target_property(tablegen tensorc::compiler_headers TENSORC_TABLEGEN)
get_filename_component(llvm_tools "${tablegen}" DIRECTORY)
find_program(LIT lit REQUIRED HINTS "${llvm_tools}")
enable_testing()
add_test(NAME Lit COMMAND "${LIT}" -v "${PROJECT_SOURCE_DIR}/test"
         "-Dbuild=${PROJECT_BINARY_DIR}"
         "-Dtools=$<TARGET_FILE_DIR:tensorc::opt>:${llvm_tools}")
