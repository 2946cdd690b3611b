//===- Workspace.h - Room for optional intermediates ------------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_WORKSPACE_H
#define TENSORC_LIB_TRANSFORMS_PLAN_WORKSPACE_H

#include "runtime/Size.h"

#include "mlir/IR/Operation.h"

namespace tensorc::plan {

/// The bytes that new buffers may take in the function around `op` if its
/// workspace is to stay within `limit`, however the buffers are placed. A
/// negative limit is none.
double findSpareWorkspace(mlir::Operation *op, int64_t limit);

/// Whether the buffers that the function has already are sure to fit.
bool fitsWorkspace(mlir::Operation *op, int64_t limit);

/// Whether `function` has been fitted to a memory limit that it might exceed if
/// its buffers lived longer, or were placed otherwise.
bool isTightlyFitted(mlir::Operation *function);

/// Zero for no sizes. The formula names each size once, and is shallow.
Size largestOf(llvm::ArrayRef<Size> sizes);

/// Takes back what was built, on trial, after `before` and ahead of `op`. Null
/// stands for the start of the block.
void eraseBetween(mlir::Operation *before, mlir::Operation *op);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_WORKSPACE_H
