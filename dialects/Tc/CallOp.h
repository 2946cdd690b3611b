//===- CallOp.h - Tile kernels in whole programs ----------------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_TC_CALLOP_H
#define TENSORC_DIALECTS_TC_CALLOP_H

#include "dialects/Tc/TcOps.h"
#include "tensorc/Kernel.h"

#include "mlir/IR/SymbolTable.h"

#define GET_OP_CLASSES
#include "dialects/Tc/CallOp.h.inc"

#endif // TENSORC_DIALECTS_TC_CALLOP_H
