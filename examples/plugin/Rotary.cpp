//===- Rotary.cpp - An op that lowers to linalg ---------------------------===//
//
// The features are split into two halves, and one generic gives both:
//
//   y[p, h, 0, i] = x[p, h, 0, i] * cos(angle) - x[p, h, 1, i] * sin(angle)
//   y[p, h, 1, i] = x[p, h, 1, i] * cos(angle) + x[p, h, 0, i] * sin(angle)
//
//===----------------------------------------------------------------------===//

#include "Demo.h"

#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

#include <cmath>

using namespace mlir;
using namespace demo;

namespace {
enum Axis { Position, Head, Half, Feature, Axes };
} // namespace

static constexpr double kBase = 10000;

LogicalResult RotaryOp::verify() {
  if (getType().isDynamicDim(2) || getType().getDimSize(2) % 2 != 0)
    return emitOpError("needs an even, static number of features, but has ")
           << getType();
  return success();
}

static Value takeHalf(ImplicitLocOpBuilder &b, Value halves, int64_t which) {
  SmallVector<OpFoldResult> offsets(Axes, b.getIndexAttr(0));
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(b, b.getLoc(), halves);
  SmallVector<OpFoldResult> steps(Axes, b.getIndexAttr(1));
  offsets[Half] = b.getIndexAttr(which);
  sizes[Half] = b.getIndexAttr(1);
  return tensor::ExtractSliceOp::create(b, halves, offsets, sizes, steps);
}

/// One element of the result, from those of both halves.
static Value turn(ImplicitLocOpBuilder &b, Value first, Value second,
                  int64_t pairs, bool inverse) {
  auto number = [&](double value) -> Value {
    return arith::ConstantOp::create(b, b.getF32FloatAttr(value));
  };
  auto index = [&](Axis axis) -> Value {
    return arith::SIToFPOp::create(
        b, b.getF32Type(),
        arith::IndexCastOp::create(b, b.getI32Type(),
                                   linalg::IndexOp::create(b, axis)));
  };
  auto times = [&](Value x, Value y) -> Value {
    return arith::MulFOp::create(b, x, y);
  };
  Value frequency = math::ExpOp::create(
      b, times(index(Feature), number(-std::log(kBase) / double(pairs))));
  Value angle = times(index(Position), frequency);
  Value sine = times(math::SinOp::create(b, angle), number(inverse ? -1 : 1));

  Value isFirst = arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ,
                                        index(Half), number(0));
  Value own = arith::SelectOp::create(b, isFirst, first, second);
  Value other = arith::SelectOp::create(
      b, isFirst, arith::NegFOp::create(b, second), first);
  Value kept = times(own, math::CosOp::create(b, angle));
  return arith::AddFOp::create(b, kept, times(other, sine));
}

FailureOr<SmallVector<Value>> RotaryOp::lower(ImplicitLocOpBuilder &b) {
  ArrayRef<int64_t> shape = getType().getShape();
  // MLIR takes no slice of an empty tensor.
  if (llvm::is_contained(shape, 0))
    return SmallVector<Value>{getInput()};
  int64_t pairs = shape[2] / 2;
  auto type =
      RankedTensorType::get({shape[0], shape[1], 2, pairs}, b.getF32Type());
  SmallVector<ReassociationIndices> groups = {
      {Position}, {Head}, {Half, Feature}};
  Value halves = tensor::ExpandShapeOp::create(b, type, getInput(), groups);

  AffineMap all = b.getMultiDimIdentityMap(Axes);
  AffineMap repeated = all.replace(b.getAffineDimExpr(Half),
                                   b.getAffineConstantExpr(0), Axes, 0);
  Value init = tensor::EmptyOp::create(
      b, tensor::getMixedSizes(b, b.getLoc(), halves), b.getF32Type());
  auto generic = linalg::GenericOp::create(
      b, type, ValueRange{takeHalf(b, halves, 0), takeHalf(b, halves, 1)}, init,
      ArrayRef{repeated, repeated, all},
      SmallVector<utils::IteratorType>(Axes, utils::IteratorType::parallel),
      [&](OpBuilder &builder, Location location, ValueRange x) {
        ImplicitLocOpBuilder body(location, builder);
        linalg::YieldOp::create(body,
                                turn(body, x[0], x[1], pairs, getInverse()));
      });
  return SmallVector<Value>{
      tensor::CollapseShapeOp::create(b, generic.getResult(0), groups)};
}

/// A rotation is linear, and its transpose is its inverse.
FailureOr<SmallVector<Value>> RotaryOp::buildJvp(ImplicitLocOpBuilder &b,
                                                 unsigned, Value tangent) {
  return SmallVector<Value>{RotaryOp::create(b, tangent, getInverse())};
}

FailureOr<Value> RotaryOp::buildVjp(ImplicitLocOpBuilder &b, unsigned,
                                    ValueRange cotangents) {
  return Value(RotaryOp::create(b, cotangents[0], !getInverse()));
}
