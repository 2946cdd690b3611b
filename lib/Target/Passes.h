//===- Passes.h - The last pass on MLIR -------------------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_PASSES_H
#define TENSORC_LIB_TARGET_PASSES_H

#include "mlir/Pass/Pass.h"

namespace tensorc {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "lib/Target/Passes.h.inc"

namespace target {

/// The `gpu.module` or `builtin.module` named `@kernels`, or null if the
/// program launches nothing.
mlir::Operation *findKernels(mlir::ModuleOp program);

} // namespace target
} // namespace tensorc

#endif // TENSORC_LIB_TARGET_PASSES_H
