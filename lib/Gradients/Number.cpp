//===- Number.cpp - Formulas for real and complex numbers alike -----------===//

#include "lib/Gradients/Number.h"

#include "lib/Gradients/Marks.h"
#include "lib/Ops/Ops.h"
#include "lib/Transforms/Tc/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tensorc::gradients {

bool isInexact(Value value) {
  return isa<FloatType, ComplexType>(getElementTypeOrSelf(value));
}

Type widen(Type type) {
  bool isNarrow = type.isFloat() && type.getIntOrFloatBitWidth() < 32;
  return isNarrow ? Float32Type::get(type.getContext()) : type;
}

static Type partOf(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

Number Number::widened(ImplicitLocOpBuilder &b, Value value) {
  return Number(b, value).to(widen(value.getType()));
}

Number Number::zero(ImplicitLocOpBuilder &b, Type type) {
  return {b, tc::createZero(b, type)};
}

Number Number::to(Type type) const {
  Value source = isa<ComplexType>(type) ? value : real(*this).value;
  return {*builder, tc::createCast(*builder, source, source.getType(), type)};
}

/// Gives all `numbers` the type of the first complex one, or else of the first
/// that is no literal.
static SmallVector<Number, 3> unify(ArrayRef<Number> numbers) {
  const Number *model = llvm::find_if(numbers, std::mem_fn(&Number::isComplex));
  if (model == numbers.end())
    model = llvm::find_if(numbers, [](const Number &x) { return x.value; });
  ImplicitLocOpBuilder &b = *model->builder;
  Type type = model->value.getType();
  return llvm::map_to_vector<3>(numbers, [&](Number x) {
    if (!x.value)
      x = {b, arith::ConstantOp::create(
                  b, b.getFloatAttr(partOf(type), x.literal))};
    return x.to(type);
  });
}

static SmallVector<Value> valuesOf(ArrayRef<Number> numbers) {
  return llvm::map_to_vector(numbers, [](const Number &x) { return x.value; });
}

Number call(tensorc::Op op, ArrayRef<Number> operands) {
  SmallVector<Number, 3> unified = unify(operands);
  ImplicitLocOpBuilder &b = *unified.front().builder;
  SmallVector<Value> values = valuesOf(unified);
  Value result = ops::emit(op, b, *tc::toDType(values[0].getType()), values);
  return {b, isInexact(result) ? markNamedOp(b, op, result, values) : result};
}

/// Folding keeps a literal exponent a literal, with its cheaper formula.
template <typename RealOp>
static Number arithmetic(tensorc::Op op, Number x, Number y) {
  if (x.isComplex() || y.isComplex())
    return call(op, {x, y});
  SmallVector<Number, 3> both = unify({x, y});
  ImplicitLocOpBuilder &b = *both[0].builder;
  return {b, b.createOrFold<RealOp>(both[0].value, both[1].value)};
}

Number operator+(Number x, Number y) {
  return arithmetic<arith::AddFOp>(tensorc::Op::Add, x, y);
}
Number operator-(Number x, Number y) {
  return arithmetic<arith::SubFOp>(tensorc::Op::Sub, x, y);
}
Number operator*(Number x, Number y) {
  if (!y.value && y.literal == 1)
    return x;
  return arithmetic<arith::MulFOp>(tensorc::Op::Mul, x, y);
}
Number operator/(Number x, Number y) {
  return arithmetic<arith::DivFOp>(tensorc::Op::Div, x, y);
}
Number operator-(Number x) { return call(tensorc::Op::Neg, x); }

Bool operator==(Number x, Number y) {
  return Bool(call(tensorc::Op::Eq, {x, y}));
}
Bool operator<(Number x, Number y) {
  return Bool(call(tensorc::Op::Lt, {real(x), real(y)}));
}
Bool operator<=(Number x, Number y) {
  return Bool(call(tensorc::Op::Le, {real(x), real(y)}));
}
Bool isnan(Number x) { return Bool(call(tensorc::Op::Isnan, x)); }

Number select(Bool condition, Number x, Number y) {
  SmallVector<Number, 3> arms = unify({x, y});
  ImplicitLocOpBuilder &b = *condition.builder;
  Value chosen =
      ops::emit(tensorc::Op::Where, b, *tc::toDType(arms[0].value.getType()),
                {condition.value, arms[0].value, arms[1].value});
  return {b, chosen};
}

Number real(Number x) {
  if (!x.isComplex())
    return x;
  return {*x.builder, x.builder->createOrFold<complex::ReOp>(x.value)};
}

Number imag(Number x) {
  return {*x.builder, x.builder->createOrFold<complex::ImOp>(x.value)};
}

Number conj(Number x) { return x.isComplex() ? call(tensorc::Op::Conj, x) : x; }

Number imaginary(Number x) {
  ImplicitLocOpBuilder &b = *x.builder;
  Type type = x.value.getType();
  return {b, complex::CreateOp::create(b, ComplexType::get(type),
                                       tc::createZero(b, type), x.value)};
}

} // namespace tensorc::gradients
