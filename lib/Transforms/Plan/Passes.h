//===- Passes.h - Passes from linalg to planned nests -----------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_PASSES_H
#define TENSORC_LIB_TRANSFORMS_PLAN_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tensorc {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "lib/Transforms/Plan/Passes.h.inc"

} // namespace tensorc

#endif // TENSORC_LIB_TRANSFORMS_PLAN_PASSES_H
