//===- FastMath.cpp - A GPU's approximate instructions --------------------===//

#include "lib/Codegen/Kit/FastMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using namespace tensorc;

Value codegen::approximate(KernelBuilder &b, Operation *op,
                           ValueRange operands) {
  Type type = operands.front().getType();
  auto call = [&](StringRef name, ValueRange arguments) {
    return LLVM::CallIntrinsicOp::create(
               b, type, b.getStringAttr("llvm.nvvm." + name), arguments)
        .getResult(0);
  };
  if (!type.isF32())
    return nullptr;
  if (isa<math::ExpOp>(op)) {
    Value factor =
        arith::ConstantOp::create(b, b.getF32FloatAttr(std::numbers::log2e));
    return call("ex2.approx", b.binary<arith::MulFOp>(operands[0], factor));
  }
  if (isa<math::Exp2Op>(op))
    return call("ex2.approx.ftz", operands);
  if (isa<math::SqrtOp>(op))
    return call("sqrt.approx.ftz.f", operands);
  if (isa<math::RsqrtOp>(op))
    return call("rsqrt.approx.ftz.f", operands);
  if (isa<arith::DivFOp>(op))
    return call("div.full", operands);
  return nullptr;
}
