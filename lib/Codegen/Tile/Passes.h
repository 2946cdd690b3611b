//===- Passes.h - Passes that emit tile kernels -----------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_TILE_PASSES_H
#define TENSORC_LIB_CODEGEN_TILE_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tensorc {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "lib/Codegen/Tile/Passes.h.inc"

} // namespace tensorc

#endif // TENSORC_LIB_CODEGEN_TILE_PASSES_H
