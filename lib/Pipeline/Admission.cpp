//===- Admission.cpp - What every pass may assume of a program ------------===//

#include "lib/Pipeline/Admission.h"

#include "dialects/Plan/ChainOp.h"
#include "dialects/Plan/PlanOps.h"
#include "lib/Codegen/NestKernel.h"
#include "runtime/InputLimits.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/RegionKindInterface.h"

using namespace mlir;
using namespace tensorc;

static LogicalResult checkRanks(ValueRange values) {
  for (Value value : values)
    if (auto type = dyn_cast<ShapedType>(value.getType());
        type && type.hasRank())
      if (Status fits = runtime::checkRank("a value", type.getRank());
          !fits.ok())
        return emitError(value.getLoc(), fits.message());
  return success();
}

/// In a graph region or an unreachable block, an op may use its own result.
static LogicalResult checkRegion(Region &region) {
  if (region.empty())
    return success();
  Operation *op = region.getParentOp();
  if (!region.hasOneBlock())
    return op->emitOpError("cannot be compiled: a region must have one block, "
                           "but has ")
           << region.getBlocks().size();
  if (!mayHaveSSADominance(region))
    return op->emitOpError("cannot be compiled: it stands within the program");
  Operation *last = region.front().empty() ? op : &region.front().back();
  if (isa<func::FuncOp>(op) && !isa<func::ReturnOp>(last))
    return last->emitOpError(
        "cannot be compiled: a function must end in func.return");
  return checkRanks(region.getArguments());
}

/// The emitters pass over all else, and take a nest's buffers for a function's.
static LogicalResult checkAmongNests(Operation *op) {
  Operation *parent = op->getParentOp();
  if (isa<plan::NestOp, plan::ChainOp, plan::LaunchOp>(op) &&
      !isa<func::FuncOp, plan::ChainOp>(parent))
    return op->emitOpError("must stand directly in a function");
  if (isa<func::FuncOp>(parent) && !op->hasTrait<OpTrait::ConstantLike>() &&
      !isa<memref::AllocOp, func::ReturnOp>(op) &&
      !isa<plan::PlanDialect>(op->getDialect()))
    return op->emitOpError("cannot be compiled: in a program on buffers, a "
                           "function may hold only plan ops, memref.alloc and "
                           "constants");
  return success();
}

static LogicalResult checkOp(Operation *op, Stage stage) {
  // Such are the ops that a named linalg op stands for.
  if (isa<UnknownLoc>(op->getLoc()))
    op->setLoc(op->getParentOp()->getLoc());
  for (Region &region : op->getRegions())
    if (failed(checkRegion(region)))
      return failure();
  if (stage != Stage::Tensors && failed(checkAmongNests(op)))
    return failure();
  return checkRanks(op->getResults());
}

LogicalResult tensorc::admitProgram(ModuleOp program, Stage stage) {
  Operation *kernels = program.lookupSymbol(codegen::kKernelModuleName);
  if (kernels && stage != Stage::Kernels)
    return kernels->emitOpError("cannot be compiled: the name @")
           << codegen::kKernelModuleName << " is reserved for generated code";

  size_t count = 0;
  WalkResult walk = program.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == kernels)
      return WalkResult::skip();
    ++count;
    return WalkResult(op == program ? success() : checkOp(op, stage));
  });
  if (walk.wasInterrupted())
    return failure();
  Status fits = runtime::checkLimit("the program", count - 1, "operations",
                                    runtime::kMaxOperations);
  return fits.ok() ? success() : program.emitError(fits.message());
}
