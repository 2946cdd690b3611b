//===- Scalars.cpp - Arithmetic on any element type -----------------------===//

#include "lib/Transforms/Tc/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace tensorc;
using arith::CmpFPredicate;

Value tc::createZero(ImplicitLocOpBuilder &b, Type type) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Attribute zero = b.getZeroAttr(complex.getElementType());
    return complex::ConstantOp::create(b, type, b.getArrayAttr({zero, zero}));
  }
  return arith::ConstantOp::create(b, b.getZeroAttr(toSignless(type)));
}

template <typename BoolOp, typename IntegerOp, typename FloatOp,
          typename ComplexOp>
static Value createForType(ImplicitLocOpBuilder &b, Value x, Value y) {
  Type type = x.getType();
  if (type.isInteger(1))
    return BoolOp::create(b, x, y);
  if (isa<IntegerType>(type))
    return IntegerOp::create(b, x, y);
  if (isa<FloatType>(type))
    return FloatOp::create(b, x, y);
  return ComplexOp::create(b, x, y);
}

Value tc::createAdd(ImplicitLocOpBuilder &b, Value x, Value y) {
  return createForType<arith::OrIOp, arith::AddIOp, arith::AddFOp,
                       complex::AddOp>(b, x, y);
}

Value tc::createMultiply(ImplicitLocOpBuilder &b, Value x, Value y) {
  return createForType<arith::AndIOp, arith::MulIOp, arith::MulFOp,
                       complex::MulOp>(b, x, y);
}

static Value castToComplex(ImplicitLocOpBuilder &b, Value value, Type from,
                           ComplexType to) {
  Type part = to.getElementType();
  auto source = dyn_cast<ComplexType>(from);
  if (!source) {
    Value real = tc::createCast(b, value, from, part);
    return complex::CreateOp::create(b, to, real, tc::createZero(b, part));
  }
  Value real = tc::createCast(b, complex::ReOp::create(b, value),
                              source.getElementType(), part);
  Value imaginary = tc::createCast(b, complex::ImOp::create(b, value),
                                   source.getElementType(), part);
  return complex::CreateOp::create(b, to, real, imaginary);
}

Value tc::createIsNonzero(ImplicitLocOpBuilder &b, Value value) {
  Value zero = tc::createZero(b, value.getType());
  if (isa<ComplexType>(value.getType()))
    return complex::NotEqualOp::create(b, value, zero);
  if (isa<FloatType>(getElementTypeOrSelf(value)))
    return arith::CmpFOp::create(b, CmpFPredicate::UNE, value, zero);
  return arith::CmpIOp::create(b, arith::CmpIPredicate::ne, value, zero);
}

template <typename Op>
static Value convert(ImplicitLocOpBuilder &b, Value value, Type element) {
  auto tensor = dyn_cast<ShapedType>(value.getType());
  return Op::create(b, tensor ? tensor.clone(element) : element, value);
}

/// `element`, in the shape of `value`.
static Value createConstantLike(ImplicitLocOpBuilder &b, Value value,
                                TypedAttr element) {
  if (auto tensor = dyn_cast<ShapedType>(value.getType()))
    element = DenseElementsAttr::get(tensor.clone(element.getType()), element);
  return arith::ConstantOp::create(b, element);
}

static Value castFromInteger(ImplicitLocOpBuilder &b, Value value, Type from,
                             Type to) {
  bool isSigned = !from.isUnsignedInteger() && !from.isInteger(1);
  if (isa<FloatType>(to)) {
    if (isSigned)
      return convert<arith::SIToFPOp>(b, value, to);
    return convert<arith::UIToFPOp>(b, value, to);
  }
  Type type = tc::toSignless(to);
  if (type == getElementTypeOrSelf(value))
    return value;
  if (to.getIntOrFloatBitWidth() < from.getIntOrFloatBitWidth())
    return convert<arith::TruncIOp>(b, value, type);
  if (isSigned)
    return convert<arith::ExtSIOp>(b, value, type);
  return convert<arith::ExtUIOp>(b, value, type);
}

static Value castBetweenFloats(ImplicitLocOpBuilder &b, Value value, Type to) {
  unsigned width = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  // By way of f16, so that a product of such values is seen to be one of
  // halves.
  if (width == 8 && to.isF32())
    value = convert<arith::ExtFOp>(b, value, b.getF16Type());
  if (width < to.getIntOrFloatBitWidth())
    return convert<arith::ExtFOp>(b, value, to);
  // Neither of two types of one width holds the other.
  if (width == to.getIntOrFloatBitWidth())
    value = convert<arith::ExtFOp>(b, value, b.getF32Type());
  return convert<arith::TruncFOp>(b, value, to);
}

/// arith's conversions give poison out of range, so those cases are selected
/// away. The bounds are powers of two, which f32 and f64 hold exactly.
static Value castFloatToInteger(ImplicitLocOpBuilder &b, Value value, Type to) {
  if (getElementTypeOrSelf(value).getIntOrFloatBitWidth() < 32)
    value = convert<arith::ExtFOp>(b, value, b.getF32Type());
  Type type = tc::toSignless(to);
  unsigned width = type.getIntOrFloatBitWidth();
  auto unless = [&](CmpFPredicate predicate, double bound, const APInt &answer,
                    Value otherwise) -> Value {
    Value limit = createConstantLike(
        b, value, b.getFloatAttr(getElementTypeOrSelf(value), bound));
    Value holds = arith::CmpFOp::create(b, predicate, value, limit);
    Value constant =
        createConstantLike(b, value, b.getIntegerAttr(type, answer));
    return arith::SelectOp::create(b, holds, constant, otherwise);
  };

  if (to.isUnsignedInteger()) {
    Value result = convert<arith::FPToUIOp>(b, value, type);
    result = unless(CmpFPredicate::OGE, std::ldexp(1.0, width),
                    APInt::getMaxValue(width), result);
    return unless(CmpFPredicate::ULE, 0, APInt::getZero(width), result);
  }
  double bound = std::ldexp(1.0, width - 1);
  Value result = convert<arith::FPToSIOp>(b, value, type);
  result = unless(CmpFPredicate::OGE, bound, APInt::getSignedMaxValue(width),
                  result);
  result = unless(CmpFPredicate::OLE, -bound, APInt::getSignedMinValue(width),
                  result);
  return unless(CmpFPredicate::UNO, 0, APInt::getZero(width), result);
}

Value tc::createCast(ImplicitLocOpBuilder &b, Value value, Type from, Type to) {
  if (from == to)
    return value;
  if (auto complex = dyn_cast<ComplexType>(to))
    return castToComplex(b, value, from, complex);
  if (to.isInteger(1))
    return createIsNonzero(b, value);
  // Folding a direct conversion would overflow to NaN, where this saturates.
  if (isa<IntegerType>(from) && to.isFloat(8))
    return castBetweenFloats(b, castFromInteger(b, value, from, b.getF32Type()),
                             to);
  if (isa<IntegerType>(from))
    return castFromInteger(b, value, from, to);
  if (isa<FloatType>(to))
    return castBetweenFloats(b, value, to);
  return castFloatToInteger(b, value, to);
}
