//===- Lowering.h - How an op joins tensorc ---------------------*- C++ -*-===//
//
// Lowering.td defines LoweringInterface and DerivativeInterface.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_COMPILER_LOWERING_H
#define TENSORC_COMPILER_LOWERING_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"

#include "lib/Extension/Interfaces.h.inc"

#endif // TENSORC_COMPILER_LOWERING_H
