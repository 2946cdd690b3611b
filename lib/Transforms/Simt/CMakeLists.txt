tensorc_library(TensorcSimtTransforms MLIR USES TensorcSimtDialect TensorcPlanDialect)
tensorc_tablegen(TensorcSimtTransforms Passes.td Passes.h.inc
                 -gen-pass-decls -name Simt)
