//===- Lineage.cpp - What each tensor is computed from --------------------===//

#include "lib/Transforms/Plan/Lineage.h"

#include "dialects/Tc/TcOps.h"
#include "lib/Transforms/Plan/Views.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tensorc::plan {

/// These bound the work that is repeated, and so keep the total linear.
static constexpr int kMaxRecomputedLoads = 4;
static constexpr int kMaxRecomputedOps = 48;
static constexpr int kMaxPrologueOps = 8;

bool Lineage::isRecomputable() const {
  return !reduction && loads <= kMaxRecomputedLoads && ops <= kMaxRecomputedOps;
}

bool Lineage::isPrologue() const {
  return isCheap() && loads == 1 && ops <= kMaxPrologueOps &&
         !hasScalarArgument;
}

int countScalarArguments(Operation *op) {
  int count = 0;
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands()) {
      auto scalar =
          dyn_cast_if_present<BlockArgument>(getUniformValue(operand));
      count += scalar && scalar.getOwner() == op->getBlock();
    }
  });
  return count;
}

/// Whether `op` takes more than a few instructions.
bool isCostly(Operation *op) {
  if (isa<math::MathDialect>(op->getDialect()))
    return !isa<math::AbsFOp, math::AbsIOp, math::CopySignOp, math::FmaOp,
                math::IsNaNOp>(op);
  if (isa<complex::ComplexDialect>(op->getDialect()))
    return !isa<complex::AddOp, complex::SubOp, complex::MulOp, complex::NegOp,
                complex::ConjOp, complex::CreateOp, complex::ReOp,
                complex::ImOp>(op);
  return op->getNumRegions() != 0 ||
         isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::RemFOp,
             arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp,
             arith::CeilDivSIOp, arith::CeilDivUIOp>(op);
}

static int64_t countElements(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getNumElements();
}

/// Adds the tree of an operand that is not broadcast, or no epilogue.
static void addSubtree(Lineage &lineage, const Lineage &operand) {
  if (!lineage.reduction ||
      (operand.reduction &&
       lineage.reduction->isBeforeInBlock(operand.reduction)))
    lineage.reduction = operand.reduction;
  lineage.needsRows |= operand.needsRows;
  lineage.loads =
      std::min(lineage.loads + operand.loads, kMaxRecomputedLoads + 1);
  lineage.ops = std::min(lineage.ops + operand.ops, kMaxRecomputedOps + 1);
  lineage.hasCostlyOp |= operand.hasCostlyOp;
  lineage.hasScalarArgument |= operand.hasScalarArgument;
}

Lineage Lineages::tracePointwise(Operation *op) const {
  Lineage lineage{.loads = 0,
                  .hasScalarArgument = countScalarArguments(op) != 0};
  cast<LinalgOp>(op).getBlock()->walk([&](Operation *scalar) {
    if (scalar->hasTrait<OpTrait::ConstantLike>() ||
        scalar->hasTrait<OpTrait::IsTerminator>())
      return;
    ++lineage.ops;
    lineage.hasCostlyOp |= isCostly(scalar);
  });
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isLoaded(operand))
      continue;
    Lineage source = of(operand.get().getDefiningOp());
    if (source.reduction &&
        countElements(operand.get()) != countElements(op->getResult(0)))
      source = {.needsRows = isCombiner(source.reduction)};
    addSubtree(lineage, source);
  }
  if (lineage.needsRows)
    lineage.reduction = nullptr;
  return lineage;
}

Lineages::Lineages(Block &body) {
  for (Operation &op : body)
    add(op);
}

void Lineages::add(Operation &op) {
  if (!isa<LinalgOp, tc::ScanOp>(op) ||
      (isView(&op) && of(op.getOperand(0).getDefiningOp()).isInMemory))
    return;
  Lineage lineage;
  if (isa<tc::ScanOp>(op))
    lineage = {.needsRows = true, .ops = kMaxRecomputedOps + 1};
  else if (isReduction(&op))
    lineage.reduction = &op;
  else if (!hasBackground(&op))
    lineage = tracePointwise(&op);
  lineages[&op] = lineage;
}

Lineage Lineages::of(Operation *op) const {
  return lineages.lookup_or(op, Lineage{.isInMemory = true});
}

} // namespace tensorc::plan
