//===- ExposeAddresses.cpp - Addresses that can be recomputed -------------===//

#include "lib/Transforms/Simt/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

namespace tensorc {
#define GEN_PASS_DEF_EXPOSEADDRESSES
#include "lib/Transforms/Simt/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;

/// The scalar that all of `tile` equals, if that is plain to see.
static Value findScalar(ImplicitLocOpBuilder &b, Value tile) {
  if (auto splat = tile.getDefiningOp<tile::SplatOp>())
    return splat.getValue();
  if (SplatElementsAttr splat; matchPattern(tile, m_Constant(&splat)))
    return arith::ConstantOp::create(b, splat.getSplatValue<TypedAttr>());
  return {};
}

/// If each iteration moves the carried tile at `position` by one distance for
/// all elements, carries the total distance in its place.
static void carryDistance(scf::ForOp loop, unsigned position) {
  BlockArgument carried = loop.getRegionIterArg(position);
  OpOperand &initial = loop.getInitArgsMutable()[position];
  OpOperand &yielded = (*loop.getYieldedValuesMutable())[position];
  Operation *move = yielded.get().getDefiningOp();
  if (!simt::isTile(carried) ||
      !isa_and_present<tile::AddPtrOp, arith::AddIOp>(move) ||
      move->getOperand(0) != carried)
    return;
  ImplicitLocOpBuilder b(move->getLoc(), move);
  Value step = findScalar(b, move->getOperand(1));
  if (!step)
    return;

  Type tileType = carried.getType();
  bool isPointer = isa<tile::AddPtrOp>(move);
  if (isPointer && !step.getType().isInteger(64))
    step = arith::ExtSIOp::create(b, b.getI64Type(), step);
  Value first = initial.get();
  for (Value distance : {Value(carried), Value(loop.getResult(position))}) {
    distance.setType(step.getType());
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(distance);
    auto splat = tile::SplatOp::create(
        b, tile::withElement(tileType, step.getType()), distance);
    Value moved = isPointer ? Value(tile::AddPtrOp::create(b, first, splat))
                            : arith::AddIOp::create(b, first, splat);
    distance.replaceAllUsesExcept(moved, splat);
  }
  yielded.set(arith::AddIOp::create(b, carried, step));
  b.setInsertionPoint(loop);
  initial.set(arith::ConstantOp::create(b, b.getZeroAttr(step.getType())));
}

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
struct ExposeAddresses : tensorc::impl::ExposeAddressesBase<ExposeAddresses> {
  void runOnOperation() override {
    for (auto kernel : getOperation().getOps<tile::KernelOp>()) {
      kernel.walk([](scf::ForOp loop) {
        for (unsigned position : llvm::seq(loop.getNumResults()))
          carryDistance(loop, position);
      });
      kernel.walk(permutePointers);
      simt::eraseDeadOps(kernel);
    }
  }
};
} // namespace
