file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tensorc-opt ${sources})
target_link_libraries(tensorc-opt PRIVATE TensorcPipeline TensorcMlirShared)
# Plugins link nothing, and find tensorc's ops here.
target_link_options(tensorc-opt PRIVATE LINKER:--export-dynamic)
target_precompile_headers(tensorc-opt REUSE_FROM TensorcMlirPch)
# The precompiled header is built for libraries, and must match.
set_target_properties(tensorc-opt PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(tensorc-opt PRIVATE -fPIC)
