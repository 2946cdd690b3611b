//===- Tensors.cpp - The tensor ops that derivatives are made of ----------===//

#include "lib/Gradients/Tensors.h"

#include "dialects/Tc/TcOps.h"
#include "lib/Transforms/Tc/Scalars.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::gradients;
using tc::shapeOf;

Value TensorBuilder::map(ValueRange inputs, Type element, Formula formula) {
  auto body = [&](ImplicitLocOpBuilder &b, ValueRange arguments) {
    auto numbers = llvm::map_to_vector<4>(
        arguments, [&](Value x) { return Number::widened(b, x); });
    return SmallVector<Value>{formula(numbers).to(element).value};
  };
  return tc::PointwiseOp::create(*this, inputs, element, body).getResult(0);
}

static Number first(ArrayRef<Number> elements) { return elements[0]; }

Value TensorBuilder::convert(Value x, Type element) {
  return getElementTypeOrSelf(x) == element ? x : map(x, element, first);
}

Value TensorBuilder::conjugate(Value x) {
  Type element = getElementTypeOrSelf(x);
  if (!isa<ComplexType>(element))
    return x;
  return map(x, element, [](ArrayRef<Number> z) { return conj(z[0]); });
}

Value TensorBuilder::zerosLike(Value model) {
  Type element = getElementTypeOrSelf(model);
  auto body = [&](ImplicitLocOpBuilder &b, ValueRange) {
    return SmallVector<Value>{tc::createZero(b, element)};
  };
  return spread(
      tc::PointwiseOp::create(*this, ValueRange(), element, body).getResult(0),
      model);
}

Value TensorBuilder::spread(Value x, Value model) {
  if (ShapedType::isDynamicShape(shapeOf(model))) {
    auto body = [](ImplicitLocOpBuilder &, ValueRange elements) {
      return SmallVector<Value>{elements[0]};
    };
    x = tc::PointwiseOp::create(*this, ValueRange{x, model},
                                getElementTypeOrSelf(x), body)
            .getResult(0);
  }
  if (shapeOf(x) == shapeOf(model))
    return x;
  return tc::BroadcastOp::create(*this, x, shapeOf(model));
}

Value TensorBuilder::gather(Value x, Value model) {
  ArrayRef<int64_t> from = shapeOf(x), to = shapeOf(model);
  int64_t added = std::ssize(from) - std::ssize(to);
  SmallVector<int64_t> axes;
  for (int64_t axis = 0; axis < std::ssize(from); ++axis)
    if (from[axis] != 1 && (axis < added || to[axis - added] == 1))
      axes.push_back(axis);
  if (!axes.empty())
    x = keep(sum(x, axes), axes);
  return reshape(x, shapeOf(x).drop_front(added));
}

Value TensorBuilder::reshape(Value x, ArrayRef<int64_t> shape) {
  if (shapeOf(x) == shape)
    return x;
  return tc::ReshapeOp::create(*this, x, shape);
}

Value TensorBuilder::keep(Value reduced, Axes axes) {
  SmallVector<int64_t> shape(shapeOf(reduced));
  for (int64_t axis : axes)
    shape.insert(shape.begin() + axis, 1);
  return reshape(reduced, shape);
}

Value TensorBuilder::reverse(Value x, int64_t axis) {
  ArrayRef<int64_t> shape = shapeOf(x);
  if (shape[axis] == 0 || shape[axis] == 1)
    return x;
  SmallVector<int64_t> offsets(shape.size(), 0), steps(shape.size(), 1);
  offsets[axis] = ShapedType::isDynamic(shape[axis]) ? -1 : shape[axis] - 1;
  steps[axis] = -1;
  return tc::SliceOp::create(*this, x, offsets, shape, steps);
}

Value TensorBuilder::sum(Value x, Axes axes) {
  Type element = widen(getElementTypeOrSelf(x));
  auto complex = dyn_cast<ComplexType>(element);
  Attribute zero = getZeroAttr(complex ? complex.getElementType() : element);
  if (complex)
    zero = getArrayAttr({zero, zero});
  auto add = [](ImplicitLocOpBuilder &b, ValueRange terms) {
    return SmallVector<Value>{tc::createAdd(b, terms[0], terms[1])};
  };
  return tc::ReduceOp::create(*this, convert(x, element), axes, zero, add)
      .getResult(0);
}
