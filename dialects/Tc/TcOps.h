//===- TcOps.h - The tc dialect ---------------------------------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_TC_TCOPS_H
#define TENSORC_DIALECTS_TC_TCOPS_H

#include "lib/Einsum/Order.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/Tc/TcDialect.h.inc"
#include "dialects/Tc/TcEnums.h.inc"

#define GET_OP_CLASSES
#include "dialects/Tc/TcOps.h.inc"

#endif // TENSORC_DIALECTS_TC_TCOPS_H
