tensorc_library(TensorcLaunchTransforms MLIR
                USES TensorcPlanTransforms TensorcTileDialect)
tensorc_tablegen(TensorcLaunchTransforms Passes.td Passes.h.inc
                 -gen-pass-decls -name Launch)
