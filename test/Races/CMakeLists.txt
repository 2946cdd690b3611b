# The runtime and the caches, built a second time under ThreadSanitizer.
get_target_property(sources TensorcRuntime SOURCES)
list(FILTER sources INCLUDE REGEX "[.]cpp$")
add_library(TensorcSanitized STATIC ${sources}
            ${PROJECT_SOURCE_DIR}/lib/Jit/DiskCache.cpp
            ${PROJECT_SOURCE_DIR}/lib/Jit/PlanCache.cpp)
# For the headers that it generates.
add_dependencies(TensorcSanitized TensorcRuntime)
# clang-tidy has seen these sources already.
set_target_properties(TensorcSanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(TensorcSanitized PRIVATE TENSORC_VERSION="${PROJECT_VERSION}")
target_include_directories(TensorcSanitized SYSTEM PRIVATE
                           ${TENSORC_FLATBUFFERS_INCLUDE_DIR})
target_compile_options(TensorcSanitized PUBLIC -fsanitize=thread -O1 -g1)
target_link_options(TensorcSanitized PUBLIC -fsanitize=thread)
llvm_config(support_archives --libfiles support)
target_link_libraries(TensorcSanitized PUBLIC TensorcHeaders TensorcCudaHeaders
  TensorcMlirHeaders ${support_archives} Threads::Threads ${CMAKE_DL_LIBS})

tensorc_unit_test(RaceTests USES TensorcSanitized FakeCudaDriver)
target_link_options(RaceTests PRIVATE LINKER:--gc-sections)
set_tests_properties(RaceTests PROPERTIES ENVIRONMENT_MODIFICATION
  LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:FakeCudaDriver>)
