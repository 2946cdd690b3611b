add_subdirectory(Kit)
add_subdirectory(Tile)
add_subdirectory(Simt)

tensorc_library(TensorcCodegen MLIR USES TensorcKit TensorcPlanTransforms)
file(GLOB cpu CONFIGURE_DEPENDS Cpu/*.cpp)
target_sources(TensorcCodegen PRIVATE ${cpu})
tensorc_tablegen(TensorcCodegen Passes.td Passes.h.inc
                 -gen-pass-decls -name Codegen)
