file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tensorc-cli ${sources})
set_target_properties(tensorc-cli PROPERTIES OUTPUT_NAME tensorc
                      BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH "$ORIGIN/../lib")
target_compile_definitions(tensorc-cli PRIVATE TENSORC_VERSION="${PROJECT_VERSION}")

# The runtime's archive comes after the shared library, and so adds only what
# is not public: the spellings of options, and what `bench` times the GPU with.
llvm_config(support_archives --libfiles support)
target_link_libraries(tensorc-cli PRIVATE TensorcReference tensorc TensorcRuntime
                      TensorcMlirHeaders ${support_archives})
target_link_options(tensorc-cli PRIVATE LINKER:--gc-sections)
