//===- Workspace.cpp - Room for optional intermediates --------------------===//

#include "lib/Transforms/Plan/Workspace.h"

#include "dialects/Plan/Buffers.h"
#include "lib/Transforms/Plan/Stages.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

double tensorc::plan::findSpareWorkspace(Operation *op, int64_t limit) {
  if (limit < 0)
    return INFINITY;
  // Up to three new buffers are rounded up too.
  double spare = limit - getReservedBytes(op->getParentOp()) -
                 3 * runtime::kWorkspaceAlignment;
  for (auto buffer : op->getBlock()->getOps<memref::AllocOp>())
    if (std::optional<ByteRange> range = getByteRange(buffer.getType()))
      spare -= llvm::alignTo(range->size(), runtime::kWorkspaceAlignment);
  return spare;
}

bool tensorc::plan::isTightlyFitted(Operation *function) {
  auto limit = function->getAttrOfType<IntegerAttr>(kFittedAttr);
  return limit && findSpareWorkspace(&function->getRegion(0).front().back(),
                                     limit.getInt()) < 0;
}

void tensorc::plan::eraseBetween(Operation *before, Operation *op) {
  while (op->getPrevNode() != before)
    op->getPrevNode()->erase();
}
