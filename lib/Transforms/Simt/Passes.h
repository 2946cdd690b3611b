//===- Passes.h - Passes that map tile kernels onto threads -----*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_SIMT_PASSES_H
#define TENSORC_LIB_TRANSFORMS_SIMT_PASSES_H

#include "dialects/Simt/SimtOps.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tensorc {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "lib/Transforms/Simt/Passes.h.inc"

} // namespace tensorc

#endif // TENSORC_LIB_TRANSFORMS_SIMT_PASSES_H
