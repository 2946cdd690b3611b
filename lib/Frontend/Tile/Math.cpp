//===- Math.cpp - Casts, and functions of floats --------------------------===//

#include "dialects/Tc/ElementTypes.h"
#include "lib/Frontend/Promotion.h"
#include "lib/Frontend/Tile/State.h"
#include "lib/Transforms/Tc/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace tensorc;
using namespace tensorc::tl;
namespace arith = mlir::arith;

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

/// The same bits, as a type that the dialect does not tell from that of `x`.
static Value relabel(const Value &x, const Type &type) {
  mlir::Value bits = use(x);
  return define(type, bits);
}

static Value castPointer(const Value &x, const Type &type) {
  if (type.kind == Type::Pointer)
    return toMlirType(type) == toMlirType(x.type())
               ? relabel(x, type)
               : create<tile::CastPtrOp>(type, x);
  if (type.dtype == DType::Bool)
    return cast(x, DType::I64) != 0;
  if (type.dtype == DType::I64 || type.dtype == DType::U64)
    return create<tile::CastPtrOp>(type, x);
  return refuseType("cannot cast ", x, " to ", type,
                    ": pointers go to 64-bit integers, bool and pointers");
}

static Value castNumber(const Value &x, const Type &type) {
  if (type.kind == Type::Pointer) {
    if (!isInteger(x))
      return refuseType("cannot cast ", x, " to ", type,
                        ": pointers come from integers");
    return create<tile::CastPtrOp>(type, cast(x, DType::I64));
  }
  if ((frontend::isFp8(x.dtype()) || frontend::isFp8(type.dtype)) &&
      isFloat(x) != isFloat(type.dtype))
    return refuseType("cannot cast ", x, " to ", type,
                      ": 8-bit floats go only to and from floats");
  mlir::MLIRContext *context = builder().getContext();
  return define(type, tc::createCast(builder(), use(x),
                                     tc::toMlirType(x.dtype(), context),
                                     tc::toMlirType(type.dtype, context)));
}

/// What a cast of `x` to the elements of `type` gives, if both are valid.
static std::optional<Type> checkCast(const Value &x, const Type &type) {
  Type result = withShape(type, x.shape());
  result.isConst &= result.kind != Type::Number;
  if (!checkType(x.type()) || !checkType(result) || !checkUsable(x))
    return std::nullopt;
  return result;
}

Value tl::cast(const Operand &x, const Type &type,
               std::optional<Rounding> rounding) {
  Call call(x);
  std::optional<Type> result = checkCast(x, type);
  if (!result)
    return {};
  if (*result == x.type())
    return x;
  bool narrowsFloat = isFloat(x) && type.kind == Type::Number &&
                      isFloat(type.dtype) &&
                      bitWidth(type.dtype) < bitWidth(x.dtype());
  if (rounding && !narrowsFloat)
    return refuseType(
        "a rounding mode is for casts that narrow a float, not from ", x,
        " to ", *result);
  if (rounding == Rounding::TowardZero)
    return create<arith::TruncFOp>(
        *result, x,
        arith::RoundingModeAttr::get(builder().getContext(),
                                     arith::RoundingMode::toward_zero),
        arith::FastMathFlagsAttr());
  return isPointer(x) ? castPointer(x, *result) : castNumber(x, *result);
}

Value tl::bitcast(const Operand &x, const Type &type) {
  Call call(x);
  std::optional<Type> result = checkCast(x, type);
  if (!result)
    return {};
  if (isPointer(x) || type.kind == Type::Pointer)
    return cast(x, type);
  if (bitWidth(x.dtype()) != bitWidth(type.dtype))
    return refuseType("bitcast needs equal widths, but ", x, " has ",
                      bitWidth(x.dtype()), " bits and ", type.dtype, " has ",
                      bitWidth(type.dtype));
  if (toMlirType(*result) == toMlirType(x.type()))
    return relabel(x, *result);
  return create<arith::BitcastOp>(*result, x);
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

namespace {
struct MathFunction {
  enum Kind { Precise, Approximate, Predicate };

  std::string_view name;
  llvm::StringLiteral op;
  size_t arity = 1;
  Kind kind = Precise;
};
} // namespace

static constexpr MathFunction kMathFunctions[] = {
    {"exp", "math.exp", 1, MathFunction::Approximate},
    {"exp2", "math.exp2", 1, MathFunction::Approximate},
    {"log", "math.log", 1, MathFunction::Approximate},
    {"log2", "math.log2", 1, MathFunction::Approximate},
    {"sin", "math.sin", 1, MathFunction::Approximate},
    {"cos", "math.cos", 1, MathFunction::Approximate},
    {"sqrt", "math.sqrt", 1, MathFunction::Approximate},
    {"rsqrt", "math.rsqrt", 1, MathFunction::Approximate},
    {"sqrt_rn", "math.sqrt"},
    {"div_rn", "arith.divf", 2},
    {"fma", "math.fma", 3},
    {"erf", "math.erf"},
    {"erfc", "math.erfc"},
    {"floor", "math.floor"},
    {"ceil", "math.ceil"},
    {"trunc", "math.trunc"},
    {"round", "math.round"},
    {"rint", "math.roundeven"},
    {"nearbyint", "math.roundeven"},
    {"expm1", "math.expm1"},
    {"log1p", "math.log1p"},
    {"log10", "math.log10"},
    {"cbrt", "math.cbrt"},
    {"pow", "math.powf", 2},
    {"tan", "math.tan"},
    {"asin", "math.asin"},
    {"acos", "math.acos"},
    {"atan", "math.atan"},
    {"atan2", "math.atan2", 2},
    {"sinh", "math.sinh"},
    {"cosh", "math.cosh"},
    {"tanh", "math.tanh"},
    {"asinh", "math.asinh"},
    {"acosh", "math.acosh"},
    {"atanh", "math.atanh"},
    {"copysign", "math.copysign", 2},
    {"fmod", "arith.remf", 2},
    {"isnan", "math.isnan", 1, MathFunction::Predicate},
    {"isinf", "math.isinf", 1, MathFunction::Predicate},
    {"isfinite", "math.isfinite", 1, MathFunction::Predicate},
};

std::vector<std::string_view> tl::listMathFunctions() {
  auto names =
      llvm::map_range(kMathFunctions, [](const MathFunction &function) {
        return function.name;
      });
  return {names.begin(), names.end()};
}

Value tl::math(std::string_view name, const Values &operands, bool precise,
               Where where) {
  Call call(where);
  const auto *function =
      std::ranges::find(kMathFunctions, name, &MathFunction::name);
  if (function == std::end(kMathFunctions))
    return refuse("there is no math function '", name, "'");
  if (operands.size() != function->arity)
    return refuse("the number of operands of ", name, " is ", function->arity,
                  ", but it got ", operands.size());

  Value widest = operands.front();
  for (const Value &operand : llvm::drop_begin(operands))
    widest = Definition::share({{promote(name, widest, operand)}});
  if (!isFloat(widest) || frontend::isFp8(widest.dtype()))
    return refuseType(name, " needs floats of 16 bits or more, but got ",
                      widest);
  Type type{widest.dtype(), broadcastShapes(operands)};
  auto parts = llvm::map_to_vector(operands, [&](const Value &operand) {
    return use(stretch(cast(operand, type.dtype), type.shape));
  });
  if (!isBuilding())
    return {};

  mlir::ImplicitLocOpBuilder &b = builder();
  mlir::NamedAttrList attributes;
  if (function->kind == MathFunction::Approximate && !precise &&
      type.dtype == DType::F32)
    attributes.set("fastmath", b.getAttr<arith::FastMathFlagsAttr>(
                                   arith::FastMathFlags::afn));
  if (function->kind == MathFunction::Predicate)
    type.dtype = DType::Bool;
  mlir::OperationState op(b.getLoc(), function->op, parts, toMlirType(type),
                          attributes);
  return define(type, b.OpBuilder::create(op)->getResults());
}

Value tl::abs(const Operand &x) {
  Call call(x);
  if (!isNumber(x))
    return refuseType("abs needs a number, but got ", x);
  if (isFloat(x))
    return create<mlir::math::AbsFOp>(x.type(), x);
  return isSigned(x.dtype()) ? create<mlir::math::AbsIOp>(x.type(), x) : +x;
}
