tensorc_library(TensorcJit MLIR USES
  TensorcFrontend TensorcPipeline TensorcTarget TensorcSchedule TensorcRuntime)

tensorc_shared_library(tensorc TensorcCApi TensorcJit TensorcFrontend TensorcTileFrontend
  TensorcRuntime)
target_link_libraries(tensorc PRIVATE TensorcMlirStatic)
# The disk cache tells builds apart by this.
target_link_options(tensorc PRIVATE LINKER:--build-id=sha1)
# For libtensorc_metis.so.
set_target_properties(tensorc PROPERTIES BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN)
