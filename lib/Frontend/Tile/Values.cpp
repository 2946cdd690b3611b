//===- Values.cpp - Values, and the MLIR behind them ----------------------===//

#include "dialects/Tc/ElementTypes.h"
#include "lib/Frontend/Promotion.h"
#include "lib/Frontend/Tile/State.h"
#include "lib/Transforms/Tc/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace tensorc;
using namespace tensorc::tl;

Value::Value(const Scalar &number)
    : Value(Definition::share({{typeOfLiteral(number)}, number})) {}

const Type &Value::type() const {
  static const auto *failed = new Type();
  return definition ? definition->type : *failed;
}

Value Definition::share(Definition definition) {
  Value value;
  value.definition = std::make_shared<Definition>(std::move(definition));
  return value;
}

bool tl::checkType(const Type &type) {
  if (frontend::isComplex(type.dtype))
    return refuseType("kernels have no complex numbers, such as ", type).ok();
  if (isWindow(type))
    return refuseType("expected a number or a pointer, but got ", type).ok();
  return checkShape(type.shape);
}

mlir::Type tl::toMlirType(const Type &type) {
  mlir::Type element =
      tc::toSignless(tc::toMlirType(type.dtype, &State::current().context));
  if (type.kind == Type::Pointer)
    element = tile::PointerType::get(element);
  if (type.shape.empty())
    return element;
  return mlir::RankedTensorType::get(type.shape, element);
}

Value tl::define(Type type, mlir::ValueRange parts) {
  if (!isBuilding())
    return {};
  return Definition::share({std::move(type), std::nullopt, Parts(parts),
                            State::current().regions.back().id});
}

bool tl::checkUsable(const Value &x) {
  const Definition *definition = Definition::of(x);
  if (!definition)
    refuse("an operand is empty, or was made when no kernel was being built");
  if (!isBuilding() || definition->literal)
    return isBuilding();
  for (const OpenRegion &region : llvm::reverse(State::current().regions)) {
    if (region.id == definition->region)
      return true;
    if (region.kind == OpenRegion::Combiner)
      return refuse("a combiner may use only its arguments and literals, but "
                    "this ",
                    x, " is from outside it")
          .ok();
  }
  return refuse("this ", x,
                " was computed in another kernel, or in a loop or a branch "
                "that does not carry it out")
      .ok();
}

Parts tl::useParts(const Value &x) {
  if (!checkUsable(x))
    return {};
  const Definition *definition = Definition::of(x);
  return definition->literal
             ? useParts(constant(*definition->literal, x.dtype()))
             : definition->parts;
}

mlir::Value tl::use(const Value &x) {
  Parts parts = checkType(x.type()) ? useParts(x) : Parts();
  return parts.empty() ? nullptr : parts.front();
}

Value tl::constant(const Scalar &number, DType dtype) {
  Type type{dtype};
  if (!isBuilding() || !checkType(type) || !checkType({typeOfLiteral(number)}))
    return {};
  mlir::ImplicitLocOpBuilder &b = builder();
  auto make = [&](mlir::TypedAttr attribute) -> mlir::Value {
    return mlir::arith::ConstantOp::create(b, attribute);
  };
  double real = toDouble(number);
  if (dtype == DType::Bool)
    return define(type, make(b.getBoolAttr(real != 0)));
  if (isFloat(dtype) && !frontend::isFp8(dtype))
    return define(type, make(b.getFloatAttr(toMlirType(type), real)));
  // A cast saturates, where an attribute would not.
  if (isFloat(dtype) || std::holds_alternative<double>(number.value()))
    return define(type, tc::createCast(b, make(b.getF64FloatAttr(real)),
                                       b.getF64Type(),
                                       tc::toMlirType(dtype, b.getContext())));
  uint64_t bits = std::visit(
      []<typename Held>(Held held) -> uint64_t {
        if constexpr (std::is_integral_v<Held>)
          return held;
        return 0;
      },
      number.value());
  return define(
      type, make(b.getIntegerAttr(toMlirType(type), llvm::APInt(64, bits).trunc(
                                                        bitWidth(dtype)))));
}
