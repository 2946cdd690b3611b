# The package is importable from this folder of the build.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
find_path(TENSORC_DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(TensorcPython NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN tensorc
                    ${sources})
target_link_libraries(TensorcPython PRIVATE TensorcHeaders tensorc)
target_include_directories(TensorcPython SYSTEM PRIVATE ${TENSORC_DLPACK_INCLUDE_DIR})
target_compile_definitions(TensorcPython PRIVATE TENSORC_VERSION="${PROJECT_VERSION}")
set_target_properties(TensorcPython PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tensorc
  INSTALL_RPATH $ORIGIN)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     tensorc/*.py tensorc/*.pyi tensorc/py.typed)
foreach(module IN LISTS modules)
  configure_file(${module} ${module} COPYONLY)
endforeach()

if(SKBUILD)
  install(TARGETS TensorcPython LIBRARY DESTINATION tensorc COMPONENT python)
  cmake_path(SET packages NORMALIZE ${nanobind_ROOT}/../..)
  file(GLOB licence ${packages}nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${licence} RENAME LICENSE.nanobind
          DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT python)
  # robin-map, which nanobind uses, comes with no licence file but its headers.
  file(READ ${nanobind_ROOT}/../ext/robin_map/include/tsl/robin_map.h header)
  string(REGEX MATCH "MIT License[^#]*SOFTWARE\\." licence "${header}")
  string(REGEX REPLACE "\n \\* ?" "\n" licence "${licence}")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/LICENSE.robin-map "${licence}\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/LICENSE.robin-map
          DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT python)
endif()

if(TENSORC_BUILD_TESTS)
  foreach(suite Python Compatibility Docs)
    add_test(NAME ${suite} COMMAND ${Python_EXECUTABLE} -m pytest -q test/${suite}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${suite} PROPERTIES
      ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER}"
      ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  endforeach()
endif()
