//===- Passes.h - The pass that emits tile kernels for a GPU ----*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_SIMT_PASSES_H
#define TENSORC_LIB_CODEGEN_SIMT_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tensorc {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "lib/Codegen/Simt/Passes.h.inc"

} // namespace tensorc

#endif // TENSORC_LIB_CODEGEN_SIMT_PASSES_H
