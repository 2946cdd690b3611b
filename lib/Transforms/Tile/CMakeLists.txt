tensorc_library(TensorcTileTransforms MLIR USES TensorcTileDialect TensorcSimtDialect)
tensorc_tablegen(TensorcTileTransforms Passes.td Passes.h.inc
                 -gen-pass-decls -name TileTransforms)
