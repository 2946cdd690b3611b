//===- Passes.h - Fitting tile kernels to their launches --------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_LAUNCH_PASSES_H
#define TENSORC_LIB_TRANSFORMS_LAUNCH_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tensorc {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "lib/Transforms/Launch/Passes.h.inc"

} // namespace tensorc

#endif // TENSORC_LIB_TRANSFORMS_LAUNCH_PASSES_H
