//===- ViewOps.cpp - tc.iota and the views --------------------------------===//

#include "dialects/Tc/Formulas.h"
#include "dialects/Tc/TcOps.h"
#include "dialects/Tc/Verification.h"

#include "llvm/Support/CheckedArithmetic.h"

#include <algorithm>

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;
using notation::formatTuple;

/// The type of `input`, with another shape.
static RankedTensorType withShape(Value input, ArrayRef<int64_t> shape) {
  return cast<RankedTensorType>(input.getType()).clone(shape);
}

/// That `view` has the given shape and its operand's element type.
static LogicalResult verifyViewType(Operation *view, ArrayRef<int64_t> shape) {
  return failure(
      failed(verifyElementTypes(view)) ||
      failed(verifyResultType(view->getResult(0),
                              withShape(view->getOperand(0), shape))));
}

//===----------------------------------------------------------------------===//
// tc.iota
//===----------------------------------------------------------------------===//

void IotaOp::build(OpBuilder &builder, OperationState &state,
                   ArrayRef<int64_t> shape, ArrayRef<int64_t> axes) {
  build(builder, state, RankedTensorType::get(shape, builder.getI64Type()),
        axes);
}

LogicalResult IotaOp::verify() {
  // (C1)
  if (failed(verifyResultType(
          getResult(), getType().clone(IntegerType::get(getContext(), 64)))))
    return failure();
  // (C2)
  return verifyAxes(*this, getAxes(), getResult());
}

//===----------------------------------------------------------------------===//
// tc.count
//===----------------------------------------------------------------------===//

LogicalResult CountOp::verify() {
  auto number = RankedTensorType::get({}, IntegerType::get(getContext(), 64));
  return failure(failed(verifyResultType(getResult(), number)) ||   // (C1)
                 failed(verifyAxes(*this, getAxes(), getInput()))); // (C2)
}

//===----------------------------------------------------------------------===//
// tc.transpose
//===----------------------------------------------------------------------===//

static SmallVector<int64_t> transposedShape(Value input,
                                            ArrayRef<int64_t> axes) {
  return llvm::map_to_vector(
      axes, [&](int64_t axis) { return shapeOf(input)[axis]; });
}

void TransposeOp::build(OpBuilder &builder, OperationState &state, Value input,
                        ArrayRef<int64_t> axes) {
  build(builder, state, withShape(input, transposedShape(input, axes)), input,
        axes);
}

LogicalResult TransposeOp::verify() {
  // (C1)
  auto all = llvm::to_vector(llvm::seq(getInput().getType().getRank()));
  if (!std::ranges::is_permutation(getAxes(), all))
    return emitOpError("needs the axes [")
           << all << "] in some order, but has [" << getAxes() << "]";
  // (C2)
  return verifyViewType(*this, transposedShape(getInput(), getAxes()));
}

OpFoldResult TransposeOp::fold(FoldAdaptor) {
  return llvm::is_sorted(getAxes()) ? getInput() : OpFoldResult();
}

//===----------------------------------------------------------------------===//
// tc.broadcast
//===----------------------------------------------------------------------===//

void BroadcastOp::build(OpBuilder &builder, OperationState &state, Value input,
                        ArrayRef<int64_t> shape) {
  build(builder, state, withShape(input, shape), input);
}

LogicalResult BroadcastOp::verify() {
  ArrayRef<int64_t> from = shapeOf(getInput()), to = shapeOf(getResult());
  // (C1)
  if (failed(verifyViewType(*this, to)))
    return failure();

  auto refuse = [&] {
    return emitOpError("cannot broadcast its operand of shape ")
           << formatTuple(from) << " to " << formatTuple(to);
  };
  // (C2)
  if (to.size() < from.size())
    return refuse() << ", which has fewer axes";
  // (C3)
  for (auto [extent, target] : llvm::zip_equal(from, to.take_back(from.size())))
    if (extent != target && extent != 1 && extent != kDynamic &&
        target != kDynamic)
      return refuse() << ": the extent " << extent << " is neither " << target
                      << " nor 1";
  return success();
}

OpFoldResult BroadcastOp::fold(FoldAdaptor) {
  return getInput().getType() == getType() ? getInput() : OpFoldResult();
}

//===----------------------------------------------------------------------===//
// tc.reshape
//===----------------------------------------------------------------------===//

void ReshapeOp::build(OpBuilder &builder, OperationState &state, Value input,
                      ArrayRef<int64_t> shape) {
  build(builder, state, withShape(input, shape), input);
}

/// Nothing if the count does not fit.
static std::optional<int64_t> countElements(ArrayRef<int64_t> shape) {
  if (llvm::is_contained(shape, 0))
    return 0;
  int64_t count = 1;
  for (int64_t extent : shape)
    if (llvm::MulOverflow(count, extent, count))
      return std::nullopt;
  return count;
}

LogicalResult ReshapeOp::verify() {
  ArrayRef<int64_t> from = shapeOf(getInput()), to = shapeOf(getResult());
  // (C1)
  if (failed(verifyViewType(*this, to)))
    return failure();

  // (C2); where anything is dynamic, -tc-bind-extents sees to it.
  if (llvm::is_contained(from, kDynamic) || llvm::is_contained(to, kDynamic) ||
      !getTypicalValues(*this).empty())
    return success();
  std::optional<int64_t> before = countElements(from);
  std::optional<int64_t> after = countElements(to);
  if (!before || !after)
    return emitOpError("cannot count the elements of ")
           << formatTuple(before ? to : from) << " in 64 bits";
  if (before != after)
    return emitOpError("cannot give the ")
           << *before << " elements of " << formatTuple(from) << " the shape "
           << formatTuple(to) << ", which has " << *after;
  return success();
}

OpFoldResult ReshapeOp::fold(FoldAdaptor) {
  return getInput().getType() == getType() ? getInput() : OpFoldResult();
}

//===----------------------------------------------------------------------===//
// tc.slice
//===----------------------------------------------------------------------===//

void SliceOp::build(OpBuilder &builder, OperationState &state, Value input,
                    ArrayRef<int64_t> offsets, ArrayRef<int64_t> sizes,
                    ArrayRef<int64_t> steps) {
  build(builder, state, withShape(input, sizes), input, offsets, sizes, steps);
}

static LogicalResult verifyRange(SliceOp op, size_t axis, int64_t extent) {
  int64_t offset = op.getOffsets()[axis], size = op.getSizes()[axis],
          step = op.getSteps()[axis];
  // (C2)
  if (size < 0 && size != kDynamic)
    return op.emitOpError("has the negative size ")
           << size << " along axis " << axis;
  if (step == 0)
    return op.emitOpError("has a step of 0 along axis ") << axis;
  if (size == 0 || size == kDynamic || extent == kDynamic ||
      !getTypicalValues(op).empty())
    return success();

  // (C3)
  auto isWithin = [&](std::optional<int64_t> position) {
    return position && *position >= 0 && *position < extent;
  };
  if (isWithin(offset) && isWithin(llvm::checkedMulAdd(size - 1, step, offset)))
    return success();
  return op.emitOpError("leaves axis ")
         << axis << ", of extent " << extent << ", with the offset " << offset
         << ", the size " << size << " and the step " << step;
}

LogicalResult SliceOp::verify() {
  ArrayRef<int64_t> shape = shapeOf(getInput());
  // (C1)
  for (auto [name, list] :
       {std::pair("offsets", getOffsets()), std::pair("sizes", getSizes()),
        std::pair("steps", getSteps())})
    if (list.size() != shape.size())
      return emitOpError("needs as many ")
             << name << " as " << formatTuple(shape) << " has axes, but has ["
             << list << "]";

  for (auto [axis, extent] : llvm::enumerate(shape))
    if (failed(verifyRange(*this, axis, extent)))
      return failure();
  // (C4)
  if (shapeOf(getResult()) != getSizes())
    return emitOpError("gives ")
           << withShape(getInput(), getSizes())
           << ", but its result has the type " << getType();
  return verifyViewType(*this, getSizes());
}

/// A slice of full size takes all elements, in order unless it goes backwards.
OpFoldResult SliceOp::fold(FoldAdaptor) {
  for (auto [size, step] : llvm::zip_equal(getSizes(), getSteps()))
    if (size == kDynamic || (size > 1 && step < 0) ||
        (*this)->hasAttr(kFormulasAttr))
      return {};
  return getInput().getType() == getType() ? getInput() : OpFoldResult();
}
