//===- Combiners.cpp - The scalar code of reductions ----------------------===//

#include "lib/Frontend/Combiners.h"

#include "dialects/Tc/ElementTypes.h"
#include "lib/Frontend/Promotion.h"
#include "lib/Ops/Ops.h"
#include "lib/Transforms/Tc/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::frontend;
using expr::Combiner;

/// `dtype` is real or complex.
static Attribute inexactAttr(Builder &b, std::complex<double> number,
                             DType dtype) {
  Type part = tc::toMlirType(partOf(dtype), b.getContext());
  Attribute real = b.getFloatAttr(part, number.real());
  if (!isComplex(dtype))
    return real;
  return b.getArrayAttr({real, b.getFloatAttr(part, number.imag())});
}

static unsigned bitsOf(DType dtype) {
  return dtype == DType::Bool ? 1 : 8 * byteWidth(dtype);
}

static Attribute integerAttr(Builder &b, const APInt &number) {
  return b.getIntegerAttr(b.getIntegerType(number.getBitWidth()), number);
}

/// Integers wrap. A real or complex `number` needs a `dtype` that is either.
static Attribute numberAttr(Builder &b, const Scalar &number, DType dtype) {
  return std::visit(
      [&]<typename Number>(Number value) {
        if constexpr (std::integral<Number>) {
          if (categoryOf(dtype) >= Category::Real)
            return inexactAttr(b, static_cast<double>(value), dtype);
          uint64_t bits = dtype == DType::Bool ? value != 0 : value;
          return integerAttr(b, APInt(64, bits).trunc(bitsOf(dtype)));
        } else {
          return inexactAttr(b, value, dtype);
        }
      },
      number.value());
}

Value frontend::emitLiteral(ImplicitLocOpBuilder &b, const Scalar &number,
                            DType dtype) {
  DType own = expr::Node::of(Expr(number)).dtype;
  // An attribute neither saturates, as an 8-bit float may, nor truncates.
  if (isFp8(dtype) ||
      (categoryOf(own) >= Category::Real && categoryOf(dtype) < Category::Real))
    return ops::emitCast(b, emitLiteral(b, number, own), own, dtype);
  Attribute value = numberAttr(b, number, dtype);
  if (!isComplex(dtype))
    return arith::ConstantOp::create(b, llvm::cast<TypedAttr>(value));
  return complex::ConstantOp::create(b, tc::toMlirType(dtype, b.getContext()),
                                     llvm::cast<ArrayAttr>(value));
}

static Attribute boundOf(Builder &b, DType dtype, bool upper) {
  if (categoryOf(dtype) == Category::Real)
    return inexactAttr(b, upper ? HUGE_VAL : -HUGE_VAL, dtype);
  bool hasNoSign = isUnsigned(dtype) || dtype == DType::Bool;
  return integerAttr(b, upper ? APSInt::getMaxValue(bitsOf(dtype), hasNoSign)
                              : APSInt::getMinValue(bitsOf(dtype), hasNoSign));
}

SmallVector<Attribute> frontend::identitiesOf(Combiner combiner, DType dtype,
                                              Builder &b) {
  switch (combiner) {
  case Combiner::Sum:
  case Combiner::Product:
    return {numberAttr(b, combiner == Combiner::Sum ? 0 : 1, dtype)};
  case Combiner::Min:
  case Combiner::Max:
    return {boundOf(b, dtype, /*upper=*/combiner == Combiner::Min)};
  case Combiner::ArgMin:
  case Combiner::ArgMax:
    return {boundOf(b, dtype, /*upper=*/combiner == Combiner::ArgMin),
            boundOf(b, DType::I64, /*upper=*/true)};
  case Combiner::MaxAndExpSum:
    break;
  }
  return {boundOf(b, dtype, /*upper=*/false), numberAttr(b, 0, dtype)};
}

/// Takes the better of two (value, index) tuples. NaN beats every number, and
/// ties go to the lower index, so that the order of combining cannot matter.
static SmallVector<Value> emitBetter(tensorc::Op beats, DType dtype,
                                     ImplicitLocOpBuilder &b,
                                     ValueRange values) {
  Value x = values[0], i = values[1], y = values[2], j = values[3];
  auto isBetter = [&](Value first, Value second) -> Value {
    Value wins = ops::emit(beats, b, dtype, {first, second});
    if (categoryOf(dtype) != Category::Real)
      return wins;
    using Predicate = arith::CmpFPredicate;
    Value onlyFirstIsNan = arith::AndIOp::create(
        b, arith::CmpFOp::create(b, Predicate::UNO, first, first),
        arith::CmpFOp::create(b, Predicate::ORD, second, second));
    return arith::OrIOp::create(b, wins, onlyFirstIsNan);
  };
  Value isEarlier = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, i, j);
  Value holds =
      ops::emit(tensorc::Op::LogicalNot, b, DType::Bool, isBetter(y, x));
  Value takesFirst = arith::OrIOp::create(
      b, isBetter(x, y), arith::AndIOp::create(b, holds, isEarlier));
  return {arith::SelectOp::create(b, takesFirst, x, y),
          arith::SelectOp::create(b, takesFirst, i, j)};
}

/// Rescales the sum that has the lower maximum, and adds it to the other.
static SmallVector<Value> emitMaxAndExpSum(DType dtype, ImplicitLocOpBuilder &b,
                                           ValueRange values) {
  using tensorc::Op;
  auto emit = [&](Op op, ValueRange operands) {
    return ops::emit(op, b, dtype, operands);
  };
  Value x = values[0], s = values[1], y = values[2], t = values[3];
  // Equal infinities have no difference, but need no rescaling either.
  Value gap = arith::SelectOp::create(
      b, emit(Op::Eq, {x, y}), emitLiteral(b, 0, dtype), emit(Op::Sub, {x, y}));
  Value scale = emit(Op::Exp, emit(Op::Neg, emit(Op::Abs, gap)));
  Value firstLeads = emit(Op::Gt, {x, y});
  Value leading = arith::SelectOp::create(b, firstLeads, s, t);
  Value trailing = arith::SelectOp::create(b, firstLeads, t, s);
  return {emit(Op::Maximum, {x, y}),
          emit(Op::Add, {leading, emit(Op::Mul, {trailing, scale})})};
}

SmallVector<Value> frontend::emitCombiner(Combiner combiner, DType dtype,
                                          ImplicitLocOpBuilder &b,
                                          ValueRange values) {
  switch (combiner) {
  case Combiner::Sum:
    return {tc::createAdd(b, values[0], values[1])};
  case Combiner::Product:
    return {tc::createMultiply(b, values[0], values[1])};
  case Combiner::Min:
    return {ops::emit(tensorc::Op::Minimum, b, dtype, values)};
  case Combiner::Max:
    return {ops::emit(tensorc::Op::Maximum, b, dtype, values)};
  case Combiner::ArgMin:
    return emitBetter(tensorc::Op::Lt, dtype, b, values);
  case Combiner::ArgMax:
    return emitBetter(tensorc::Op::Gt, dtype, b, values);
  case Combiner::MaxAndExpSum:
    break;
  }
  return emitMaxAndExpSum(dtype, b, values);
}
