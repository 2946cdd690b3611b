tensorc_library(TensorcRuntime USES TensorcCudaHeaders Threads::Threads ${CMAKE_DL_LIBS})

set(generated ${PROJECT_BINARY_DIR}/generated/runtime)
add_custom_command(OUTPUT ${generated}/Module_generated.h
  COMMAND ${TENSORC_FLATC} --cpp -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/Module.fbs
  DEPENDS Module.fbs)
target_sources(TensorcRuntime PRIVATE ${generated}/Module_generated.h)
target_include_directories(TensorcRuntime SYSTEM PRIVATE
                           ${TENSORC_FLATBUFFERS_INCLUDE_DIR})

file(GLOB parts CONFIGURE_DEPENDS CApi/*.cpp Sparse/*.cpp)
target_sources(TensorcRuntime PRIVATE ${parts})
set_source_files_properties(CApi/Boundary.cpp PROPERTIES
                            COMPILE_DEFINITIONS TENSORC_VERSION="${PROJECT_VERSION}")

# tensorc_shared_library(NAME archive...)
#
# A shared library that exports the public API in the archives, and no more.
function(tensorc_shared_library name)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Exports.map)
  add_library(${name} SHARED)
  foreach(archive IN LISTS ARGN)
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${archive}>)
  endforeach()
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_include_directories(${name} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(${name} INTERFACE cxx_std_20)
  # nodelete: caches and loaded code live as long as the process does.
  target_link_options(${name} PRIVATE
    LINKER:--version-script=${exports},--gc-sections,--as-needed
    LINKER:--no-undefined,-z,nodelete)
  set_target_properties(${name} PROPERTIES
                        LINKER_LANGUAGE CXX LINK_DEPENDS ${exports}
                        SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

tensorc_shared_library(tensorc_runtime TensorcRuntime)
