//===- Marks.cpp - What a front end knows about its formulas --------------===//

#include "lib/Gradients/Marks.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace tensorc;

static constexpr StringLiteral kNamedOp = "tc.named_op";

Value gradients::markNamedOp(ImplicitLocOpBuilder &b, tensorc::Op op,
                             Value value, ValueRange operands) {
  SmallVector<Value> inputs = {value};
  llvm::append_range(inputs, operands);
  auto mark = UnrealizedConversionCastOp::create(b, value.getType(), inputs);
  mark->setAttr(kNamedOp, b.getI64IntegerAttr(static_cast<int64_t>(op)));
  return mark.getResult(0);
}

std::optional<tensorc::Op> gradients::getMarkedOp(Operation *mark) {
  auto number = mark->getAttrOfType<IntegerAttr>(kNamedOp);
  if (!number || !isa<UnrealizedConversionCastOp>(mark))
    return std::nullopt;
  return static_cast<tensorc::Op>(number.getInt());
}
