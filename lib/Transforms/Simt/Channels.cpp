//===- Channels.cpp - Values that control flow passes on ------------------===//

#include "lib/Transforms/Simt/Channels.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tensorc;

bool simt::isControlFlow(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp>(op);
}

SmallVector<simt::Channel> simt::findChannels(Operation *op) {
  SmallVector<Channel> channels;
  auto yielded = [&](unsigned region, unsigned position) {
    return &op->getRegion(region).front().back().getOpOperand(position);
  };
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    for (BlockArgument argument : loop.getBeforeArguments()) {
      unsigned i = argument.getArgNumber();
      channels.push_back({{&op->getOpOperand(i), yielded(1, i)}, {argument}});
    }
  for (OpResult result : op->getResults()) {
    unsigned i = result.getResultNumber();
    if (auto loop = dyn_cast<scf::ForOp>(op))
      channels.push_back({{&loop.getInitArgsMutable()[i], yielded(0, i)},
                          {loop.getRegionIterArg(i), result}});
    else if (auto loop = dyn_cast<scf::WhileOp>(op))
      channels.push_back(
          {{yielded(0, i + 1)}, {loop.getAfterArguments()[i], result}});
    else if (isa<scf::IfOp>(op))
      channels.push_back({{yielded(0, i), yielded(1, i)}, {result}});
  }
  return channels;
}
