//===- Arithmetic.cpp - Operators and comparisons -------------------------===//

#include "lib/Frontend/Tile/State.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace tensorc;
using namespace tensorc::tl;
namespace arith = mlir::arith;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

using Pair = std::pair<Value, Value>;

static Pair unify(const Value &x, const Value &y, DType dtype) {
  Shape shape = broadcastShapes({x, y});
  return {stretch(cast(x, dtype), shape), stretch(cast(y, dtype), shape)};
}

template <typename Signed, typename Unsigned, typename Float>
static Value apply(const Pair &operands) {
  const auto &[x, y] = operands;
  if (isFloat(x))
    return create<Float>(x.type(), x, y);
  if (isSigned(x.dtype()))
    return create<Signed>(x.type(), x, y);
  return create<Unsigned>(x.type(), x, y);
}

template <typename Signed, typename Unsigned, typename Float>
static Value applyPromoted(std::string_view op, const Operand &x,
                           const Value &y) {
  Call call(x);
  return apply<Signed, Unsigned, Float>(unify(x, y, promote(op, x, y)));
}

//===----------------------------------------------------------------------===//
// Sums and products
//===----------------------------------------------------------------------===//

static Value movePointer(std::string_view op, const Value &pointer,
                         const Value &offset) {
  if (!isInteger(offset))
    return refuseType(op, " cannot move ", pointer, " by ", offset,
                      ": it needs an integer");
  // The dialect reads offsets as signed.
  Value signedOffset =
      cast(offset, offset.dtype() == DType::I32 || bitWidth(offset.dtype()) < 32
                       ? DType::I32
                       : DType::I64);
  auto [from, by] =
      broadcast(pointer, op == "-" ? -signedOffset : signedOffset);
  return create<tile::AddPtrOp>(from.type(), from, by);
}

Value tl::operator+(const Operand &x) { return x; }

Value tl::operator-(const Operand &x) {
  Call call(x);
  if (!isNumber(x))
    return refuseType("cannot negate ", x);
  if (isFloat(x))
    return create<arith::NegFOp>(x.type(), x);
  return constant(0, x.dtype()) - x;
}

Value tl::operator+(const Operand &x, const Operand &y) {
  Call call(x);
  if (isPointer(x))
    return movePointer("+", x, y);
  if (isPointer(y))
    return movePointer("+", y, x);
  return applyPromoted<arith::AddIOp, arith::AddIOp, arith::AddFOp>("+", x, y);
}

Value tl::operator-(const Operand &x, const Operand &y) {
  Call call(x);
  if (isPointer(x))
    return movePointer("-", x, y);
  return applyPromoted<arith::SubIOp, arith::SubIOp, arith::SubFOp>("-", x, y);
}

Value tl::operator*(const Operand &x, const Operand &y) {
  return applyPromoted<arith::MulIOp, arith::MulIOp, arith::MulFOp>("*", x, y);
}

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

Value tl::fdiv(const Operand &x, const Operand &y, bool ieeeRounding) {
  Call call(x);
  if (!isFloat(x) || !isFloat(y) || x.dtype() != y.dtype())
    return refuseType("fdiv needs floats of one type, but got ", x, " and ", y);
  auto [dividend, divisor] = broadcast(x, y);
  return create<arith::DivFOp>(dividend.type(), dividend, divisor,
                               x.dtype() == DType::F32 && !ieeeRounding
                                   ? arith::FastMathFlags::afn
                                   : arith::FastMathFlags::none);
}

Value tl::operator/(const Operand &x, const Operand &y) {
  Call call(x);
  DType dtype = promote("/", x, y, /*divides=*/true);
  if (!isFloat(dtype))
    dtype = DType::F32;
  return fdiv(cast(x, dtype), cast(y, dtype));
}

Value tl::intDiv(const Operand &x, const Operand &y) {
  Call call(x);
  if (!isInteger(x) || !isInteger(y))
    return refuseType("// needs integers, but got ", x, " and ", y);
  return apply<arith::DivSIOp, arith::DivUIOp, arith::DivFOp>(
      unify(x, y, promote("//", x, y, /*divides=*/true)));
}

Value tl::operator%(const Operand &x, const Operand &y) {
  Call call(x);
  Pair operands = unify(x, y, promote("%", x, y, /*divides=*/true));
  const auto &[dividend, divisor] = operands;
  if (!isFloat(dividend))
    return apply<arith::RemSIOp, arith::RemUIOp, arith::RemFOp>(operands);
  // An approximate 6 / 3 could fall just short of 2.
  return dividend -
         floor(fdiv(dividend, divisor, /*ieeeRounding=*/true)) * divisor;
}

//===----------------------------------------------------------------------===//
// Bits
//===----------------------------------------------------------------------===//

template <typename Op>
static Value applyToBits(std::string_view op, const Operand &x,
                         const Value &y) {
  Call call(x);
  if (!isInteger(x) || !isInteger(y))
    return refuseType(op, " needs integers, but got ", x, " and ", y);
  auto [left, right] = unify(x, y, promoteIntegers(x.dtype(), y.dtype()));
  return create<Op>(left.type(), left, right);
}

Value tl::operator&(const Operand &x, const Operand &y) {
  return applyToBits<arith::AndIOp>("&", x, y);
}

Value tl::operator|(const Operand &x, const Operand &y) {
  return applyToBits<arith::OrIOp>("|", x, y);
}

Value tl::operator^(const Operand &x, const Operand &y) {
  return applyToBits<arith::XOrIOp>("^", x, y);
}

Value tl::operator<<(const Operand &x, const Operand &y) {
  return applyToBits<arith::ShLIOp>("<<", x, y);
}

Value tl::operator>>(const Operand &x, const Operand &y) {
  return isSigned(x.dtype()) ? applyToBits<arith::ShRSIOp>(">>", x, y)
                             : applyToBits<arith::ShRUIOp>(">>", x, y);
}

Value tl::operator~(const Operand &x) {
  Call call(x);
  if (!isInteger(x))
    return refuseType("~ needs an integer, but got ", x);
  return x ^ constant(-1, x.dtype());
}

Value tl::operator!(const Operand &x) {
  Call call(x);
  return isBool(x) ? ~x : refuseType("logical not needs a bool, but got ", x);
}

Value tl::operator&&(const Operand &x, const Operand &y) {
  Call call(x);
  if (!isBool(x) || !isBool(y))
    return refuseType("logical and needs bools, but got ", x, " and ", y);
  return x & y;
}

Value tl::operator||(const Operand &x, const Operand &y) {
  Call call(x);
  if (!isBool(x) || !isBool(y))
    return refuseType("logical or needs bools, but got ", x, " and ", y);
  return x | y;
}

Value tl::umulhi(const Operand &x, const Operand &y) {
  Call call(x);
  DType dtype = promoteIntegers(x.dtype(), y.dtype());
  if (!isInteger(x) || !isInteger(y) || bitWidth(dtype) < 32)
    return refuseType("umulhi needs integers of 32 or 64 bits, but got ", x,
                      " and ", y);
  auto [left, right] = unify(x, y, dtype);
  Parts factors = {use(left), use(right)};
  if (!isBuilding())
    return {};
  return define(left.type(), arith::MulUIExtendedOp::create(
                                 builder(), factors[0], factors[1])
                                 .getHigh());
}

//===----------------------------------------------------------------------===//
// Comparing and choosing
//===----------------------------------------------------------------------===//

static Value compare(std::string_view op, const Operand &x, const Value &y,
                     CmpIPredicate ifSigned, CmpIPredicate ifUnsigned,
                     CmpFPredicate ifFloat) {
  Call call(x);
  auto [left, right] = unify(x, y, promote(op, x, y));
  Type type{DType::Bool, left.shape()};
  if (isFloat(left))
    return create<arith::CmpFOp>(type, ifFloat, left, right);
  return create<arith::CmpIOp>(
      type, isSigned(left.dtype()) ? ifSigned : ifUnsigned, left, right);
}

Value tl::operator==(const Operand &x, const Operand &y) {
  return compare("==", x, y, CmpIPredicate::eq, CmpIPredicate::eq,
                 CmpFPredicate::OEQ);
}

Value tl::operator!=(const Operand &x, const Operand &y) {
  return compare("!=", x, y, CmpIPredicate::ne, CmpIPredicate::ne,
                 CmpFPredicate::UNE);
}

Value tl::operator<(const Operand &x, const Operand &y) {
  return compare("<", x, y, CmpIPredicate::slt, CmpIPredicate::ult,
                 CmpFPredicate::OLT);
}

Value tl::operator<=(const Operand &x, const Operand &y) {
  return compare("<=", x, y, CmpIPredicate::sle, CmpIPredicate::ule,
                 CmpFPredicate::OLE);
}

Value tl::operator>(const Operand &x, const Operand &y) {
  return compare(">", x, y, CmpIPredicate::sgt, CmpIPredicate::ugt,
                 CmpFPredicate::OGT);
}

Value tl::operator>=(const Operand &x, const Operand &y) {
  return compare(">=", x, y, CmpIPredicate::sge, CmpIPredicate::uge,
                 CmpFPredicate::OGE);
}

Value tl::minimum(const Operand &x, const Operand &y, bool propagateNan) {
  Call call(x);
  Pair pair = unify(x, y, withoutBFloat(promote("minimum", x, y)));
  return propagateNan
             ? apply<arith::MinSIOp, arith::MinUIOp, arith::MinimumFOp>(pair)
             : apply<arith::MinSIOp, arith::MinUIOp, arith::MinNumFOp>(pair);
}

Value tl::maximum(const Operand &x, const Operand &y, bool propagateNan) {
  Call call(x);
  Pair pair = unify(x, y, withoutBFloat(promote("maximum", x, y)));
  return propagateNan
             ? apply<arith::MaxSIOp, arith::MaxUIOp, arith::MaximumFOp>(pair)
             : apply<arith::MaxSIOp, arith::MaxUIOp, arith::MaxNumFOp>(pair);
}

Value tl::clamp(const Operand &x, const Operand &low, const Operand &high,
                bool propagateNan) {
  Call call(x);
  if (!isFloat(x) && !isFloat(low) && !isFloat(high))
    return refuseType("clamp needs floats, but got ", x, ", ", low, " and ",
                      high);
  // In the type of `x` and `low` alone, a bound could round or wrap.
  Value lower = Definition::share({{withoutBFloat(promote("clamp", x, low))}});
  DType dtype = promote("clamp", lower, high);
  return minimum(maximum(cast(x, dtype), cast(low, dtype), propagateNan), high,
                 propagateNan);
}

Value tl::where(const Operand &condition, const Operand &x, const Operand &y) {
  Call call(condition);
  Type type = x.type();
  if (!isPointer(x) && !isPointer(y))
    type = {promote("where", x, y)};
  else if (!isPointer(x) || !isPointer(y) || x.dtype() != y.dtype())
    return refuseType("where cannot choose between ", x, " and ", y);
  type.isConst = x.type().isConst || y.type().isConst;
  type.shape = broadcastShapes({condition, x, y});
  return create<arith::SelectOp>(
      type, stretch(cast(condition, DType::Bool), type.shape),
      stretch(cast(x, type), type.shape), stretch(cast(y, type), type.shape));
}
