tensorc_library(TensorcSlicing MLIR USES TensorcTcTransforms TensorcPlanTransforms)
tensorc_tablegen(TensorcSlicing Passes.td Passes.h.inc -gen-pass-decls -name Slicing)
