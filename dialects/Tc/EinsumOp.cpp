//===- EinsumOp.cpp - tc.einsum -------------------------------------------===//

#include "dialects/Tc/TcOps.h"
#include "dialects/Tc/Verification.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;

void EinsumOp::build(OpBuilder &builder, OperationState &state,
                     RankedTensorType type, StringRef subscripts,
                     ValueRange inputs, Type computeType,
                     const ContractionPath &path) {
  SmallVector<Attribute> steps;
  for (const std::vector<int64_t> &step : path)
    steps.push_back(builder.getI64ArrayAttr(step));
  build(builder, state, type, subscripts, inputs, /*optimize=*/nullptr,
        steps.empty() ? nullptr : builder.getArrayAttr(steps),
        computeType == type.getElementType() ? nullptr
                                             : TypeAttr::get(computeType));
}

static SmallVector<notation::Shape> shapesOf(TypeRange types) {
  return llvm::map_to_vector(
      types, [](Type type) { return cast<RankedTensorType>(type).getShape(); });
}

notation::Network EinsumOp::getNetwork() {
  return *notation::bindShapes(
      *notation::parseSubscripts(getSubscripts().str()),
      shapesOf(getInputs().getTypes()));
}

notation::Order EinsumOp::getOrder() {
  // Strategy has Optimize's numbers.
  if (!getPath())
    return static_cast<Optimize>(getOptimize().value_or(Strategy::Auto));
  ContractionPath path;
  for (auto step : getPathAttr().getAsRange<ArrayAttr>()) {
    std::vector<int64_t> &positions = path.emplace_back();
    for (auto position : step.getAsRange<IntegerAttr>())
      positions.push_back(position.getInt());
  }
  return path;
}

static LogicalResult verifyConversions(EinsumOp op) {
  Type compute = op.getComputeType();
  SmallVector<std::pair<Type, Type>> conversions;
  for (Value input : op.getInputs())
    conversions.emplace_back(getElementTypeOrSelf(input), compute);
  conversions.emplace_back(compute, op.getType().getElementType());

  for (auto [from, to] : conversions) {
    // (C4)
    for (Type type : {from, to})
      if (failed(verifyElementType(op, type)))
        return failure();
    // (C5)
    if (isa<ComplexType>(from) && !isa<ComplexType>(to))
      return op.emitOpError("would lose the imaginary part in converting ")
             << from << " to " << to;
  }
  return success();
}

LogicalResult EinsumOp::verify() {
  // (C1)
  Result<notation::Subscripts> subscripts =
      notation::parseSubscripts(getSubscripts().str());
  if (!subscripts.ok())
    return emitOpError(subscripts.status().message());

  // (C2)
  Result<notation::Network> network =
      notation::bindShapes(*subscripts, shapesOf(getInputs().getTypes()));
  if (!network.ok())
    return emitOpError(network.status().message());

  // (C3)
  if (failed(verifyResultType(
          getResult(), getType().clone(network->shapeOf(network->output)))))
    return failure();

  if (failed(verifyConversions(*this)))
    return failure();
  if (!getPath())
    return success();

  // (C6)
  if (getOptimize())
    return emitOpError("takes 'optimize' or 'path', but not both");

  // (C7)
  Status path =
      notation::checkPath(*network, std::get<ContractionPath>(getOrder()));
  return path.ok() ? success() : emitOpError(path.message());
}
