//===- OrderContractions.cpp - Einsums into steps -------------------------===//
//
// Intermediates have the type computed in, with three exceptions, in which that
// type would lose what a single loop nest keeps in its wider accumulator:
//
//  * The sum over one operand's private labels, for f16 and bf16. In "i,j->j"
//    the sum over i may overflow f16 although no element of the result does.
//  * All intermediates of 8-bit floats.
//  * All intermediates of narrow integers when the result has another type, and
//    so sees more than the low bits.
//
// These have the accumulator's type, and the step that reads one computes in
// it.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Tc/OrderContractions.h"

#include "dialects/Tc/ElementTypes.h"
#include "lib/Einsum/Steps.h"
#include "lib/Transforms/Tc/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace tensorc {
#define GEN_PASS_DEF_ORDERCONTRACTIONS
#include "lib/Transforms/Tc/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using notation::Modes;
using notation::Network;
using notation::Step;
using tc::EinsumOp;

/// The strides that the enclosing function gives to `value`, if any.
static ArrayRef<int64_t> declaredStrides(Value value) {
  auto function = dyn_cast<func::FuncOp>(value.getParentBlock()->getParentOp());
  if (!function)
    return {};
  StringRef name = tc::TcDialect::kStrides;
  DenseI64ArrayAttr strides;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    if (argument.getOwner()->isEntryBlock())
      strides = function.getArgAttrOfType<DenseI64ArrayAttr>(
          argument.getArgNumber(), name);
  } else {
    for (OpOperand &use : value.getUses())
      if (isa<func::ReturnOp>(use.getOwner()))
        strides = function.getResultAttrOfType<DenseI64ArrayAttr>(
            use.getOperandNumber(), name);
  }
  return strides ? strides.asArrayRef() : ArrayRef<int64_t>();
}

namespace {
/// Builds an einsum's steps in front of it.
class StepBuilder {
public:
  StepBuilder(EinsumOp op, const Network &network)
      : op(op), network(network), builder(op), compute(op.getComputeType()),
        tensors(op.getInputs()) {}

  RankedTensorType intermediateType(const Step &step);
  Value add(const Step &step, RankedTensorType type);

private:
  bool isWidened(unsigned tensor) {
    return tensor >= network.inputs.size() &&
           getElementTypeOrSelf(tensors[tensor]) != compute;
  }
  Value convertToComputeType(Value input);

  EinsumOp op;
  const Network &network;
  OpBuilder builder;
  Type compute;
  SmallVector<Value> tensors;
};
} // namespace

RankedTensorType StepBuilder::intermediateType(const Step &step) {
  bool widens = isa<FloatType>(compute)
                    ? step.operands.size() == 1 || compute.isFloat(8)
                    : op.getType().getElementType() != compute;
  return RankedTensorType::get(network.shapeOf(step.output),
                               widens ? tc::accumulatorType(compute) : compute);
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

LogicalResult tc::splitIntoSteps(EinsumOp op) {
  Network network = op.getNetwork();
  Result<notation::ContractionTree> tree =
      notation::chooseOrder(network, op.getOrder());
  if (!tree.ok())
    return op.emitError(tree.status().message());

  notation::Layouts layouts{.output = declaredStrides(op)};
  for (Value input : op.getInputs())
    layouts.inputs.push_back(declaredStrides(input));
  std::vector<Step> steps = notation::planSteps(*tree, layouts);
  if (Status sizes = notation::checkIntermediates(network, steps); !sizes.ok())
    return op.emitError(sizes.message());
  if (steps.empty())
    return success();

  StepBuilder builder(op, network);
  for (const Step &step : llvm::drop_end(steps))
    builder.add(step, builder.intermediateType(step));
  op.replaceAllUsesWith(builder.add(steps.back(), op.getType()));
  op.erase();
  return success();
}

namespace {
struct OrderContractions
    : tensorc::impl::OrderContractionsBase<OrderContractions> {
  void runOnOperation() override {
    WalkResult walk = getOperation().walk(
        [](EinsumOp op) { return WalkResult(splitIntoSteps(op)); });
    if (walk.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
