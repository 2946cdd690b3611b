//===- ChainOp.h - Nests that share a kernel --------------------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_PLAN_CHAINOP_H
#define TENSORC_DIALECTS_PLAN_CHAINOP_H

#include "dialects/Plan/PlanOps.h"

#define GET_OP_CLASSES
#include "dialects/Plan/ChainOp.h.inc"

namespace tensorc::plan {

/// The op that becomes the kernel in which `op` runs: its chain, or itself.
mlir::Operation *getKernelOp(mlir::Operation *op);

/// The chains under `root`, and the nests that are in none.
llvm::SmallVector<mlir::Operation *> collectKernelOps(mlir::Operation *root);

} // namespace tensorc::plan

#endif // TENSORC_DIALECTS_PLAN_CHAINOP_H
