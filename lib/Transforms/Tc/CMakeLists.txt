tensorc_library(TensorcTcTransforms MLIR USES TensorcTcDialect)
tensorc_tablegen(TensorcTcTransforms Passes.td Passes.h.inc -gen-pass-decls -name Tc)
