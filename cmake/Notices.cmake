# Sets `notices` to THIRD-PARTY and the licences of what the libraries bundle, as
# the installed packages give them.

set(notices ${PROJECT_SOURCE_DIR}/THIRD-PARTY)

# add_notice(NAME glob...)
#
# Takes the first file that matches as LICENSE.NAME.
function(add_notice name)
  foreach(pattern IN LISTS ARGN)
    file(GLOB found ${pattern})
    if(found)
      list(GET found 0 source)
      set(notice ${PROJECT_BINARY_DIR}/package/LICENSE.${name})
      configure_file(${source} ${notice} COPYONLY)
      set(notices ${notices} ${notice} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(STATUS "Found no licence text for ${name}; THIRD-PARTY says where it is published")
endfunction()

set(doc /usr/share/doc)
set(licenses /usr/share/licenses)
cmake_path(SET cuda NORMALIZE ${TENSORC_LIBDEVICE}/../../..)

add_notice(Apache-2.0 /usr/share/common-licenses/Apache-2.0 ${licenses}/spdx/Apache-2.0.txt)
add_notice(LLVM ${doc}/llvm-${LLVM_VERSION_MAJOR}-dev/copyright ${licenses}/llvm*/LICENSE*)
add_notice(Boost ${doc}/libboost-context[0-9]*-dev/copyright ${licenses}/boost*/LICENSE*)
add_notice(FlatBuffers ${doc}/libflatbuffers-dev/copyright ${licenses}/flatbuffers*/LICENSE*)
add_notice(METIS ${doc}/libmetis-dev/copyright ${licenses}/metis*/LICENSE*)
# A toolkit's own file, or else that of NVIDIA's wheel.
add_notice(libdevice ${cuda}EULA.txt ${cuda}dist-info/nvidia_nvvm-*/licenses/*
           ${cuda}../../nvidia_nvvm-*/licenses/*)
