tensorc_library(TensorcTileCodegen MLIR USES TensorcCodegen TensorcTileTransforms)
tensorc_tablegen(TensorcTileCodegen Passes.td Passes.h.inc
                 -gen-pass-decls -name TileCodegen)
