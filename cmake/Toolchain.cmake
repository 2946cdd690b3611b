# Chooses clang 22, lld and ccache where they are installed, for a new build
# folder whose user has named no compiler. Included before project().

if(DEFINED CACHE{CMAKE_PLATFORM_INFO_INITIALIZED})
  return()
endif()

find_program(TENSORC_CCACHE ccache)
if(TENSORC_CCACHE AND NOT DEFINED ENV{CMAKE_CXX_COMPILER_LAUNCHER})
  # The base folder lets checkouts share results. Without the rest, ccache never
  # hits for a file that uses a precompiled header; see TensorcLibrary.cmake.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      CCACHE_PCH_EXTSUM=1
      ${TENSORC_CCACHE} CACHE STRING "What runs the C++ compiler")
endif()

if(DEFINED ENV{CC} OR DEFINED ENV{CXX} OR CMAKE_C_COMPILER OR CMAKE_CXX_COMPILER OR
   CMAKE_TOOLCHAIN_FILE)
  return()
endif()

find_program(TENSORC_CLANG clang-22)
find_program(TENSORC_CLANGXX clang++-22)
find_program(TENSORC_LLD ld.lld-22)
if(NOT TENSORC_CLANG OR NOT TENSORC_CLANGXX)
  return()
endif()
set(CMAKE_C_COMPILER ${TENSORC_CLANG} CACHE FILEPATH "The C compiler")
set(CMAKE_CXX_COMPILER ${TENSORC_CLANGXX} CACHE FILEPATH "The C++ compiler")
set(CMAKE_CXX_FLAGS_INIT "-Xclang -fno-pch-timestamp")
if(TENSORC_LLD)
  foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT -fuse-ld=lld)
  endforeach()
endif()
