//===- Support.cpp - What the emitters can take ---------------------------===//

#include "lib/Transforms/Tile/Support.h"

#include "dialects/Simt/SimtOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tile;

bool tile::isElementwise(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return isa<IntegerAttr, FloatAttr, SplatElementsAttr>(constant.getValue());
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) ||
         isa<ProgramIdOp, NumProgramsOp, SplatOp, HintOp, AddPtrOp, CastPtrOp>(
             op);
}

static LogicalResult checkType(Operation *op, Type type) {
  auto tile = dyn_cast<RankedTensorType>(type);
  if (!isElementType(tile ? tile.getElementType() : type))
    return op->emitOpError("has the type ")
           << type
           << ", but a kernel takes only i1, i8, i16, i32, i64, f8E4M3FN, "
              "f8E5M2, f16, bf16, f32, f64, pointers, and tiles of these";
  if (tile && tile.getEncoding())
    return op->emitOpError("has the type ")
           << type << ", but a tile has no encoding";
  return success();
}

static LogicalResult checkKind(Operation *op) {
  if (isa<arith::ConstantOp>(op) && !tile::isElementwise(op))
    return op->emitOpError("in a kernel must have one value everywhere");
  if (auto narrowing = dyn_cast<arith::TruncFOp>(op)) {
    using enum arith::RoundingMode;
    auto mode = narrowing.getRoundingmode().value_or(to_nearest_even);
    if (mode != to_nearest_even && mode != toward_zero)
      return op->emitOpError("in a kernel rounds to_nearest_even or "
                             "toward_zero, but not ")
             << stringifyEnum(mode);
  }
  if (isa<arith::ScalingExtFOp, arith::ScalingTruncFOp>(op) ||
      (isa<KernelOp>(op) && op->getParentOfType<KernelOp>()))
    return op->emitOpError("cannot be used in a kernel");
  if (tile::isElementwise(op) ||
      isa_and_present<TileDialect>(op->getDialect()) ||
      isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::ConditionOp, scf::YieldOp,
          simt::WindowOp>(op))
    return success();
  return op->emitOpError("cannot be used in a kernel, which takes the ops of "
                         "tile, arith and math, and scf's for, while and if");
}

static LogicalResult checkOp(Operation *op) {
  if (failed(checkKind(op)))
    return failure();
  SmallVector<Type> types(op->getResultTypes());
  for (Region &region : op->getRegions())
    llvm::append_range(types, region.getArgumentTypes());
  return success(llvm::all_of(
      types, [&](Type type) { return succeeded(checkType(op, type)); }));
}

LogicalResult tile::checkSupport(KernelOp kernel) {
  WalkResult result = kernel.walk<WalkOrder::PreOrder>(
      [](Operation *op) { return WalkResult(checkOp(op)); });
  return failure(result.wasInterrupted());
}
