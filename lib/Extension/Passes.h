//===- Passes.h - Ops from outside tensorc ----------------------*- C++ -*-===//

#ifndef TENSORC_LIB_EXTENSION_PASSES_H
#define TENSORC_LIB_EXTENSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tensorc {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "lib/Extension/Passes.h.inc"

} // namespace tensorc

#endif // TENSORC_LIB_EXTENSION_PASSES_H
