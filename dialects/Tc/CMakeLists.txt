tensorc_library(TensorcTcDialect MLIR USES TensorcEinsum TensorcRuntime
                TensorcTileDialect)
tensorc_tablegen(TensorcTcDialect TcOps.td TcDialect.h.inc -gen-dialect-decls)
tensorc_tablegen(TensorcTcDialect TcOps.td TcDialect.cpp.inc -gen-dialect-defs)
tensorc_tablegen(TensorcTcDialect TcOps.td TcEnums.h.inc -gen-enum-decls)
tensorc_tablegen(TensorcTcDialect TcOps.td TcEnums.cpp.inc -gen-enum-defs)
tensorc_tablegen(TensorcTcDialect TcOps.td TcOps.h.inc -gen-op-decls)
tensorc_tablegen(TensorcTcDialect TcOps.td TcOps.cpp.inc -gen-op-defs)

# A test compares this with docs/tc-dialect.md. CallOp.td includes TcOps.td.
tensorc_tablegen(TensorcTcDialect CallOp.td tc-dialect.md -gen-dialect-doc)

# Leaves out the ops of TcOps.td, which this file includes.
set(only "\"-op-include-regex=jvp|vjp|detach\"")
tensorc_tablegen(TensorcTcDialect DerivativeOps.td DerivativeOps.h.inc -gen-op-decls ${only})
tensorc_tablegen(TensorcTcDialect DerivativeOps.td DerivativeOps.cpp.inc -gen-op-defs ${only})

set(only -op-include-regex=tc.call)
tensorc_tablegen(TensorcTcDialect CallOp.td CallOp.h.inc -gen-op-decls ${only})
tensorc_tablegen(TensorcTcDialect CallOp.td CallOp.cpp.inc -gen-op-defs ${only})
