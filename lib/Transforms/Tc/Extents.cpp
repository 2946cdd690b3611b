//===- Extents.cpp - What each `?` of a function is -----------------------===//

#include "lib/Transforms/Tc/Extents.h"

#include "runtime/InputLimits.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;
using notation::formatTuple;

std::optional<unsigned> tc::getOldResult(func::FuncOp function,
                                         unsigned argument) {
  auto result =
      function.getArgAttrOfType<IntegerAttr>(argument, TcDialect::kOldResult);
  return result ? std::optional<unsigned>(result.getInt()) : std::nullopt;
}

void Extents::addTensor(Value value) {
  if (!isa<RankedTensorType>(value.getType()))
    return;
  tensors.push_back(value);
  firstClasses[value] = classes.size();
  for (auto [axis, extent] : llvm::enumerate(shapeOf(value)))
    classes.push_back(
        {unsigned(classes.size()),
         extent == kDynamic ? std::nullopt : std::optional<Size>(extent),
         {{value, unsigned(axis)}}});
}

unsigned Extents::findClass(Axis axis) const {
  unsigned found = firstClasses.at(axis.tensor) + axis.position;
  while (classes[found].parent != found)
    found = classes[found].parent;
  return found;
}

SizeList Extents::getShape(Value tensor) const {
  SizeList shape;
  for (unsigned axis = 0; axis < shapeOf(tensor).size(); ++axis)
    shape.push_back(*classes[findClass({tensor, axis})].size);
  return shape;
}

SizeList Extents::getStarts(SliceOp slice) const {
  SizeList starts = slice.getOffsets();
  for (auto [start, extent] :
       llvm::zip_equal(starts, getShape(slice.getInput())))
    if (start.typical() < 0)
      start += extent;
  return starts;
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

/// Of the axes that nothing else decides, the last takes what is left. Each of
/// the others, if it is the nth `?`, has the extent of the operand's nth.
std::optional<Size> Extents::computeReshaped(ReshapeOp op, unsigned axis) {
  SizeList dynamic;
  Size elements = 1, others = 1;
  for (auto [position, extent] : llvm::enumerate(shapeOf(op.getInput()))) {
    std::optional<Size> size = resolve({op.getInput(), unsigned(position)});
    if (!size)
      return std::nullopt;
    elements *= *size;
    if (extent == kDynamic)
      dynamic.push_back(*size);
  }
  ArrayRef<int64_t> shape = shapeOf(op);
  for (unsigned other = shape.size(); other-- > 0;) {
    if (other > axis && !sizeOf({op, other})) {
      size_t nth = llvm::count(shape.take_front(axis), kDynamic);
      return nth < dynamic.size() ? std::optional(dynamic[nth]) : std::nullopt;
    }
    std::optional<Size> size = other == axis ? Size(1) : resolve({op, other});
    if (!size)
      return std::nullopt;
    others *= *size;
  }
  return elements.exactlyOver(others).value_or(elements.over(others));
}

/// All that lie from the offset on, in the direction of the step.
std::optional<Size> Extents::computeSliced(SliceOp op, unsigned axis) {
  if (op.getSizes()[axis] != kDynamic)
    return op.getSizes()[axis];
  std::optional<Size> extent = resolve({op.getInput(), axis});
  if (!extent)
    return std::nullopt;
  int64_t offset = op.getOffsets()[axis], step = op.getSteps()[axis];
  Size start = offset < 0 ? *extent + offset : offset;
  Size ahead = step > 0 ? *extent - start : start + 1;
  Size size = ahead.piecesOf(std::abs(step));
  return ahead == *extent ? size : size.atLeast(0);
}

std::optional<Size> Extents::resolve(Axis axis) {
  Class &own = classes[findClass(axis)];
  if (own.size || own.isResolving)
    return own.size;
  own.isResolving = true;
  for (auto [tensor, position] : own.members) {
    if (auto reshape = tensor.getDefiningOp<ReshapeOp>(); reshape && !own.size)
      own.size = computeReshaped(reshape, position);
    if (auto slice = tensor.getDefiningOp<SliceOp>(); slice && !own.size)
      own.size = computeSliced(slice, position);
  }
  own.isResolving = false;
  // Each view may double a formula, so a long one goes no further.
  if (own.size && own.size->toString().size() > runtime::kMaxExtentBytes) {
    overgrown = overgrown.value_or(axis);
    own.size = 1;
  }
  return own.size;
}

//===----------------------------------------------------------------------===//
// Requirements
//===----------------------------------------------------------------------===//

LogicalResult Extents::require(Operation *op,
                               runtime::Requirement requirement) {
  Size excess = requirement.actual - requirement.needed;
  if (!excess.isStatic()) {
    requirements.push_back(std::move(requirement));
    return success();
  }
  if (requirement.isExact ? excess == 0 : excess.typical() >= 0)
    return success();
  return op->emitOpError("cannot run: ")
         << requirement.subject << " is " << requirement.actual.toString()
         << ", but must be " << (requirement.isExact ? "" : "at least ")
         << requirement.needed.toString() << requirement.reason;
}

/// By an argument that has the extent, if there is one.
std::string Extents::describe(Axis axis) const {
  for (Axis member : classes[findClass(axis)].members)
    if (isa<BlockArgument>(member.tensor))
      axis = member;
  auto argument = dyn_cast<BlockArgument>(axis.tensor);
  return "the extent of " +
         (argument ? "argument " + std::to_string(argument.getArgNumber())
                   : "a tensor of shape " + formatTuple(shapeOf(axis.tensor))) +
         " on axis " + std::to_string(axis.position);
}

LogicalResult Extents::requireForReshape(ReshapeOp op) {
  return require(op, {getShape(op.getInput()).product(), getShape(op).product(),
                      /*isExact=*/true,
                      "the number of elements of a tensor of shape " +
                          formatTuple(shapeOf(op.getInput())),
                      " for its reshape to " + formatTuple(shapeOf(op))});
}

LogicalResult Extents::requireForSlice(SliceOp op, unsigned axis) {
  Axis from = {op.getInput(), axis}, to = {op, axis};
  Size size = *computeSliced(op, axis);
  if (failed(require(op, {*sizeOf(to), size, /*isExact=*/true, describe(to),
                          " to match a slice along " + describe(from)})))
    return failure();
  if (!size.isStatic() || size == 0)
    return success();

  // Both ends count from the front, or both from the back.
  int64_t first = op.getOffsets()[axis];
  int64_t last = (first + (size - 1) * op.getSteps()[axis]).typical();
  if ((first < 0) != (last < 0) && !sizeOf(from)->isStatic())
    return op.emitOpError("leaves axis ")
           << axis << " whatever its extent, with the offset " << first
           << ", the size " << size.typical() << " and the step "
           << op.getSteps()[axis];
  int64_t needed =
      first < 0 ? -std::min(first, last) : std::max(first, last) + 1;
  return require(op, {*sizeOf(from), needed, /*isExact=*/false, describe(from),
                      " for a slice of it"});
}

LogicalResult Extents::requireForConstantIndices(linalg::LinalgOp op) {
  for (OpOperand &operand : op->getOpOperands())
    for (auto [position, index] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      if (index != 0)
        continue;
      Axis axis = {operand.get(), unsigned(position)};
      Size extent = *sizeOf(axis);
      if (!extent.isStatic() &&
          failed(require(op, {extent, 1, /*isExact=*/false, describe(axis),
                              " to be indexed by 0"})))
        return failure();
    }
  return success();
}

FailureOr<Extents> Extents::infer(func::FuncOp function) {
  Extents extents;
  Block &body = function.front();
  for (Value argument : body.getArguments())
    extents.addTensor(argument);
  for (Operation &op : body) {
    for (Value result : op.getResults())
      extents.addTensor(result);
    if (failed(extents.equateAxes(&op)))
      return failure();
  }

  OperandRange results = body.getTerminator()->getOperands();
  SmallVector<Value> inputs;
  for (BlockArgument argument : body.getArguments()) {
    if (auto result = getOldResult(function, argument.getArgNumber()))
      extents.equateShapes(argument, results[*result]);
    else
      inputs.push_back(argument);
  }
  if (failed(extents.equateAxes(body.getTerminator())))
    return failure();

  auto forEachAxis = [](ValueRange values, function_ref<void(Axis)> visit) {
    for (Value value : values)
      for (unsigned axis = 0; axis < shapeOf(value).size(); ++axis)
        visit({value, axis});
  };
  auto giveSymbol = [&](Axis axis) {
    if (std::optional<Size> &size = extents.sizeOf(axis); !size)
      size = Size::symbol(extents.symbols++);
  };
  auto resolve = [&](Axis axis) { extents.resolve(axis); };
  forEachAxis(inputs, giveSymbol);
  forEachAxis(extents.tensors, resolve);
  forEachAxis(results, [&](Axis axis) {
    resolve(axis);
    giveSymbol(axis);
  });
  std::optional<Axis> unknown;
  forEachAxis(extents.tensors, [&](Axis axis) {
    if (!extents.resolve(axis) && !unknown)
      unknown = axis;
  });
  if (std::optional<Axis> axis = extents.overgrown)
    return emitError(axis->tensor.getLoc(), "the extent on axis ")
           << axis->position
           << " follows from too many slices and reshapes: its formula passes "
              "the limit of "
           << runtime::kMaxExtentBytes << " bytes";
  if (unknown)
    return emitError(unknown->tensor.getLoc(), "nothing decides the extent of ")
           << unknown->tensor.getType() << " on axis " << unknown->position
           << ": it must be that of an axis of an input or a result";

  for (auto op : body.getOps<ReshapeOp>())
    if (failed(extents.requireForReshape(op)))
      return failure();
  for (auto op : body.getOps<SliceOp>())
    for (unsigned axis = 0; axis < op.getSizes().size(); ++axis)
      if (failed(extents.requireForSlice(op, axis)))
        return failure();
  for (auto op : body.getOps<linalg::LinalgOp>())
    if (failed(extents.requireForConstantIndices(op)))
      return failure();
  return extents;
}
