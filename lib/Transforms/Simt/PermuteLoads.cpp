//===- PermuteLoads.cpp - Permute pointers in place of values -------------===//

#include "lib/Transforms/Simt/Passes.h"

namespace tensorc {
#define GEN_PASS_DEF_PERMUTELOADS
#include "lib/Transforms/Simt/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;

/// A load that is only permuted becomes a load from permuted pointers.
static void permutePointers(tile::PermuteOp permute) {
  auto load = permute.getSource().getDefiningOp<tile::LoadOp>();
  if (!load || !load->hasOneUse())
    return;
  ImplicitLocOpBuilder b(permute.getLoc(), load);
  for (OpOperand &operand : load->getOpOperands()) {
    Type element = getElementTypeOrSelf(operand.get());
    operand.set(b.createOrFold<tile::PermuteOp>(
        permute.getType().clone(element), operand.get(), permute.getOrder()));
  }
  load.getResult().setType(permute.getType());
  permute.replaceAllUsesWith(load.getResult());
  permute.erase();
}

namespace {
struct PermuteLoads : tensorc::impl::PermuteLoadsBase<PermuteLoads> {
  void runOnOperation() override {
    for (auto kernel : getOperation().getOps<tile::KernelOp>()) {
      kernel.walk(permutePointers);
      simt::eraseDeadOps(kernel);
    }
  }
};
} // namespace
