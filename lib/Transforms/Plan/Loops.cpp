//===- Loops.cpp - Linalg ops and scans as loops over tensors -------------===//

#include "lib/Transforms/Plan/Loops.h"

#include "dialects/Tc/TcOps.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tensorc::plan {

SmallVector<int64_t> getLoopExtents(Operation *op) {
  if (auto structured = dyn_cast<LinalgOp>(op))
    return structured.getStaticLoopRanges();
  return llvm::to_vector(cast<ShapedType>(op->getResultTypes()[0]).getShape());
}

SmallVector<unsigned> getReducedLoops(Operation *op) {
  SmallVector<unsigned> loops;
  if (auto structured = dyn_cast<LinalgOp>(op))
    structured.getReductionDims(loops);
  return loops;
}

Modes getAxisModes(OpOperand &operand, const Modes &loops) {
  auto op = dyn_cast<LinalgOp>(operand.getOwner());
  if (!op)
    return loops;
  Modes axes;
  for (AffineExpr index : op.getMatchingIndexingMap(&operand).getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    axes.push_back(loop ? loops[loop.getPosition()] : kNoMode);
  }
  return axes;
}

Modes getAxisModes(OpResult result, const Modes &loops) {
  auto op = dyn_cast<LinalgOp>(result.getOwner());
  return op ? getAxisModes(*op.getTiedOpOperand(result), loops) : loops;
}

Modes getLoopModes(OpResult result, const Modes &axes) {
  auto op = dyn_cast<LinalgOp>(result.getOwner());
  if (!op)
    return axes;
  AffineMap map = op.getIndexingMapMatchingResult(result);
  Modes loops(map.getNumDims(), kNoMode);
  for (auto [index, mode] : llvm::zip_equal(map.getResults(), axes))
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      loops[loop.getPosition()] = mode;
  return loops;
}

bool isReduction(Operation *op) { return !getReducedLoops(op).empty(); }

bool isCombiner(Operation *op) {
  return op->hasAttr(tc::TcDialect::kCombiner) && isReduction(op);
}

bool isContraction(Operation *op) {
  return isReduction(op) && !isCombiner(op) &&
         cast<LinalgOp>(op).getNumDpsInputs() > 1;
}

Value getUniformValue(Value value) {
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  if (!tensor)
    return value;
  auto fill = value.getDefiningOp<linalg::FillOp>();
  if (fill && fill.value().getType() == tensor.getElementType())
    return fill.value();
  return nullptr;
}

bool isLoaded(OpOperand &operand) {
  auto op = dyn_cast<LinalgOp>(operand.getOwner());
  if (!op)
    return true;
  // A reduction keeps every tensor input as a factor, so that it has one.
  if (op.getNumReductionLoops() != 0 && op.isDpsInput(&operand))
    return isa<RankedTensorType>(operand.get().getType());
  return op.payloadUsesValueFromOperand(&operand) &&
         !getUniformValue(operand.get());
}

bool isBackground(OpOperand &operand) {
  auto op = dyn_cast<LinalgOp>(operand.getOwner());
  if (!op || !op.isDpsInit(&operand))
    return false;
  llvm::SmallDenseSet<AffineExpr> seen;
  for (auto [index, size] :
       llvm::zip_equal(op.getMatchingIndexingMap(&operand).getResults(),
                       op.getShape(&operand)))
    if (size > 1 && (!isa<AffineDimExpr>(index) || !seen.insert(index).second))
      return true;
  return false;
}

bool hasBackground(Operation *op) {
  return llvm::any_of(op->getOpOperands(), isBackground);
}

} // namespace tensorc::plan
