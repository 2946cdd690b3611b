//===- ExpandMath.cpp - Math that no target has ---------------------------===//

#include "lib/Target/ExpandMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tensorc;
using arith::CmpFPredicate;
using arith::CmpIPredicate;
using Values = SmallVector<Value>;

/// `element`, or a vector of them if `like` is a vector.
static Type shapedLike(Value like, Type element) {
  auto vector = dyn_cast<VectorType>(like.getType());
  return vector ? vector.clone(element) : element;
}

static Value splat(ImplicitLocOpBuilder &b, Value like, TypedAttr element) {
  if (auto vector = dyn_cast<VectorType>(like.getType()))
    element = DenseElementsAttr::get(vector, element);
  return arith::ConstantOp::create(b, element);
}

static Value integer(ImplicitLocOpBuilder &b, Value like, int64_t number) {
  return splat(b, like, b.getIntegerAttr(getElementTypeOrSelf(like), number));
}

static Value isOdd(ImplicitLocOpBuilder &b, Value x) {
  Value bit = arith::AndIOp::create(b, x, integer(b, x, 1));
  return arith::CmpIOp::create(b, CmpIPredicate::ne, bit, integer(b, x, 0));
}

/// Compares |x| with a number of its format, which `bound` makes.
static Value compareSize(ImplicitLocOpBuilder &b, CmpFPredicate predicate,
                         Value x,
                         APFloat (*bound)(const llvm::fltSemantics &, bool)) {
  auto type = cast<FloatType>(getElementTypeOrSelf(x));
  Value limit =
      splat(b, x, b.getFloatAttr(type, bound(type.getFloatSemantics(), false)));
  return arith::CmpFOp::create(b, predicate, math::AbsFOp::create(b, x), limit);
}

/// By squaring. A negative power is zero, unless the base is 1 or -1.
static Value integerPower(ImplicitLocOpBuilder &b, Value base, Value exponent) {
  Value zero = integer(b, base, 0), one = integer(b, base, 1);
  Value isNegative =
      arith::CmpIOp::create(b, CmpIPredicate::slt, exponent, zero);
  Value isUnit = arith::CmpIOp::create(b, CmpIPredicate::eq,
                                       math::AbsIOp::create(b, base), one);
  Value first = arith::SelectOp::create(
      b, isNegative, arith::SelectOp::create(b, isUnit, one, zero), one);
  Value bits = arith::SelectOp::create(
      b, isNegative, arith::AndIOp::create(b, exponent, one), exponent);

  auto whileBitsRemain = [&](OpBuilder &builder, Location location,
                             ValueRange state) {
    ImplicitLocOpBuilder b(location, builder);
    Value more = arith::CmpIOp::create(b, CmpIPredicate::ne, state[2], zero);
    if (isa<VectorType>(more.getType()))
      more = vector::ReductionOp::create(b, vector::CombiningKind::OR, more);
    scf::ConditionOp::create(b, more, state);
  };
  auto consumeBit = [&](OpBuilder &builder, Location location,
                        ValueRange state) {
    ImplicitLocOpBuilder b(location, builder);
    Value product = state[0], square = state[1], rest = state[2];
    Value factor = arith::SelectOp::create(b, isOdd(b, rest), square, one);
    scf::YieldOp::create(b, Values{arith::MulIOp::create(b, product, factor),
                                   arith::MulIOp::create(b, square, square),
                                   arith::ShRUIOp::create(b, rest, one)});
  };
  Values state{first, base, bits};
  return scf::WhileOp::create(b, ValueRange(state).getTypes(), state,
                              whileBitsRemain, consumeBit)
      .getResult(0);
}

/// The sign is restored apart, since a large exponent rounds to an even float.
static Value floatPower(ImplicitLocOpBuilder &b, Value base, Value exponent) {
  Value power = math::PowFOp::create(
      b, math::AbsFOp::create(b, base),
      arith::SIToFPOp::create(b, base.getType(), exponent));
  return arith::SelectOp::create(
      b, isOdd(b, exponent), math::CopySignOp::create(b, power, base), power);
}

/// The values that replace `op`, or none if it stays.
static Values expand(ImplicitLocOpBuilder &b, Operation *op) {
  Value x = op->getOperand(0);
  auto isFinite = [&] {
    return compareSize(b, CmpFPredicate::OLT, x, APFloat::getInf);
  };
  return TypeSwitch<Operation *, Values>(op)
      .Case([&](math::IsNaNOp) -> Values {
        return {arith::CmpFOp::create(b, CmpFPredicate::UNO, x, x)};
      })
      .Case([&](math::IsInfOp) -> Values {
        return {compareSize(b, CmpFPredicate::OEQ, x, APFloat::getInf)};
      })
      .Case([&](math::IsFiniteOp) -> Values { return {isFinite()}; })
      .Case([&](math::IsNormalOp) -> Values {
        Value isLarge = compareSize(b, CmpFPredicate::OGE, x,
                                    APFloat::getSmallestNormalized);
        return {arith::AndIOp::create(b, isLarge, isFinite())};
      })
      .Case([&](math::ClampFOp clamp) -> Values {
        Value raised = arith::MaximumFOp::create(b, x, clamp.getMin());
        return {arith::MinimumFOp::create(b, raised, clamp.getMax())};
      })
      .Case([&](math::SincosOp) -> Values {
        return {math::SinOp::create(b, x), math::CosOp::create(b, x)};
      })
      .Case([&](math::IPowIOp power) -> Values {
        return {integerPower(b, x, power.getRhs())};
      })
      .Case([&](math::FPowIOp power) -> Values {
        return {floatPower(b, x, power.getRhs())};
      })
      .Default([](Operation *) { return Values(); });
}

void target::computeInF32(Operation *op, Type narrow) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Type wide = shapedLike(op->getOperand(0), b.getF32Type());
  for (OpOperand &operand : op->getOpOperands())
    if (operand.get().getType() == narrow)
      operand.set(arith::ExtFOp::create(b, wide, operand.get()));

  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    if (result.getType() != narrow)
      continue;
    result.setType(wide);
    auto narrowed = arith::TruncFOp::create(b, narrow, result);
    result.replaceAllUsesExcept(narrowed, narrowed);
  }
}

/// A processor may trap on a divisor d of 0 or -1, so x * d is divided by 1
/// instead: the quotient is 0 or -x, and the remainder is 0.
static void guardDivision(Operation *op, bool isSigned) {
  Value x = op->getOperand(0), divisor = op->getOperand(1);
  if (APInt known; matchPattern(divisor, m_ConstantInt(&known)) &&
                   !known.isZero() && !known.isAllOnes())
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto divisorIs = [&](int64_t number) -> Value {
    return arith::CmpIOp::create(b, CmpIPredicate::eq, divisor,
                                 integer(b, x, number));
  };
  Value mayTrap = divisorIs(0);
  if (isSigned)
    mayTrap = arith::OrIOp::create(b, mayTrap, divisorIs(-1));
  Value product = arith::MulIOp::create(b, x, divisor);
  op->setOperand(0, arith::SelectOp::create(b, mayTrap, product, x));
  op->setOperand(
      1, arith::SelectOp::create(b, mayTrap, integer(b, x, 1), divisor));
}

/// Where the nearest number is too far from zero, the one before it is right.
static void expandRounding(arith::TruncFOp op) {
  std::optional<arith::RoundingMode> mode = op.getRoundingmode();
  if (mode == arith::RoundingMode::to_nearest_even)
    op.removeRoundingmodeAttr();
  if (mode != arith::RoundingMode::toward_zero)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value x = op.getIn();
  Value nearest = arith::TruncFOp::create(b, op.getType(), x);
  Value size =
      math::AbsFOp::create(b, arith::ExtFOp::create(b, x.getType(), nearest));
  Value isTooFar = arith::CmpFOp::create(b, CmpFPredicate::OGT, size,
                                         math::AbsFOp::create(b, x));
  Type word = shapedLike(
      x,
      b.getIntegerType(getElementTypeOrSelf(nearest).getIntOrFloatBitWidth()));
  Value bits = arith::BitcastOp::create(b, word, nearest);
  bits =
      arith::SubIOp::create(b, bits, arith::ExtUIOp::create(b, word, isTooFar));
  op.replaceAllUsesWith(
      arith::BitcastOp::create(b, op.getType(), bits).getResult());
  op.erase();
}

void target::expandRoundingModes(Operation *kernels) {
  kernels->walk(expandRounding);
}

LogicalResult target::expandMathOps(Operation *kernels) {
  SmallVector<Operation *> ops;
  kernels->walk([&](Operation *op) {
    if (isa<arith::DivSIOp, arith::RemSIOp, arith::FloorDivSIOp,
            arith::CeilDivSIOp>(op))
      guardDivision(op, /*isSigned=*/true);
    if (isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op))
      guardDivision(op, /*isSigned=*/false);
    if (isa_and_present<math::MathDialect>(op->getDialect()) ||
        isa<arith::RemFOp>(op))
      ops.push_back(op);
  });

  for (Operation *op : ops) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Type type = op->getOperand(0).getType();
    Type element = getElementTypeOrSelf(type);
    bool isHalf = element.isF16() || element.isBF16();
    if (element.isFloat() && !isHalf && !element.isF32() && !element.isF64())
      return op->emitOpError("expected f16, bf16, f32 or f64, but got ")
             << element;
    // What is normal depends on the format.
    if (isHalf && !isa<math::IsNormalOp>(op))
      computeInF32(op, type);
    if (Values results = expand(b, op); !results.empty()) {
      op->replaceAllUsesWith(results);
      op->erase();
    }
  }
  return success();
}
