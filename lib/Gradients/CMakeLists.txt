tensorc_library(TensorcGradients MLIR USES
  TensorcTcDialect TensorcTcTransforms TensorcOps TensorcExtension)
tensorc_tablegen(TensorcGradients Passes.td Passes.h.inc -gen-pass-decls -name Gradient)
