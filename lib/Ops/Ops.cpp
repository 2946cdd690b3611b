//===- Ops.cpp - The named ops as scalar IR -------------------------------===//

#include "lib/Ops/Ops.h"

#include "dialects/Tc/ElementTypes.h"
#include "lib/Ops/Control.h"
#include "lib/Ops/Library.h"
#include "lib/Transforms/Tc/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace tensorc;
using namespace tensorc::ops;

static constexpr OpParameter kParameters[] = {
#define TENSORC_OP_PARAMETER(Name, name, fallback) {#name, fallback},
#include "tensorc/Ops.def"
};

static constexpr Op kParameterOwners[] = {
#define TENSORC_OP_PARAMETER(Name, name, fallback) Op::Name,
#include "tensorc/Ops.def"
};

static constexpr std::span<const OpParameter> parametersOf(Op op) {
  auto [first, last] = std::ranges::equal_range(kParameterOwners, op);
  return std::span(kParameters).subspan(first - kParameterOwners, last - first);
}

std::span<const OpInfo> tensorc::allOps() {
  static constexpr OpInfo kOps[] = {
#define TENSORC_OP(Name, name, arity, promotion)                               \
  {Op::Name, #name, arity, Promotion::promotion, parametersOf(Op::Name)},
#include "tensorc/Ops.def"
  };
  return kOps;
}

void Library::add(Op op, Formula formula) {
  Sort compute = *llvm::max_element(
      llvm::ArrayRef(formula.operands).take_front(describe(op).arity));
  formulas[{op, compute}] = std::move(formula);
}

void Library::extendToBool(std::initializer_list<Op> ops) {
  for (Op op : ops) {
    Formula forIntegers = formulas.at({op, Sort::Int});
    formulas[{op, Sort::Bool}] = std::move(forIntegers);
  }
}

const Formula *Library::find(Op op, Sort compute) const {
  auto found = formulas.find({op, compute});
  return found == formulas.end() ? nullptr : &found->second;
}

static Sort sortOf(DType dtype) {
  switch (dtype) {
  case DType::Bool:
    return Sort::Bool;
  case DType::F8E4M3:
  case DType::F8E5M2:
  case DType::F16:
  case DType::BF16:
  case DType::F32:
  case DType::F64:
    return Sort::Real;
  case DType::C64:
  case DType::C128:
    return Sort::Complex;
  default:
    return Sort::Int;
  }
}

static const Formula *findFormula(Op op, DType compute) {
  // Never destroyed: another thread may be compiling while the process exits.
  static const Library *library = [] {
    auto *library = new Library;
    for (auto define : {defineActivation, defineArithmetic, defineBessel,
                        defineComparison, defineComplex, defineExponential,
                        defineGamma, defineLogical, definePolynomials,
                        defineRounding, defineSpecial, defineTrigonometric})
      define(*library);
    return library;
  }();
  return library->find(op, sortOf(compute));
}

/// The dtype of `sort` that goes with `compute`.
static DType dtypeOf(Sort sort, DType compute) {
  if (sort == sortOf(compute))
    return compute;
  bool isDouble = compute == DType::F64 || compute == DType::C128;
  switch (sort) {
  case Sort::Bool:
    return DType::Bool;
  case Sort::Int:
    return compute == DType::Bool ? DType::Bool : DType::I32;
  case Sort::Real:
    return isDouble ? DType::F64 : DType::F32;
  case Sort::Complex:
    return isDouble ? DType::C128 : DType::C64;
  case Sort::Double:
    break;
  }
  return DType::F64;
}

bool ops::isPromoted(Op op, unsigned operand) {
  bool isCondition = (op == Op::Where && operand == 0) ||
                     (op == Op::MaskedFill && operand == 1);
  return operand < describe(op).arity && !isCondition;
}

Types ops::refine(Op op, Types promoted) {
  auto [compute, result] = promoted;
  switch (op) {
  case Op::Angle:
    return {compute, dtypeOf(Sort::Real, result)};
  case Op::Polar:
    return {compute, dtypeOf(Sort::Complex, result)};
  case Op::FrexpExponent:
    return {compute, DType::I32};
  case Op::FloatPower: {
    DType wide = sortOf(compute) == Sort::Complex ? DType::C128 : DType::F64;
    return {wide, wide};
  }
  default:
    return promoted;
  }
}

bool ops::supports(Op op, DType compute) { return findFormula(op, compute); }

DType ops::operandType(Op op, unsigned operand, DType compute) {
  const Formula *formula = findFormula(op, compute);
  return formula ? dtypeOf(formula->operands[operand], compute) : compute;
}

DType ops::emittedType(Op op, DType compute) {
  const Formula *formula = findFormula(op, compute);
  return formula ? dtypeOf(formula->result, compute) : compute;
}

static mlir::Value emitConstant(mlir::ImplicitLocOpBuilder &b, mlir::Type type,
                                double number) {
  if (auto complex = llvm::dyn_cast<mlir::ComplexType>(type)) {
    mlir::Type part = complex.getElementType();
    return mlir::complex::CreateOp::create(
        b, type, emitConstant(b, part, number), emitConstant(b, part, 0));
  }
  if (type.isFloat())
    return mlir::arith::ConstantOp::create(b, b.getFloatAttr(type, number));
  return mlir::arith::ConstantOp::create(
      b, b.getIntegerAttr(tc::toSignless(type), static_cast<int64_t>(number)));
}

mlir::Value ops::emit(Op op, mlir::ImplicitLocOpBuilder &b, DType compute,
                      mlir::ValueRange operands) {
  b.getContext()
      ->loadDialect<mlir::arith::ArithDialect, mlir::complex::ComplexDialect,
                    mlir::math::MathDialect, mlir::scf::SCFDialect>();
  const OpInfo &info = describe(op);
  const Formula &formula = *findFormula(op, compute);
  llvm::SmallVector<Term> terms;
  for (auto [index, sort] : llvm::enumerate(formula.operands)) {
    mlir::Type type = tc::toMlirType(dtypeOf(sort, compute), b.getContext());
    mlir::Value value =
        index < operands.size()
            ? operands[index]
            : emitConstant(b, type,
                           *info.parameters[index - info.arity].fallback);
    terms.push_back(
        {&b, value, !type.isUnsignedInteger() && !type.isInteger(1)});
  }
  return formula.emit(terms);
}

/// Tries each of `exponents` in turn.
static mlir::Value emitPowerAmong(llvm::ArrayRef<double> exponents, Op op,
                                  mlir::ImplicitLocOpBuilder &b, DType compute,
                                  mlir::Value x, mlir::Value y) {
  if (exponents.empty())
    return emit(op, b, compute, {x, y});
  mlir::Value known = emitConstant(b, y.getType(), exponents.front());
  return branch(
      Bool(Term{&b, emit(Op::Eq, b, compute, {y, known})}),
      [&] { return emit(op, b, compute, {x, known}); },
      [&] {
        return emitPowerAmong(exponents.drop_front(), op, b, compute, x, y);
      });
}

mlir::Value ops::emitPowerOfScalar(Op op, mlir::ImplicitLocOpBuilder &b,
                                   DType compute, mlir::Value x,
                                   mlir::Value y) {
  if (sortOf(compute) < Sort::Real)
    return emit(op, b, compute, {x, y});
  return emitPowerAmong(kSpecialExponents, op, b, compute, x, y);
}

mlir::Value ops::emitCast(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                          DType from, DType to) {
  if (sortOf(from) == Sort::Complex && sortOf(to) != Sort::Complex &&
      to != DType::Bool) {
    value = mlir::complex::ReOp::create(b, value);
    from = dtypeOf(Sort::Real, from);
  }
  return tc::createCast(b, value, tc::toMlirType(from, b.getContext()),
                        tc::toMlirType(to, b.getContext()));
}
