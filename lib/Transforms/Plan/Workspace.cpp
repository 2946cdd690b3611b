//===- Workspace.cpp - Room for optional intermediates --------------------===//

#include "lib/Transforms/Plan/Workspace.h"

#include "dialects/Plan/Buffers.h"
#include "runtime/LaunchPlan.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

double tensorc::plan::findSpareWorkspace(Operation *op, int64_t limit) {
  if (limit < 0)
    return INFINITY;
  // Up to three new buffers are rounded up too.
  double spare = limit - 3 * runtime::kWorkspaceAlignment;
  for (auto buffer : op->getBlock()->getOps<memref::AllocOp>())
    if (std::optional<ByteRange> range = getByteRange(buffer.getType()))
      spare -= llvm::alignTo(range->size(), runtime::kWorkspaceAlignment);
  return spare;
}

void tensorc::plan::eraseBetween(Operation *before, Operation *op) {
  while (op->getPrevNode() != before)
    op->getPrevNode()->erase();
}
