//===- Slice.cpp - The transpose of tc.slice ------------------------------===//
//
// The cotangent goes back among zeros. No op pads, so views repeat it until
// each element lies at its own position, among others, and a mask clears the
// others. For x[1::2] of five elements, and the cotangent a b:
//
//   repeated   a a b b a a b b
//   window           b a a b b
//   masked           0 a 0 b 0
//
//===----------------------------------------------------------------------===//

#include "lib/Gradients/Changes.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::gradients;
using tc::shapeOf;

namespace {
/// The positions that a slice takes along one axis, in increasing order.
struct Positions {
  int64_t axis, extent;
  int64_t first, count, step;
};
} // namespace

static Value repeat(TensorBuilder &b, Value x, const Positions &taken) {
  ArrayRef<int64_t> shape = shapeOf(x);
  auto replaceAxis = [&](ArrayRef<int64_t> extents) {
    SmallVector<int64_t> result(shape.take_front(taken.axis));
    llvm::append_range(result, extents);
    llvm::append_range(result, shape.drop_front(taken.axis + 1));
    return result;
  };
  int64_t period = taken.count * taken.step;
  int64_t start = (period - taken.first % period) % period;
  int64_t periods = (start + taken.extent + period - 1) / period;
  x = b.reshape(x, replaceAxis({1, taken.count, 1}));
  x = tc::BroadcastOp::create(b, x,
                              replaceAxis({periods, taken.count, taken.step}));
  x = b.reshape(x, replaceAxis(periods * period));

  SmallVector<int64_t> offsets(shape.size(), 0), steps(shape.size(), 1);
  offsets[taken.axis] = start;
  return tc::SliceOp::create(b, x, offsets, replaceAxis(taken.extent), steps);
}

static Value mask(TensorBuilder &b, Value x, const Positions &taken) {
  SmallVector<int64_t> shape(shapeOf(x).size() - taken.axis, 1);
  shape.front() = taken.extent;
  Value positions = tc::IotaOp::create(b, shape, ArrayRef<int64_t>{0});
  return b.map(
      {x, positions}, getElementTypeOrSelf(x), [&](ArrayRef<Number> e) {
        ops::Int distance = ops::Int(e[1]) - taken.first;
        Bool isTaken = (distance >= 0) & (distance < taken.count * taken.step) &
                       (distance % taken.step == 0);
        return select(isTaken, e[0], 0);
      });
}

LogicalResult gradients::pullSlice(tc::SliceOp op, Changes &cotangents) {
  TensorBuilder &b = cotangents.b;
  if (llvm::is_contained(op.getSizes(), 0))
    return success();
  Value x = cotangents.of(op);
  ArrayRef<int64_t> shape = shapeOf(op.getInput());
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    int64_t extent = shape[axis], offset = op.getOffsets()[axis];
    int64_t count = op.getSizes()[axis];
    int64_t step = count == 1 ? 1 : op.getSteps()[axis];
    if (step < 0)
      x = b.reverse(x, axis);
    if (ShapedType::isDynamicShape({extent, count})) {
      bool isWhole = ShapedType::isDynamic(count) && std::abs(step) == 1 &&
                     offset == std::min<int64_t>(step, 0);
      if (!isWhole)
        return emitError(op.getLoc(), "cannot differentiate 'tc.slice' in "
                                      "reverse along the dynamic axis ")
               << axis;
    } else if (count < extent) {
      int64_t first = std::min(offset, offset + (count - 1) * step);
      Positions taken{axis, extent, first, count, std::abs(step)};
      x = mask(b, count == 1 ? x : repeat(b, x, taken), taken);
    }
  }
  cotangents.add(op.getInput(), x);
  return success();
}
