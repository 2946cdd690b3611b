set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)

tensorc_library(TensorcTarget MLIR USES Boost::context ${CMAKE_DL_LIBS})
tensorc_tablegen(TensorcTarget Passes.td Passes.h.inc -gen-pass-decls -name Target)

# The simulator uses no MLIR.
file(GLOB simulator CONFIGURE_DEPENDS Simulator/*.cpp)
target_sources(TensorcTarget PRIVATE ${simulator})
set_source_files_properties(${simulator} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

set_source_files_properties(GpuMachine.cpp PROPERTIES
  COMPILE_DEFINITIONS TENSORC_LIBDEVICE="${TENSORC_LIBDEVICE}"
  OBJECT_DEPENDS ${TENSORC_LIBDEVICE})
set_source_files_properties(Ptxas.cpp PROPERTIES
  COMPILE_DEFINITIONS TENSORC_PTXAS="${TENSORC_PTXAS}")
