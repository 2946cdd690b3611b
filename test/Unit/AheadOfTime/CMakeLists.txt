# These programs link libtensorc_runtime alone, and hold all that they run, so
# that the two files can be copied to another machine.

# embed_modules(TARGET NAME flags [NAME flags]...)
#
# Compiles NAME.mlir, or else program.mlir, into each NAME.tcm, for TC_EMBED to find.
function(embed_modules target)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(modules ${folder}/version1.tcm)
  while(ARGN)
    list(POP_FRONT ARGN name flags)
    separate_arguments(flags)
    set(source ${folder}/${name}.mlir)
    if(NOT EXISTS ${source})
      set(source ${folder}/program.mlir)
    endif()
    add_custom_command(OUTPUT ${name}.tcm
      COMMAND tensorc-opt ${source} --emit=module ${flags} -o ${name}.tcm
      DEPENDS tensorc-opt ${source})
    list(APPEND modules ${CMAKE_CURRENT_BINARY_DIR}/${name}.tcm)
  endwhile()

  # Assembled here, since a compiler cache would not notice a changed module.
  foreach(module IN LISTS modules)
    cmake_path(GET module STEM name)
    add_custom_command(OUTPUT ${name}.o
      COMMAND ${CMAKE_C_COMPILER} -c ${folder}/Embed.S -o ${name}.o
              -DNAME=${name} -DPATH="${module}"
      DEPENDS ${module} ${folder}/Embed.S VERBATIM)
    target_sources(${target} PRIVATE ${name}.o)
  endforeach()
endfunction()

add_subdirectory(Gpu)
add_subdirectory(Host)

add_test(NAME RuntimeSize COMMAND ${CMAKE_COMMAND}
         -DLIBRARY=$<TARGET_FILE:tensorc_runtime> -DSTRIP=${CMAKE_STRIP}
         -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckSize.cmake)
