# tensorc_add_program(TARGET FILE.mlir
#                     [TARGET_KIND cuda|cpu] [ARCH name...] [CPU name...]
#                     [PLUGINS name...])
#
# Compiles FILE.mlir with tensorc-opt, links the object and tensorc::runtime into
# the executable or library TARGET, and puts FILE.h on its include path. The
# options are tensorc-opt's --target, --arch and --cpu, with the same defaults.
# PLUGINS are names that were given to tensorc_add_plugin.
function(tensorc_add_program target file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "TARGET_KIND" "ARCH;CPU;PLUGINS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tensorc_add_program takes TARGET_KIND, ARCH, CPU and "
                        "PLUGINS, not '${arg_UNPARSED_ARGUMENTS}'")
  endif()
  if(NOT TARGET tensorc::opt)
    message(FATAL_ERROR "tensorc_add_program needs tensorc-opt, which this "
                        "installation of tensorc lacks")
  endif()

  set(flags --emit=object)
  if(arg_TARGET_KIND)
    list(APPEND flags --target=${arg_TARGET_KIND})
  endif()
  if(arg_ARCH)
    list(JOIN arg_ARCH "," names)
    list(APPEND flags --arch=${names})
  endif()
  if(arg_CPU)
    list(JOIN arg_CPU "," names)
    list(APPEND flags --cpu=${names})
  endif()

  list(TRANSFORM arg_PLUGINS APPEND _plugin)
  foreach(plugin IN LISTS arg_PLUGINS)
    list(APPEND flags "--load-dialect-plugin=$<TARGET_FILE:${plugin}>")
  endforeach()

  get_filename_component(source "${file}" ABSOLUTE)
  get_filename_component(name "${file}" NAME_WLE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.tensorc")
  set(outputs "${folder}/${name}.o" "${folder}/${name}.h")
  add_custom_command(OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND tensorc::opt "${source}" ${flags} -o "${folder}/${name}.o"
    DEPENDS "${source}" tensorc::opt ${arg_PLUGINS}
    COMMENT "Compiling tensor program ${file}"
    VERBATIM)

  # By way of a target, the command also serves a TARGET of another folder.
  string(MAKE_C_IDENTIFIER "${name}" step)
  add_custom_target(${target}_${step}_tensorc DEPENDS ${outputs})
  add_dependencies(${target} ${target}_${step}_tensorc)
  set_source_files_properties(${outputs} TARGET_DIRECTORY ${target}
                              PROPERTIES GENERATED ON)
  target_sources(${target} PRIVATE ${outputs})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  # target_link_libraries would force its keyword form on the caller.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES tensorc::runtime)
  set_property(TARGET ${target} APPEND PROPERTY
               INTERFACE_LINK_LIBRARIES tensorc::runtime)
endfunction()
