add_subdirectory(Kit)

tensorc_library(TensorcCodegen MLIR USES TensorcKit TensorcPlanTransforms)
tensorc_tablegen(TensorcCodegen Passes.td Passes.h.inc
                 -gen-pass-decls -name Codegen)
