tensorc_unit_test(PluginTests USES tensorc_compiler_headers TensorcJit TensorcMlirShared)
target_link_options(PluginTests PRIVATE LINKER:--build-id=sha1,--export-dynamic)
# As for tensorc-opt.
target_precompile_headers(PluginTests REUSE_FROM TensorcMlirPch)
set_target_properties(PluginTests PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(PluginTests PRIVATE -fPIC)

# One plugin as it is built three times, the last without a build id.
set(factors 2 3 4)
set(build_ids sha1 sha1 none)
foreach(factor build_id IN ZIP_LISTS factors build_ids)
  add_library(Times${factor} MODULE Rebuilt.c)
  target_compile_definitions(Times${factor} PRIVATE FACTOR=${factor})
  target_link_options(Times${factor} PRIVATE LINKER:--build-id=${build_id})
  set_target_properties(Times${factor} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(PluginTests Times${factor})
endforeach()
set_source_files_properties(CacheTest.cpp PROPERTIES
                            COMPILE_DEFINITIONS PLUGINS="${CMAKE_CURRENT_BINARY_DIR}")
