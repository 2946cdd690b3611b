# What plugins are built with, and the hosts that have them in their JIT:
#
#   tensorc_compiler          one archive of all that libtensorc is made of
#   tensorc_compiler_headers  its headers and ODS files, and MLIR's

# A plugin finds these in tensorc-opt.
set_target_properties(TensorcTcDialect TensorcTileDialect TensorcExtension
                      PROPERTIES CXX_VISIBILITY_PRESET default)
# libtensorc has no plugins, so it hides them, and the emitters' addSchedule.
foreach(archive TcDialect TileDialect Extension Codegen)
  target_link_options(tensorc PRIVATE LINKER:--exclude-libs,libTensorc${archive}.a)
endforeach()

# The headers that those in tensorc/compiler include keep their paths below this.
set(detail_dir ${CMAKE_INSTALL_INCLUDEDIR}/tensorc/compiler/detail)
# Archives of others that must match ours, and that users may lack.
set(bundled_dir ${CMAKE_INSTALL_LIBDIR}/tensorc)

add_library(tensorc_compiler_headers INTERFACE)
add_dependencies(tensorc_compiler_headers TensorcExtension)
target_compile_features(tensorc_compiler_headers INTERFACE cxx_std_20)
target_link_libraries(tensorc_compiler_headers INTERFACE $<BUILD_INTERFACE:TensorcHeaders>)
target_include_directories(tensorc_compiler_headers INTERFACE
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}> $<INSTALL_INTERFACE:${detail_dir}>)
target_include_directories(tensorc_compiler_headers SYSTEM INTERFACE
                           ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
set_target_properties(tensorc_compiler_headers PROPERTIES
  EXPORT_NAME compiler_headers EXPORT_PROPERTIES TENSORC_TABLEGEN
  TENSORC_TABLEGEN ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen)

get_property(archives GLOBAL PROPERTY TENSORC_ARCHIVES)
list(TRANSFORM archives REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
add_library(tensorc_compiler STATIC ${archives})
set_target_properties(tensorc_compiler PROPERTIES EXPORT_NAME compiler LINKER_LANGUAGE CXX)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)
get_target_property(mlir_libraries TensorcMlirStatic INTERFACE_LINK_LIBRARIES)
target_link_libraries(tensorc_compiler INTERFACE
  tensorc_compiler_headers $<BUILD_INTERFACE:Boost::context>
  $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${bundled_dir}/libboost_context.a>
  ${mlir_libraries})
# The disk cache needs the build id, and the run path is for libtensorc_metis.so.
target_link_options(tensorc_compiler INTERFACE LINKER:--build-id=sha1,--gc-sections
  $<INSTALL_INTERFACE:LINKER:-rpath=$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}>)
