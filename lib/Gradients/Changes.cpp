//===- Changes.cpp - The derivative of each tensor op ---------------------===//

#include "lib/Gradients/Changes.h"

#include "lib/Gradients/PluginOps.h"
#include "lib/Gradients/Regions.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::gradients;
using tc::shapeOf;

void Changes::add(Value tensor, Value term) {
  Type element = getElementTypeOrSelf(tensor);
  Value &sum = sums[tensor];
  sum = sum ? b.map({sum, term}, element,
                    [](ArrayRef<Number> x) { return x[0] + x[1]; })
            : b.convert(term, element);
  if (shapeOf(sum) != shapeOf(tensor))
    sum = b.spread(sum, tensor);
}

/// Fills a region, from the elements of an op's inputs and those of their
/// changes. A null change or result stands for zero.
using Derive = function_ref<FailureOr<SmallVector<Value>>(
    ImplicitLocOpBuilder &, ValueRange, ArrayRef<Value>)>;

/// A tc.pointwise of the inputs of `op` and the changes of `changing`. Those of
/// its results that are zero are null.
static FailureOr<SmallVector<Value>>
createDerivative(tc::PointwiseOp op, ValueRange changing, Changes &changes,
                 TypeRange elements, Derive derive) {
  SmallVector<Value> inputs(op.getInputs());
  for (Value tensor : changing)
    if (Value change = changes.of(tensor))
      inputs.push_back(change);

  FailureOr<SmallVector<Value>> derived;
  auto body = [&](ImplicitLocOpBuilder &b, ValueRange arguments) {
    size_t next = op.getNumOperands();
    auto given = llvm::map_to_vector(changing, [&](Value tensor) {
      return changes.of(tensor) ? arguments[next++] : Value();
    });
    derived = derive(b, arguments.take_front(op.getNumOperands()), given);
    SmallVector<Value> yielded;
    for (auto [index, type] : llvm::enumerate(elements)) {
      Value value = succeeded(derived) ? (*derived)[index] : Value();
      yielded.push_back(
          (value ? Number(b, value).to(type) : Number::zero(b, type)).value);
    }
    return yielded;
  };
  auto derivative = tc::PointwiseOp::create(changes.b, inputs, elements, body);
  if (succeeded(derived))
    for (auto [value, result] : llvm::zip(*derived, derivative.getResults()))
      value = value ? result : Value();
  return derived;
}

static LogicalResult pushPointwise(tc::PointwiseOp op, Changes &tangents) {
  auto elements = llvm::map_to_vector(op.getResults(), [](Value result) {
    return getElementTypeOrSelf(result);
  });
  FailureOr<SmallVector<Value>> pushed = createDerivative(
      op, op.getInputs(), tangents, elements,
      [&](ImplicitLocOpBuilder &b, ValueRange inputs, ArrayRef<Value> given) {
        return pushThroughRegion(b, op.getRegion().front(), inputs, given);
      });
  if (failed(pushed))
    return failure();
  for (auto [result, tangent] : llvm::zip(op.getResults(), *pushed))
    if (tangent)
      tangents.add(result, tangent);
  return success();
}

static LogicalResult pullPointwise(tc::PointwiseOp op, unsigned operand,
                                   Changes &cotangents) {
  Value input = op.getOperand(operand);
  Type element = getElementTypeOrSelf(input);
  // What is still to be summed is not rounded yet.
  if (shapeOf(input) != op.getShape())
    element = widen(element);
  FailureOr<SmallVector<Value>> pulled = createDerivative(
      op, op.getResults(), cotangents, element,
      [&](ImplicitLocOpBuilder &b, ValueRange inputs,
          ArrayRef<Value> given) -> FailureOr<SmallVector<Value>> {
        FailureOr<Value> cotangent = pullThroughRegion(
            b, op.getRegion().front(), inputs, operand, given);
        if (failed(cotangent))
          return failure();
        return SmallVector<Value>{*cotangent};
      });
  if (succeeded(pulled) && pulled->front())
    cotangents.add(input, cotangents.b.gather(pulled->front(), input));
  return pulled;
}

/// A copy of `op`, which has one operand and one result, that works on `x`.
static Value applyTo(TensorBuilder &b, Operation *op, Value x) {
  Operation *copy = b.clone(*op);
  copy->setOperand(0, x);
  return copy->getResult(0);
}

LogicalResult gradients::refuse(Operation *op) {
  InFlightDiagnostic error = emitError(op->getLoc(), "cannot differentiate '")
                             << op->getName() << "'";
  if (isa<tc::ScanOp>(op))
    error << " unless it is a sum";
  if (llvm::is_contained({"linalg", "tensor"},
                         op->getName().getDialectNamespace()))
    error << ": an op that is lowered to it needs a derivative rule";
  return error;
}

LogicalResult gradients::push(Operation *op, Changes &tangents) {
  if (auto ruled = dyn_cast<compiler::DerivativeInterface>(op))
    return pushByRule(ruled, tangents);
  if (auto pointwise = dyn_cast<tc::PointwiseOp>(op))
    return pushPointwise(pointwise, tangents);
  if (auto einsum = dyn_cast<tc::EinsumOp>(op)) {
    pushEinsum(einsum, tangents);
    return success();
  }
  bool isLinear =
      isa<tc::TransposeOp, tc::BroadcastOp, tc::ReshapeOp, tc::SliceOp>(op) ||
      isSum(op);
  if (!isLinear) {
    auto reduce = dyn_cast<tc::ReduceOp>(op);
    return reduce ? pushReduce(reduce, tangents) : refuse(op);
  }
  TensorBuilder &b = tangents.b;
  Value result = op->getResult(0), tangent = tangents.of(op->getOperand(0));
  tangents.add(result, b.spread(applyTo(b, op, tangent), result));
  return success();
}

/// The transpose of a view other than a slice, or of a running sum. Null for
/// any other op.
static Value transposeLinear(TensorBuilder &b, Operation *op, Value cotangent) {
  Value input = op->getOperand(0);
  if (auto transpose = dyn_cast<tc::TransposeOp>(op)) {
    SmallVector<int64_t> inverse(transpose.getAxes().size());
    for (auto [position, axis] : llvm::enumerate(transpose.getAxes()))
      inverse[axis] = static_cast<int64_t>(position);
    return tc::TransposeOp::create(b, cotangent, inverse);
  }
  if (isa<tc::BroadcastOp>(op))
    return b.gather(cotangent, input);
  if (isa<tc::ReshapeOp>(op))
    return b.spread(tc::ReshapeOp::create(b, cotangent, shapeOf(input)), input);
  if (auto scan = dyn_cast<tc::ScanOp>(op); scan && isSum(scan)) {
    auto axis = static_cast<int64_t>(scan.getAxis());
    return b.reverse(applyTo(b, scan, b.reverse(cotangent, axis)), axis);
  }
  return nullptr;
}

LogicalResult gradients::pull(OpOperand &operand, Changes &cotangents) {
  Operation *op = operand.getOwner();
  if (auto ruled = dyn_cast<compiler::DerivativeInterface>(op))
    return pullByRule(ruled, operand.getOperandNumber(), cotangents);
  if (auto pointwise = dyn_cast<tc::PointwiseOp>(op))
    return pullPointwise(pointwise, operand.getOperandNumber(), cotangents);
  if (auto einsum = dyn_cast<tc::EinsumOp>(op)) {
    pullEinsum(einsum, operand.getOperandNumber(), cotangents);
    return success();
  }
  if (auto reduce = dyn_cast<tc::ReduceOp>(op))
    return pullReduce(reduce, operand.getOperandNumber(), cotangents);
  if (auto slice = dyn_cast<tc::SliceOp>(op))
    return pullSlice(slice, cotangents);
  Value pulled =
      transposeLinear(cotangents.b, op, cotangents.of(op->getResult(0)));
  if (!pulled)
    return refuse(op);
  cotangents.add(operand.get(), pulled);
  return success();
}
