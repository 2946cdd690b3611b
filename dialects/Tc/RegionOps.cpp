//===- RegionOps.cpp - tc.pointwise, tc.reduce and tc.scan ----------------===//

#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/TcOps.h"
#include "dialects/Tc/Verification.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;
using notation::formatTuple;

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

/// The types that the elements of `values` have in a region.
static SmallVector<Type> scalarTypesOf(ValueRange values) {
  return llvm::map_to_vector(values, [](Value value) {
    return toSignless(getElementTypeOrSelf(value));
  });
}

static SmallVector<Type> combinerArgumentTypes(ValueRange inputs) {
  SmallVector<Type> types = scalarTypesOf(inputs);
  types.append(scalarTypesOf(inputs));
  return types;
}

static void buildRegion(OpBuilder &builder, OperationState &state,
                        TypeRange arguments, RegionBuilder body) {
  ImplicitLocOpBuilder b(state.location, builder);
  Block *block =
      b.createBlock(state.regions.front().get(), {}, arguments,
                    SmallVector<Location>(arguments.size(), state.location));
  YieldOp::create(b, body(b, block->getArguments()));
}

/// (G3)
static LogicalResult verifyScalarOp(Operation *op) {
  StringRef parent = "in the region of a tc op, which ";
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (!type.isIntOrIndexOrFloat() && !isa<ComplexType>(type))
        return op->emitOpError("uses ")
               << type << " " << parent << "computes on scalars alone";
  if (!op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
      !isMemoryEffectFree(op))
    return op->emitOpError("stands ") << parent << "allows no side effects";
  return success();
}

static LogicalResult verifyRegion(Operation *op, TypeRange arguments) {
  Block &block = op->getRegion(0).front();
  if (TypeRange(block.getArguments()) != arguments)
    return op->emitOpError("needs a region that takes (")
           << arguments << "), but it takes (" << block.getArgumentTypes()
           << ")";

  // (G2)
  auto yield = dyn_cast<YieldOp>(block.back());
  if (!yield)
    return op->emitOpError("needs a region that ends in 'tc.yield', but it "
                           "ends in '")
           << block.back().getName() << "'";
  SmallVector<Type> results = scalarTypesOf(op->getResults());
  if (TypeRange(yield.getValues()) != TypeRange(results))
    return op->emitOpError("needs a region that yields (")
           << results << "), but it yields (" << yield.getOperandTypes() << ")";

  WalkResult walk = block.walk(
      [](Operation *nested) { return WalkResult(verifyScalarOp(nested)); });
  return failure(walk.wasInterrupted());
}

//===----------------------------------------------------------------------===//
// tc.pointwise
//===----------------------------------------------------------------------===//

/// The extent that lies `back` axes before the last one; 1 if there is none.
static int64_t extentFromBack(Value value, size_t back) {
  ArrayRef<int64_t> shape = shapeOf(value);
  return back < shape.size() ? shape[shape.size() - 1 - back] : 1;
}

/// The first of `inputs` that is not repeated along an axis, if there is one. A
/// static extent goes before a dynamic one.
static ValueRange::iterator findDeciding(ValueRange inputs, size_t back) {
  auto found = llvm::find_if(inputs, [&](Value input) {
    return !llvm::is_contained({int64_t(1), kDynamic},
                               extentFromBack(input, back));
  });
  if (found != inputs.end())
    return found;
  return llvm::find_if(
      inputs, [&](Value input) { return extentFromBack(input, back) != 1; });
}

static SmallVector<int64_t> broadcastShape(ValueRange inputs) {
  size_t rank = 0;
  for (Value input : inputs)
    rank = std::max(rank, shapeOf(input).size());
  SmallVector<int64_t> shape(rank, 1);
  for (auto [back, extent] : llvm::enumerate(llvm::reverse(shape)))
    if (auto input = findDeciding(inputs, back); input != inputs.end())
      extent = extentFromBack(*input, back);
  return shape;
}

void PointwiseOp::build(OpBuilder &builder, OperationState &state,
                        ValueRange inputs, TypeRange elements,
                        RegionBuilder body) {
  SmallVector<int64_t> shape = broadcastShape(inputs);
  SmallVector<Type> types = llvm::map_to_vector(elements, [&](Type element) {
    return Type(RankedTensorType::get(shape, element));
  });
  build(builder, state, types, inputs);
  buildRegion(builder, state, scalarTypesOf(inputs), body);
}

/// (C2)
static LogicalResult verifyBroadcasts(PointwiseOp op) {
  ValueRange inputs = op.getInputs();
  for (auto [index, input] : llvm::enumerate(inputs)) {
    for (auto [back, extent] : llvm::enumerate(llvm::reverse(shapeOf(input)))) {
      if (extent == 1 || extent == kDynamic)
        continue;
      auto other = findDeciding(inputs, back);
      int64_t expected = extentFromBack(*other, back);
      if (extent != expected)
        return op.emitOpError("cannot broadcast operand ")
               << other - inputs.begin() << " of shape "
               << formatTuple(shapeOf(*other)) << " with operand " << index
               << " of shape " << formatTuple(shapeOf(input))
               << ": the extents " << expected << " and " << extent
               << " differ, and neither is 1";
    }
  }
  return success();
}

LogicalResult PointwiseOp::verify() {
  // (C1)
  if (getResults().empty())
    return emitOpError("needs at least one result");
  if (failed(verifyElementTypes(*this)) || failed(verifyBroadcasts(*this)))
    return failure();

  // (C3)
  SmallVector<int64_t> shape = broadcastShape(getInputs());
  for (Value result : getResults())
    if (failed(verifyResultType(
            result,
            RankedTensorType::get(shape, getElementTypeOrSelf(result)))))
      return failure();
  return success();
}

/// (C4)
LogicalResult PointwiseOp::verifyRegions() {
  return verifyRegion(*this, scalarTypesOf(getInputs()));
}

//===----------------------------------------------------------------------===//
// tc.reduce and tc.scan
//===----------------------------------------------------------------------===//

/// (C1)
static LogicalResult verifyEqualShapes(Operation *op) {
  if (op->getNumOperands() == 0)
    return op->emitOpError("needs at least one operand");
  ArrayRef<int64_t> shape = shapeOf(op->getOperand(0));
  for (auto [index, input] : llvm::enumerate(op->getOperands()))
    if (failed(verifyCompatibleShape(shapeOf(input), shape)))
      return op->emitOpError("needs operands of one shape, but operand 0 has ")
             << formatTuple(shape) << " and operand " << index << " has "
             << formatTuple(shapeOf(input));
  return success();
}

static bool isConstantOf(Attribute value, Type type) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    auto parts = dyn_cast<ArrayAttr>(value);
    return parts && parts.size() == 2 &&
           isConstantOf(parts[0], complex.getElementType()) &&
           isConstantOf(parts[1], complex.getElementType());
  }
  return isa<IntegerAttr, FloatAttr>(value) &&
         cast<TypedAttr>(value).getType() == type;
}

/// (C3)
static LogicalResult verifyIdentities(Operation *op, ArrayAttr identities) {
  if (identities.size() != op->getNumOperands())
    return op->emitOpError("needs as many identities as operands, ")
           << op->getNumOperands() << ", but has " << identities.size();
  for (auto [index, identity, type] :
       llvm::enumerate(identities, scalarTypesOf(op->getOperands())))
    if (!isConstantOf(identity, type))
      return op->emitOpError("needs ")
             << (isa<ComplexType>(type) ? "the pair of parts of " : "")
             << "a constant of the type " << type << " as identity " << index
             << ", but has " << identity;
  return success();
}

/// (C4)
static LogicalResult verifyResultTypes(Operation *op, TypeRange expected) {
  if (op->getNumResults() != expected.size())
    return op->emitOpError("needs as many results as operands, ")
           << expected.size() << ", but has " << op->getNumResults();
  for (auto [result, type] : llvm::zip_equal(op->getResults(), expected))
    if (failed(verifyResultType(result, type)))
      return failure();
  return success();
}

static SmallVector<Type> reducedTypes(ValueRange inputs,
                                      ArrayRef<int64_t> axes) {
  SmallVector<int64_t> shape;
  for (auto [axis, extent] : llvm::enumerate(shapeOf(inputs.front())))
    if (!llvm::is_contained(axes, static_cast<int64_t>(axis)))
      shape.push_back(extent);
  return llvm::map_to_vector(inputs, [&](Value input) -> Type {
    return RankedTensorType::get(shape, getElementTypeOrSelf(input));
  });
}

void ReduceOp::build(OpBuilder &builder, OperationState &state,
                     ValueRange inputs, ArrayRef<int64_t> axes,
                     ArrayRef<Attribute> identities, RegionBuilder combine) {
  build(builder, state, reducedTypes(inputs, axes), inputs, axes,
        builder.getArrayAttr(identities));
  buildRegion(builder, state, combinerArgumentTypes(inputs), combine);
}

LogicalResult ReduceOp::verify() {
  return failure(
      failed(verifyElementTypes(*this)) || failed(verifyEqualShapes(*this)) ||
      failed(verifyAxes(*this, getAxes(), getInputs().front())) || // (C2)
      failed(verifyIdentities(*this, getIdentities())) ||
      failed(verifyResultTypes(*this, reducedTypes(getInputs(), getAxes()))));
}

/// (C5)
LogicalResult ReduceOp::verifyRegions() {
  return verifyRegion(*this, combinerArgumentTypes(getInputs()));
}

void ScanOp::build(OpBuilder &builder, OperationState &state, ValueRange inputs,
                   int64_t axis, ArrayRef<Attribute> identities,
                   RegionBuilder combine) {
  build(builder, state, TypeRange(inputs), inputs,
        builder.getI64IntegerAttr(axis), builder.getArrayAttr(identities));
  buildRegion(builder, state, combinerArgumentTypes(inputs), combine);
}

LogicalResult ScanOp::verify() {
  int64_t axis = getAxisAttr().getInt();
  return failure(failed(verifyElementTypes(*this)) ||
                 failed(verifyEqualShapes(*this)) ||
                 failed(verifyAxes(*this, axis, getInputs().front())) || // (C2)
                 failed(verifyIdentities(*this, getIdentities())) ||
                 failed(verifyResultTypes(*this, getInputs().getTypes())));
}

/// (C5)
LogicalResult ScanOp::verifyRegions() {
  return verifyRegion(*this, combinerArgumentTypes(getInputs()));
}
