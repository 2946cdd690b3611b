tensorc_library(TensorcTileDialect MLIR)
tensorc_tablegen(TensorcTileDialect TileOps.td TileDialect.h.inc -gen-dialect-decls)
tensorc_tablegen(TensorcTileDialect TileOps.td TileDialect.cpp.inc -gen-dialect-defs)
tensorc_tablegen(TensorcTileDialect TileOps.td TileEnums.h.inc -gen-enum-decls)
tensorc_tablegen(TensorcTileDialect TileOps.td TileEnums.cpp.inc -gen-enum-defs)
tensorc_tablegen(TensorcTileDialect TileOps.td TileTypes.h.inc -gen-typedef-decls)
tensorc_tablegen(TensorcTileDialect TileOps.td TileTypes.cpp.inc -gen-typedef-defs)
tensorc_tablegen(TensorcTileDialect TileOps.td TileOps.h.inc -gen-op-decls)
tensorc_tablegen(TensorcTileDialect TileOps.td TileOps.cpp.inc -gen-op-defs)

# A test compares this with docs/tile-dialect.md.
tensorc_tablegen(TensorcTileDialect TileOps.td tile-dialect.md -gen-dialect-doc)
