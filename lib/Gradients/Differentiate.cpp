//===- Differentiate.cpp - Replacing tc.jvp and tc.vjp --------------------===//

#include "dialects/Tc/DerivativeOps.h"
#include "lib/Extension/LowerOps.h"
#include "lib/Gradients/Changes.h"
#include "lib/Gradients/Marks.h"
#include "lib/Gradients/Passes.h"
#include "lib/Gradients/PluginOps.h"
#include "lib/Transforms/Tc/OrderContractions.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/CSE.h"

namespace tensorc {
#define GEN_PASS_DEF_DIFFERENTIATE
#include "lib/Gradients/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::gradients;

namespace {
/// What lies between the variables and the outputs of a derivative.
struct Path {
  Path(Operation *derivative, ValueRange variables, ValueRange outputs);

  /// The inexact values that depend on a variable.
  DenseSet<Value> active;
  /// In the order of the block.
  SmallVector<Operation *> ops;
};
} // namespace

/// The operands of `op`, and the values that its regions use.
static SmallVector<Value> inputsOf(Operation *op) {
  SmallVector<Value> inputs;
  op->walk([&](Operation *nested) {
    llvm::append_range(inputs, nested->getOperands());
  });
  return inputs;
}

static bool includesAny(const DenseSet<Value> &set, ValueRange values) {
  return llvm::any_of(values, [&](Value value) { return set.contains(value); });
}

Path::Path(Operation *derivative, ValueRange variables, ValueRange outputs)
    : active(llvm::from_range, variables) {
  SmallVector<Operation *> reached;
  for (Operation &op : llvm::make_range(derivative->getBlock()->begin(),
                                        derivative->getIterator())) {
    if (isa<tc::DetachOp>(op) || !includesAny(active, inputsOf(&op)))
      continue;
    active.insert_range(llvm::make_filter_range(op.getResults(), isInexact));
    reached.push_back(&op);
  }

  DenseSet<Value> needed;
  needed.insert_range(llvm::make_filter_range(outputs, isInexact));
  for (Operation *op : llvm::reverse(reached)) {
    if (!includesAny(needed, op->getResults()))
      continue;
    for (Value input : inputsOf(op))
      if (active.contains(input))
        needed.insert(input);
    ops.push_back(op);
  }
  std::ranges::reverse(ops);
}

/// As steps, an einsum shares its intermediates with its derivatives, and these
/// inherit its order.
static LogicalResult splitEinsums(const Path &path) {
  for (Operation *op : path.ops) {
    auto einsum = dyn_cast<tc::EinsumOp>(op);
    if (einsum && einsum.getInputs().size() > 2 &&
        !ShapedType::isDynamicShape(einsum.getNetwork().extents) &&
        failed(tc::splitIntoSteps(einsum)))
      return failure();
  }
  return success();
}

static bool hasChange(const Changes &changes, ValueRange values) {
  return llvm::any_of(values, [&](Value value) { return changes.of(value); });
}

static LogicalResult pushAlong(const Path &path, Changes &tangents) {
  for (Operation *op : path.ops) {
    tangents.b.setLoc(op->getLoc());
    if (hasChange(tangents, inputsOf(op)) && failed(push(op, tangents)))
      return failure();
  }
  return success();
}

static LogicalResult pullAlong(const Path &path, Changes &cotangents) {
  for (Operation *op : llvm::reverse(path.ops)) {
    if (!hasChange(cotangents, op->getResults()))
      continue;
    if (!isa_and_present<tc::TcDialect>(op->getDialect()) &&
        !isa<compiler::DerivativeInterface>(op))
      return refuse(op);
    cotangents.b.setLoc(op->getLoc());
    for (OpOperand &operand : op->getOpOperands())
      if (path.active.contains(operand.get()) &&
          failed(pull(operand, cotangents)))
        return failure();
  }
  return success();
}

template <typename Derivative>
static LogicalResult replace(Derivative op) {
  constexpr bool kIsForward = std::is_same_v<Derivative, tc::JvpOp>;
  if (!isa<func::FuncOp>(op->getParentOp()))
    return op.emitOpError("must stand directly in a function");
  for (Operation *step : Path(op, op.getVariables(), op.getOutputs()).ops)
    if (failed(lowerUnlessRuled(step)))
      return failure();
  if (failed(splitEinsums({op, op.getVariables(), op.getOutputs()})))
    return failure();
  Path path(op, op.getVariables(), op.getOutputs());
  ValueRange starts = kIsForward ? op.getVariables() : op.getOutputs();
  ValueRange ends = kIsForward ? op.getOutputs() : op.getVariables();

  TensorBuilder b(op.getLoc(), op);
  Changes changes(b);
  for (auto [start, seed] : llvm::zip_equal(starts, op.getSeeds()))
    if (isInexact(start))
      changes.add(start, b.spread(seed, start));
  if (failed(kIsForward ? pushAlong(path, changes) : pullAlong(path, changes)))
    return failure();
  op->replaceAllUsesWith(llvm::map_to_vector(ends, [&](Value end) {
    return changes.of(end) ? changes.of(end) : b.zerosLike(end);
  }));
  op.erase();
  return success();
}

/// Removes what only told one value from another.
static void removeMarks(func::FuncOp function) {
  function.walk([](Operation *op) {
    op->removeAttr(kShiftedExpSum);
    bool isAlias = isa<tc::DetachOp, tc::BroadcastOp>(op) &&
                   op->getOperand(0).getType() == op->getResult(0).getType();
    if (isAlias || getMarkedOp(op)) {
      op->getResult(0).replaceAllUsesWith(op->getOperand(0));
      op->erase();
    }
  });
}

/// A derivative is given all the inputs of its op, but one that it does not
/// read need not be computed, unless it decides an extent.
static void dropUnusedInputs(tc::PointwiseOp op) {
  if (ShapedType::isDynamicShape(op.getShape()))
    return;
  Block &body = op.getRegion().front();
  auto isUsedAndWhole = [&](BlockArgument argument) {
    return !argument.use_empty() &&
           tc::shapeOf(op.getOperand(argument.getArgNumber())) == op.getShape();
  };
  if (llvm::none_of(body.getArguments(), isUsedAndWhole))
    return;
  for (unsigned index = body.getNumArguments(); index-- > 0;) {
    if (body.getArgument(index).use_empty()) {
      body.eraseArgument(index);
      op->eraseOperand(index);
    }
  }
  // The derivative of a sum only copies.
  if (body.getOperations().size() == 1 && body.getNumArguments() == 1 &&
      op.getNumResults() == 1 &&
      op.getOperand(0).getType() == op.getResult(0).getType())
    op.getResult(0).replaceAllUsesWith(op.getOperand(0));
}

/// From the bottom up, so that what only dead ops use is dead in its turn.
static void removeDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (!isOpTriviallyDead(&op)) {
      for (Region &region : op.getRegions())
        llvm::for_each(region, removeDeadOps);
      if (auto pointwise = dyn_cast<tc::PointwiseOp>(op))
        dropUnusedInputs(pointwise);
    }
    if (isOpTriviallyDead(&op))
      op.erase();
  }
}

static LogicalResult differentiate(func::FuncOp function) {
  SmallVector<Operation *> requests;
  function.walk([&](Operation *op) {
    if (isa<tc::JvpOp, tc::VjpOp, tc::DetachOp>(op))
      requests.push_back(op);
  });
  if (requests.empty())
    return success();
  for (Operation *op : requests) {
    if (auto jvp = dyn_cast<tc::JvpOp>(op)) {
      if (failed(replace(jvp)))
        return failure();
    } else if (auto vjp = dyn_cast<tc::VjpOp>(op);
               vjp && failed(replace(vjp))) {
      return failure();
    }
  }
  removeMarks(function);
  llvm::for_each(function.getBody(), removeDeadOps);
  // A region holds a copy of its op's formula for each seed.
  IRRewriter rewriter(function);
  DominanceInfo dominance;
  function.walk([&](tc::PointwiseOp op) {
    eliminateCommonSubExpressions(rewriter, dominance, op);
  });
  return success();
}

namespace {
struct Differentiate : tensorc::impl::DifferentiateBase<Differentiate> {
  void getDependentDialects(DialectRegistry &registry) const override {
    compiler::addLoweringDialects(registry);
  }

  void runOnOperation() override {
    bool hasPluginOps = !compiler::findLowerable(getOperation()).empty();
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (failed(differentiate(function)))
        return signalPassFailure();
    // The JIT does not verify between passes, and plugins may add kernels.
    if (hasPluginOps && failed(verify(getOperation())))
      signalPassFailure();
  }
};
} // namespace
