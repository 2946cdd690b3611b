tensorc_library(TensorcSimtCodegen MLIR USES TensorcTileCodegen TensorcSimtDialect)
tensorc_tablegen(TensorcSimtCodegen Passes.td Passes.h.inc
                 -gen-pass-decls -name SimtCodegen)
