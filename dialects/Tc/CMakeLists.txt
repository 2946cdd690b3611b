tensorc_library(TensorcTcDialect MLIR USES TensorcEinsum TensorcRuntime)
tensorc_tablegen(TensorcTcDialect TcOps.td TcDialect.h.inc -gen-dialect-decls)
tensorc_tablegen(TensorcTcDialect TcOps.td TcDialect.cpp.inc -gen-dialect-defs)
tensorc_tablegen(TensorcTcDialect TcOps.td TcEnums.h.inc -gen-enum-decls)
tensorc_tablegen(TensorcTcDialect TcOps.td TcEnums.cpp.inc -gen-enum-defs)
tensorc_tablegen(TensorcTcDialect TcOps.td TcOps.h.inc -gen-op-decls)
tensorc_tablegen(TensorcTcDialect TcOps.td TcOps.cpp.inc -gen-op-defs)

# A test compares this with docs/tc-dialect.md.
tensorc_tablegen(TensorcTcDialect TcOps.td tc-dialect.md -gen-dialect-doc)
