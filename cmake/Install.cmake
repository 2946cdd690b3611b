# What `cmake --install` writes. Nothing in it names the prefix, so it can move.
#
#   component    holds
#   library      libtensorc, METIS, and the notices of both: a wheel's share
#   runtime      libtensorc_runtime, and the same notices
#   tools        tensorc and tensorc-opt
#   development  the headers, the CMake package and the pkg-config files
#   compiler     the archive, the headers and the ODS files that plugins need

include(CMakePackageConfigHelpers)
include(Notices)

set(staged ${PROJECT_BINARY_DIR}/package)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tensorc)

# install_library(TARGET EXPORTED_NAME COMPONENT DESCRIPTION)
function(install_library target exported_name component description)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${exported_name})
  install(TARGETS ${target} EXPORT tensorc
          LIBRARY COMPONENT ${component} NAMELINK_COMPONENT development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES ${notices} TYPE DOC COMPONENT ${component})

  file(RELATIVE_PATH headers_from_libraries
       ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/Library.pc.in ${staged}/${target}.pc @ONLY)
  install(FILES ${staged}/${target}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
endfunction()

install_library(tensorc tensorc library "A JIT tensor compiler")
install_library(tensorc_runtime runtime runtime
                "Runs programs that tensorc compiled ahead of time")

# METIS is seldom built as an archive, so it is copied, under the name by which it
# is loaded. A wheel can hold no symbolic link.
install(TARGETS tensorc_metis LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT library)
file(REAL_PATH ${TENSORC_METIS} metis)
execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-readelf --dynamic ${metis}
                OUTPUT_VARIABLE metis_tags COMMAND_ERROR_IS_FATAL ANY)
if(metis_tags MATCHES "soname: \\[([^]]+)\\]")
  install(FILES ${metis} RENAME ${CMAKE_MATCH_1} TYPE LIB COMPONENT library)
endif()

if(TENSORC_BUILD_TOOLS)
  file(RELATIVE_PATH libraries_from_tools
       ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  # tensorc-opt finds the shared MLIR where it was built against it.
  set_target_properties(tensorc-opt PROPERTIES
                        EXPORT_NAME opt INSTALL_RPATH_USE_LINK_PATH ON)
  set_target_properties(tensorc-cli PROPERTIES
                        INSTALL_RPATH "$ORIGIN/${libraries_from_tools}")
  install(TARGETS tensorc-opt EXPORT tensorc RUNTIME COMPONENT tools)
  install(TARGETS tensorc-cli RUNTIME COMPONENT tools)
endif()

install(TARGETS tensorc_compiler tensorc_compiler_headers EXPORT tensorcCompiler
        ARCHIVE COMPONENT compiler)
install(EXPORT tensorcCompiler NAMESPACE tensorc:: FILE tensorcCompilerTargets.cmake
        DESTINATION ${package_dir} COMPONENT compiler)
install(FILES $<TARGET_FILE:Boost::context> RENAME libboost_context.a
        DESTINATION ${bundled_dir} COMPONENT compiler)
install(DIRECTORY include/tensorc/compiler
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tensorc COMPONENT compiler)
foreach(folder dialects/Tc dialects/Tile)
  install(DIRECTORY ${folder}/ ${PROJECT_BINARY_DIR}/generated/${folder}/
          DESTINATION ${detail_dir}/${folder} COMPONENT compiler
          FILES_MATCHING REGEX "(Ops?\\.h|\\.td|\\.h\\.inc)$")
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/generated/lib/Extension/Interfaces.h.inc
        DESTINATION ${detail_dir}/lib/Extension COMPONENT compiler)
install(FILES lib/Einsum/ContractionTree.h lib/Einsum/Network.h lib/Einsum/Order.h
              lib/Einsum/Subscripts.h
        DESTINATION ${detail_dir}/lib/Einsum COMPONENT compiler)

install(DIRECTORY include/tensorc TYPE INCLUDE COMPONENT development
        PATTERN compiler EXCLUDE)
install(EXPORT tensorc NAMESPACE tensorc:: FILE tensorcTargets.cmake
        DESTINATION ${package_dir} COMPONENT development)
write_basic_package_version_file(${staged}/tensorcConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/tensorcConfig.cmake cmake/TensorcAddProgram.cmake
              cmake/TensorcAddPlugin.cmake ${staged}/tensorcConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT development)
