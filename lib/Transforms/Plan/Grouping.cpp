//===- Grouping.cpp - Which linalg ops share a kernel ---------------------===//

#include "lib/Transforms/Plan/Grouping.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tensorc::plan {

/// Each op may bring operands, which cost a kernel registers and parameters.
static constexpr size_t kMaxGroupSize = 16;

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
  auto op = cast<LinalgOp>(operand.getOwner());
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

ArrayRef<OpOperand *> Grouping::getReaders(Value tensor) const {
  auto found = readers.find(tensor);
  if (found == readers.end())
    return {};
  return found->second;
}

bool Grouping::isLive(Operation *op) const {
  return llvm::any_of(op->getResults(),
                      [&](Value result) { return readers.contains(result); });
}

void Grouping::findReaders(Block &body) {
  for (OpOperand &returned : body.getTerminator()->getOpOperands())
    readers[returned.get()].push_back(&returned);
  for (Operation &op : llvm::reverse(body))
    if (isa<LinalgOp>(op) && isLive(&op))
      for (OpOperand &operand : op.getOpOperands())
        if (isLoaded(operand) || isBackground(operand))
          readers[operand.get()].push_back(&operand);
}

/// The elementwise op that alone reads the result of `producer`, each element
/// at one point of its loops.
LinalgOp Grouping::findConsumer(LinalgOp producer) const {
  if (producer->getNumResults() != 1 ||
      isBackground(*producer.getDpsInitOperand(0)))
    return nullptr;
  ArrayRef<OpOperand *> uses = getReaders(producer->getResult(0));
  auto consumer = dyn_cast<LinalgOp>(uses.front()->getOwner());
  if (!consumer || consumer.getNumReductionLoops() != 0)
    return nullptr;
  AffineMap map = consumer.getMatchingIndexingMap(uses.front());
  bool agree = llvm::all_of(uses, [&](OpOperand *use) {
    return use->getOwner() == consumer &&
           consumer.getMatchingIndexingMap(use) == map;
  });
  return agree && map.isPermutation() ? consumer : nullptr;
}

Grouping::Grouping(Block &body) {
  findReaders(body);
  llvm::DenseSet<Operation *> fused;
  for (auto root : body.getOps<LinalgOp>()) {
    if (!isLive(root) || fused.contains(root))
      continue;
    Group &group = groups.emplace_back(Group{root});
    while (LinalgOp consumer = findConsumer(group.back())) {
      if (group.size() == kMaxGroupSize || !fused.insert(consumer).second)
        break;
      group.push_back(consumer);
    }
  }
  // Only at its last op does a group have all its inputs.
  llvm::sort(groups, [](const Group &a, const Group &b) {
    return a.back()->isBeforeInBlock(b.back());
  });
}

} // namespace tensorc::plan
