//===- Passes.h - Passes that cut einsums into slices -----------*- C++ -*-===//

#ifndef TENSORC_LIB_SLICING_PASSES_H
#define TENSORC_LIB_SLICING_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tensorc {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "lib/Slicing/Passes.h.inc"

/// The most bytes that the intermediates of any one static einsum in `module`
/// take at once, or 0 if that is surely under `negligible`. It may record in an
/// einsum the order that it has found, which spares a second search.
double measureEinsums(mlir::ModuleOp module, double negligible);

} // namespace tensorc

#endif // TENSORC_LIB_SLICING_PASSES_H
