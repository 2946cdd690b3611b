//===- ChainOp.cpp - Nests that share a kernel ----------------------------===//

#include "dialects/Plan/ChainOp.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace tensorc::plan;

LogicalResult ChainOp::verify() {
  for (Operation &op : getBody().front())
    if (!isa<NestOp, memref::AllocOp>(op))
      return emitOpError("may hold only nests and their buffers, but has ")
             << op.getName();
  if (getBody().getOps<NestOp>().empty())
    return emitOpError("needs a nest");
  return success();
}

Operation *tensorc::plan::getKernelOp(Operation *op) {
  auto chain = op->getParentOfType<ChainOp>();
  return chain ? chain : op;
}

SmallVector<Operation *> tensorc::plan::collectKernelOps(Operation *root) {
  SetVector<Operation *> kernels;
  root->walk([&](NestOp nest) { kernels.insert(getKernelOp(nest)); });
  return llvm::to_vector(kernels);
}

#define GET_OP_CLASSES
#include "dialects/Plan/ChainOp.cpp.inc"
