# libFuzzer programs for our parsers, under ASan and UBSan; see docs/limits.md.
# Only the sources that read input are built a second time.

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
llvm_config(support_archives --libfiles support)

# An archive of sources, named from the project's root, that the fuzzer sees into.
function(instrumented_library name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
  add_library(${name} STATIC ${sources})
  # For the headers that it generates.
  add_dependencies(${name} TensorcRuntime)
  # clang-tidy has seen these sources already.
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${name} PUBLIC ${sanitizers} -fsanitize=fuzzer-no-link -O1 -g1)
  target_compile_definitions(${name} PUBLIC _GLIBCXX_ASSERTIONS)
  target_include_directories(${name} SYSTEM PRIVATE ${TENSORC_FLATBUFFERS_INCLUDE_DIR})
  target_link_libraries(${name} PUBLIC TensorcHeaders TensorcCudaHeaders TensorcMlirHeaders)
endfunction()

instrumented_library(FuzzedSubscripts
  lib/Einsum/Characters.cpp lib/Einsum/Network.cpp lib/Einsum/Subscripts.cpp)
instrumented_library(FuzzedNpy
  tools/tensorc/Npy.cpp tools/Reference/Array.cpp tools/Reference/Element.cpp
  tools/Reference/Loops.cpp)
instrumented_library(FuzzedMatrixMarket
  runtime/Sparse/HostStructure.cpp runtime/Sparse/MatrixMarket.cpp)
instrumented_library(FuzzedPlans
  lib/Jit/DiskCache.cpp runtime/Binding.cpp runtime/Explain.cpp runtime/Frame.cpp
  runtime/HostExecutable.cpp runtime/Kernel.cpp runtime/Layout.cpp runtime/Module.cpp
  runtime/ModuleHeader.cpp runtime/ModuleReader.cpp runtime/ModuleVerifier.cpp
  runtime/Reports.cpp runtime/Signature.cpp runtime/Size.cpp runtime/SizeParser.cpp
  runtime/Slices.cpp runtime/Sparse/Program.cpp runtime/TensorMap.cpp)

# The bodies of small modules, from their JSON form.
set(plans ${CMAKE_CURRENT_BINARY_DIR}/Plans)
file(GLOB texts CONFIGURE_DEPENDS Inputs/Plans/*.json)
set(schema ${PROJECT_SOURCE_DIR}/runtime/Module.fbs)
add_custom_command(OUTPUT ${plans}.stamp DEPENDS ${texts} ${schema}
  COMMAND ${TENSORC_FLATC} --binary -o ${plans} ${schema} ${texts}
  COMMAND ${CMAKE_COMMAND} -E touch ${plans}.stamp)
add_custom_target(FuzzPlans DEPENDS ${plans}.stamp)

# fuzzer(NAME LIBRARY library [SOURCES source...] [INPUTS folder...])
#
# Fuzz.NAME replays the seeds and past findings in Inputs/NAME and the other
# folders. Fuzz.NAME.Search looks for new ones for ten minutes.
function(fuzzer name)
  cmake_parse_arguments(arg "" "LIBRARY" "SOURCES;INPUTS" ${ARGN})
  set(program ${name}Fuzzer)
  add_executable(${program} ${program}.cpp Fuzzer.cpp ${arg_SOURCES})
  add_dependencies(${program} FuzzPlans)
  # The plain archives come last, and so add only what is not instrumented.
  target_link_libraries(${program} PRIVATE ${arg_LIBRARY} TensorcRuntime
                        ${support_archives})
  target_link_options(${program} PRIVATE ${sanitizers} -fsanitize=fuzzer
                      LINKER:--gc-sections)
  set_target_properties(${program} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

  set(found ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(MAKE_DIRECTORY ${found})
  set(flags -timeout=30 -artifact_prefix=${found}-)
  file(GLOB inputs CONFIGURE_DEPENDS Inputs/${name})
  list(APPEND inputs ${arg_INPUTS})
  add_test(NAME Fuzz.${name} COMMAND ${program} ${flags} -runs=0 ${inputs})
  add_test(NAME Fuzz.${name}.Search COMMAND ${program} ${flags} -max_total_time=600
           -max_len=4096 ${found} ${inputs})
  set_tests_properties(Fuzz.${name}.Search PROPERTIES LABELS slow)
endfunction()

fuzzer(Subscripts LIBRARY FuzzedSubscripts)
fuzzer(Npy LIBRARY FuzzedNpy)
fuzzer(MatrixMarket LIBRARY FuzzedMatrixMarket)
fuzzer(Module LIBRARY FuzzedPlans SOURCES Plans.cpp INPUTS ${plans})
fuzzer(Cache LIBRARY FuzzedPlans SOURCES Plans.cpp INPUTS ${plans})
