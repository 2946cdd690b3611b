//===- OrderContractions.cpp - Einsums into steps -------------------------===//

#include "lib/Transforms/Tc/OrderContractions.h"

#include "lib/Einsum/Steps.h"
#include "lib/Transforms/Tc/Passes.h"
#include "lib/Transforms/Tc/StepBuilder.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tensorc {
#define GEN_PASS_DEF_ORDERCONTRACTIONS
#include "lib/Transforms/Tc/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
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

  tc::StepBuilder builder(op, network, OpBuilder(op), op.getInputs());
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
