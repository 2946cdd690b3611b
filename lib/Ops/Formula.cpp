//===- Formula.cpp - Scalar IR written as formulas ------------------------===//

#include "lib/Ops/Formula.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

namespace tensorc::ops {

/// Emits an op in the formula of `x`, and with its signedness.
template <typename OpType, typename... Arguments>
static Term create(const Term &x, Arguments... arguments) {
  return {x.builder, OpType::create(*x.builder, arguments...), x.isSigned};
}

/// Gives a literal the other operand's type.
template <typename T>
static void unify(T &x, T &y) {
  if (x.value)
    y = x.like(y);
  else
    x = y.like(x);
}

static void unify(Bool &, Bool &) {}

template <typename OpType>
static Real unary(Real x) {
  return Real(create<OpType>(x, x.value));
}

template <typename OpType, typename T>
static T binary(T x, T y) {
  unify(x, y);
  return T(create<OpType>(x, x.value, y.value));
}

template <typename Signed, typename Unsigned>
static Int bySign(Int x, Int y) {
  unify(x, y);
  return x.isSigned ? binary<Signed>(x, y) : binary<Unsigned>(x, y);
}

template <typename T>
static T selectBetween(Bool condition, T x, T y) {
  unify(x, y);
  return T(create<arith::SelectOp>(x, condition.value, x.value, y.value));
}

//===----------------------------------------------------------------------===//
// Bool
//===----------------------------------------------------------------------===//

Bool constant(const Term &other, bool truth) {
  return Bool(create<arith::ConstantOp>(
      other, other.builder->getIntegerAttr(other.builder->getI1Type(),
                                           APInt(1, truth))));
}

Bool operator&(Bool x, Bool y) { return binary<arith::AndIOp>(x, y); }
Bool operator|(Bool x, Bool y) { return binary<arith::OrIOp>(x, y); }
Bool operator^(Bool x, Bool y) { return binary<arith::XOrIOp>(x, y); }
Bool operator!(Bool x) { return x ^ constant(x, true); }

//===----------------------------------------------------------------------===//
// Int
//===----------------------------------------------------------------------===//

Int Int::like(Int other) const {
  if (other.value)
    return other;
  APInt bits(width(), other.literal, /*isSigned=*/true, /*implicitTrunc=*/true);
  return Int(create<arith::ConstantOp>(
      *this, builder->getIntegerAttr(value.getType(), bits)));
}

bool Int::is(int64_t number) const {
  APInt bits;
  return matchPattern(value, m_ConstantInt(&bits)) &&
         (isSigned ? bits.getSExtValue() == number : bits == number);
}

static Bool compare(CmpIPredicate ifSigned, CmpIPredicate ifUnsigned, Int x,
                    Int y) {
  unify(x, y);
  return Bool(create<arith::CmpIOp>(x, x.isSigned ? ifSigned : ifUnsigned,
                                    x.value, y.value));
}

Bool operator==(Int x, Int y) {
  return compare(CmpIPredicate::eq, CmpIPredicate::eq, x, y);
}
Bool operator!=(Int x, Int y) {
  return compare(CmpIPredicate::ne, CmpIPredicate::ne, x, y);
}
Bool operator<(Int x, Int y) {
  return compare(CmpIPredicate::slt, CmpIPredicate::ult, x, y);
}
Bool operator<=(Int x, Int y) {
  return compare(CmpIPredicate::sle, CmpIPredicate::ule, x, y);
}

Int operator+(Int x, Int y) { return binary<arith::AddIOp>(x, y); }
Int operator-(Int x, Int y) { return binary<arith::SubIOp>(x, y); }
Int operator*(Int x, Int y) { return binary<arith::MulIOp>(x, y); }
Int operator&(Int x, Int y) { return binary<arith::AndIOp>(x, y); }
Int operator|(Int x, Int y) { return binary<arith::OrIOp>(x, y); }
Int operator^(Int x, Int y) { return binary<arith::XOrIOp>(x, y); }
Int operator<<(Int x, Int y) { return binary<arith::ShLIOp>(x, y); }
Int signedPow(Int x, Int y) { return binary<math::IPowIOp>(x, y); }
Int operator/(Int x, Int y) {
  return bySign<arith::DivSIOp, arith::DivUIOp>(x, y);
}
Int operator%(Int x, Int y) {
  return bySign<arith::RemSIOp, arith::RemUIOp>(x, y);
}
Int operator>>(Int x, Int y) {
  return bySign<arith::ShRSIOp, arith::ShRUIOp>(x, y);
}
Int min(Int x, Int y) { return bySign<arith::MinSIOp, arith::MinUIOp>(x, y); }
Int max(Int x, Int y) { return bySign<arith::MaxSIOp, arith::MaxUIOp>(x, y); }
Int select(Bool condition, Int x, Int y) {
  return selectBetween(condition, x, y);
}

Int toI32(Int x) {
  Type type = x.builder->getI32Type();
  if (x.width() == 32)
    return x;
  return Int(x.width() < 32 ? create<arith::ExtSIOp>(x, type, x.value)
                            : create<arith::TruncIOp>(x, type, x.value));
}

Real toF32(Int x) {
  Type type = x.builder->getF32Type();
  return Real(x.isSigned ? create<arith::SIToFPOp>(x, type, x.value)
                         : create<arith::UIToFPOp>(x, type, x.value));
}

//===----------------------------------------------------------------------===//
// Real
//===----------------------------------------------------------------------===//

static const llvm::fltSemantics &formatOf(const Real &x) {
  return cast<FloatType>(x.value.getType()).getFloatSemantics();
}

int Real::digits() const {
  return static_cast<int>(APFloat::semanticsPrecision(formatOf(*this)));
}
int Real::maxExponent() const {
  return APFloat::semanticsMaxExponent(formatOf(*this)) + 1;
}
double Real::largest() const {
  return APFloat::getLargest(formatOf(*this)).convertToDouble();
}

Real Real::like(Real other) const {
  if (other.value)
    return other;
  return Real(create<arith::ConstantOp>(
      *this, builder->getFloatAttr(value.getType(), other.literal)));
}

bool Real::is(double number) const {
  APFloat known(0.0);
  return matchPattern(value, m_ConstantFloat(&known)) &&
         known.convertToDouble() == number;
}

static Bool compare(CmpFPredicate predicate, Real x, Real y) {
  unify(x, y);
  return Bool(create<arith::CmpFOp>(x, predicate, x.value, y.value));
}

Bool operator==(Real x, Real y) { return compare(CmpFPredicate::OEQ, x, y); }
Bool operator!=(Real x, Real y) { return compare(CmpFPredicate::UNE, x, y); }
Bool operator<(Real x, Real y) { return compare(CmpFPredicate::OLT, x, y); }
Bool operator<=(Real x, Real y) { return compare(CmpFPredicate::OLE, x, y); }
Bool isnan(Real x) { return compare(CmpFPredicate::UNO, x, x); }
Bool isinf(Real x) { return abs(x) == kInfinity; }
Bool isfinite(Real x) { return abs(x) < kInfinity; }

Real operator+(Real x, Real y) { return binary<arith::AddFOp>(x, y); }
Real operator-(Real x, Real y) { return binary<arith::SubFOp>(x, y); }
Real operator*(Real x, Real y) { return binary<arith::MulFOp>(x, y); }
Real operator/(Real x, Real y) { return binary<arith::DivFOp>(x, y); }
Real min(Real x, Real y) { return binary<arith::MinimumFOp>(x, y); }
Real max(Real x, Real y) { return binary<arith::MaximumFOp>(x, y); }
Real fmin(Real x, Real y) { return binary<arith::MinNumFOp>(x, y); }
Real fmax(Real x, Real y) { return binary<arith::MaxNumFOp>(x, y); }
Real fmod(Real x, Real y) { return binary<arith::RemFOp>(x, y); }
Real pow(Real x, Real y) { return binary<math::PowFOp>(x, y); }
Real copysign(Real x, Real y) { return binary<math::CopySignOp>(x, y); }
Real atan2(Real y, Real x) { return binary<math::Atan2Op>(y, x); }
Real select(Bool condition, Real x, Real y) {
  return selectBetween(condition, x, y);
}

Real operator-(Real x) { return unary<arith::NegFOp>(x); }
Real abs(Real x) { return unary<math::AbsFOp>(x); }
Real ceil(Real x) { return unary<math::CeilOp>(x); }
Real floor(Real x) { return unary<math::FloorOp>(x); }
Real trunc(Real x) { return unary<math::TruncOp>(x); }
Real roundeven(Real x) { return unary<math::RoundEvenOp>(x); }
Real sqrt(Real x) { return unary<math::SqrtOp>(x); }
Real exp(Real x) { return unary<math::ExpOp>(x); }
Real exp2(Real x) { return unary<math::Exp2Op>(x); }
Real expm1(Real x) { return unary<math::ExpM1Op>(x); }
Real log(Real x) { return unary<math::LogOp>(x); }
Real log2(Real x) { return unary<math::Log2Op>(x); }
Real log10(Real x) { return unary<math::Log10Op>(x); }
Real log1p(Real x) { return unary<math::Log1pOp>(x); }
Real sin(Real x) { return unary<math::SinOp>(x); }
Real cos(Real x) { return unary<math::CosOp>(x); }
Real tan(Real x) { return unary<math::TanOp>(x); }
Real asin(Real x) { return unary<math::AsinOp>(x); }
Real acos(Real x) { return unary<math::AcosOp>(x); }
Real atan(Real x) { return unary<math::AtanOp>(x); }
Real sinh(Real x) { return unary<math::SinhOp>(x); }
Real cosh(Real x) { return unary<math::CoshOp>(x); }
Real tanh(Real x) { return unary<math::TanhOp>(x); }
Real asinh(Real x) { return unary<math::AsinhOp>(x); }
Real acosh(Real x) { return unary<math::AcoshOp>(x); }
Real atanh(Real x) { return unary<math::AtanhOp>(x); }
Real erf(Real x) { return unary<math::ErfOp>(x); }
Real erfc(Real x) { return unary<math::ErfcOp>(x); }

Real roughDivide(Real x, Real y) {
  Real quotient = x / y;
  quotient.value.getDefiningOp<arith::DivFOp>().setFastmath(
      arith::FastMathFlags::afn);
  return quotient;
}

Real toF64(Real x) {
  return x.isDouble()
             ? x
             : Real(create<arith::ExtFOp>(x, x.builder->getF64Type(), x.value));
}

Real convertLike(Real x, Real other) {
  Type type = other.value.getType();
  if (x.value.getType() == type)
    return x;
  return Real(x.digits() < other.digits()
                  ? create<arith::ExtFOp>(x, type, x.value)
                  : create<arith::TruncFOp>(x, type, x.value));
}

Int bitsOf(Real x) {
  Type type =
      x.builder->getIntegerType(x.value.getType().getIntOrFloatBitWidth());
  return Int(
      Term{x.builder, arith::BitcastOp::create(*x.builder, type, x.value)});
}

Real fromBits(Int bits, Real like) {
  return Real(create<arith::BitcastOp>(like, like.value.getType(), bits.value));
}

Real polynomial(Real x, ArrayRef<double> coefficients) {
  Real sum = coefficients.back();
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = sum * x + coefficient;
  return sum;
}

} // namespace tensorc::ops
