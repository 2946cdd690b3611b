tensorc_library(TensorcExtension MLIR USES TensorcTcDialect TensorcTileDialect)
tensorc_tablegen(TensorcExtension Passes.td Passes.h.inc -gen-pass-decls -name Extension)

set(interfaces ../../include/tensorc/compiler/Lowering.td)
tensorc_tablegen(TensorcExtension ${interfaces} Interfaces.h.inc -gen-op-interface-decls)
tensorc_tablegen(TensorcExtension ${interfaces} Interfaces.cpp.inc -gen-op-interface-defs)
