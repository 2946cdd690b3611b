//===- Workspace.cpp - Room for optional intermediates --------------------===//

#include "lib/Transforms/Plan/Workspace.h"

#include "dialects/Plan/Buffers.h"
#include "lib/Transforms/Plan/Stages.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using tensorc::Size;

/// What is left of `limit` if the function's buffers lie side by side.
static int64_t bytesLeft(Operation *op, int64_t limit) {
  using tensorc::runtime::kWorkspaceAlignment;
  int64_t left = limit - tensorc::plan::getReservedBytes(op->getParentOp());
  std::optional<int64_t> leastPadding;
  for (auto buffer : op->getBlock()->getOps<memref::AllocOp>()) {
    if (auto range = tensorc::plan::getByteRange(buffer.getType())) {
      int64_t padded = llvm::alignTo(range->size(), kWorkspaceAlignment);
      left -= padded;
      leastPadding =
          std::min(leastPadding.value_or(padded), padded - range->size());
    }
  }
  // Whichever buffer comes last needs no padding.
  return left + leastPadding.value_or(0);
}

double tensorc::plan::findSpareWorkspace(Operation *op, int64_t limit) {
  // Up to three new buffers are padded too.
  return limit < 0
             ? INFINITY
             : double(bytesLeft(op, limit) - 3 * runtime::kWorkspaceAlignment);
}

bool tensorc::plan::fitsWorkspace(Operation *op, int64_t limit) {
  return limit < 0 || bytesLeft(op, limit) >= 0;
}

bool tensorc::plan::isTightlyFitted(Operation *function) {
  auto limit = function->getAttrOfType<IntegerAttr>(kFittedAttr);
  return limit && findSpareWorkspace(&function->getRegion(0).front().back(),
                                     limit.getInt()) < 0;
}

static Size largestByHalves(ArrayRef<Size> sizes) {
  if (sizes.size() == 1)
    return sizes.front();
  size_t half = sizes.size() / 2;
  return largestByHalves(sizes.drop_back(half))
      .atLeast(largestByHalves(sizes.take_back(half)));
}

Size tensorc::plan::largestOf(ArrayRef<Size> sizes) {
  llvm::StringSet<> seen;
  SmallVector<Size> distinct;
  for (const Size &size : sizes)
    if (seen.insert(size.toString()).second)
      distinct.push_back(size);
  return distinct.empty() ? 0 : largestByHalves(distinct);
}

void tensorc::plan::eraseBetween(Operation *before, Operation *op) {
  while (op->getPrevNode() != before)
    op->getPrevNode()->erase();
}
