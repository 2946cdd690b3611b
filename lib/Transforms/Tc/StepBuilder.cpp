//===- StepBuilder.cpp - An einsum's steps as ops -------------------------===//

#include "lib/Transforms/Tc/StepBuilder.h"

#include "dialects/Tc/ElementTypes.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;
using notation::Step;

Type tc::intermediateElement(EinsumOp op, bool isSum) {
  Type compute = op.getComputeType();
  bool widens = isa<FloatType>(compute)
                    ? isSum || compute.isFloat(8)
                    : op.getType().getElementType() != compute;
  return widens ? accumulatorType(compute) : compute;
}

RankedTensorType StepBuilder::intermediateType(const Step &step) {
  return RankedTensorType::get(
      network.shapeOf(step.output),
      intermediateElement(op, step.operands.size() == 1));
}

bool StepBuilder::isWidened(unsigned tensor) {
  return tensor >= network.inputs.size() &&
         getElementTypeOrSelf(tensors[tensor]) != compute;
}

Value StepBuilder::convertToComputeType(Value input) {
  auto type = cast<RankedTensorType>(input.getType());
  if (type.getElementType() == compute)
    return input;
  return EinsumOp::create(builder, op.getLoc(), type.clone(compute), "...->...",
                          input, compute);
}

Value StepBuilder::add(const Step &step, RankedTensorType type) {
  bool isWide = llvm::any_of(
      step.operands, [&](unsigned tensor) { return isWidened(tensor); });
  SmallVector<Value, 2> operands;
  for (unsigned tensor : step.operands)
    operands.push_back(isWide && !isWidened(tensor)
                           ? convertToComputeType(tensors[tensor])
                           : tensors[tensor]);
  return tensors.emplace_back(EinsumOp::create(
      builder, op.getLoc(), type, network.spell(step.inputs, step.output),
      operands, isWide ? tc::accumulatorType(compute) : compute));
}
