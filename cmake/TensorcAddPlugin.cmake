# tensorc_add_plugin(NAME [ODS FILE.td] SOURCES file...)
#
# Compiles a plugin once, for two uses:
#
#   NAME         an object library, for a host to link beside tensorc::compiler
#   NAME_plugin  NAME.so, for tensorc-opt's --load-dialect-plugin
#
# FILE.td defines one dialect and its ops. Sources include them as
# FILEDialect.h.inc, FILEDialect.cpp.inc, FILE.h.inc and FILE.cpp.inc.
function(tensorc_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ODS" "SOURCES")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "tensorc_add_plugin takes a name, ODS and SOURCES, "
                        "not '${ARGV}'")
  endif()
  if(NOT TARGET tensorc::compiler_headers)
    message(FATAL_ERROR "tensorc_add_plugin needs the component 'compiler', which "
                        "this installation of tensorc lacks")
  endif()

  add_library(${name} OBJECT ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC tensorc::compiler_headers)
  # MLIR's entry points do not say that they must be visible.
  set_target_properties(${name} PROPERTIES
                        POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET default)
  if(arg_ODS)
    _tensorc_add_ods(${name} "${arg_ODS}")
  endif()

  # It links neither tensorc nor MLIR: whoever loads it has both.
  add_library(${name}_plugin MODULE)
  target_link_libraries(${name}_plugin PRIVATE ${name})
  set_target_properties(${name}_plugin PROPERTIES OUTPUT_NAME ${name} PREFIX "")
endfunction()

function(_tensorc_add_ods name file)
  get_filename_component(source "${file}" ABSOLUTE)
  get_filename_component(own "${source}" DIRECTORY)
  get_filename_component(stem "${file}" NAME_WLE)
  get_target_property(tablegen tensorc::compiler_headers TENSORC_TABLEGEN)
  set(includes "$<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.ods")
  file(MAKE_DIRECTORY "${folder}")

  set(endings Dialect.h Dialect.cpp .h .cpp)
  set(actions dialect-decls dialect-defs op-decls op-defs)
  set(outputs "")
  foreach(ending action IN ZIP_LISTS endings actions)
    set(output "${folder}/${stem}${ending}.inc")
    add_custom_command(OUTPUT "${output}"
      COMMAND "${tablegen}" -gen-${action} "-I${own}" "-I$<JOIN:${includes},;-I>"
              "${source}" -o "${output}" -d "${output}.d"
      DEPENDS "${source}" DEPFILE "${output}.d"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND outputs "${output}")
  endforeach()
  add_custom_target(${name}_ods ALL DEPENDS ${outputs})
  add_dependencies(${name} ${name}_ods)
  target_include_directories(${name} SYSTEM PUBLIC "${folder}")
endfunction()
