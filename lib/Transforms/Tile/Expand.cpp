//===- Expand.cpp - Ready kernels for the emitters ------------------------===//

#include "lib/Transforms/Tile/Passes.h"

#include "lib/Transforms/Tile/Expansions.h"
#include "lib/Transforms/Tile/Support.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace tensorc {
#define GEN_PASS_DEF_TILEEXPAND
#include "lib/Transforms/Tile/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tile;

/// `dot(a, b, 0) + c` is `dot(a, b, c)`.
template <typename AddOp>
static LogicalResult accumulateInDot(AddOp add, PatternRewriter &rewriter) {
  for (unsigned side : {1, 0}) {
    auto dot = add->getOperand(side).template getDefiningOp<DotOp>();
    if (!dot || !dot->hasOneUse() || dot->getBlock() != add->getBlock() ||
        !(matchPattern(dot.getAcc(), m_Zero()) ||
          matchPattern(dot.getAcc(), m_AnyZeroFloat())))
      continue;
    auto sum = cast<DotOp>(rewriter.clone(*dot));
    sum.getAccMutable().assign(add->getOperand(1 - side));
    rewriter.replaceOp(add, sum);
    return success();
  }
  return failure();
}

/// Gives each element of a tile a condition of its own.
static LogicalResult splatCondition(arith::SelectOp select,
                                    PatternRewriter &rewriter) {
  Type mask = getMaskType(select.getType());
  if (select.getCondition().getType() == mask)
    return failure();
  Value conditions =
      SplatOp::create(rewriter, select.getLoc(), mask, select.getCondition());
  rewriter.modifyOpInPlace(
      select, [&] { select.getConditionMutable().assign(conditions); });
  return success();
}

/// Gathering the patterns of every loaded op would take longer than applying
/// them.
static void canonicalize(KernelOp kernel) {
  MLIRContext *context = kernel.getContext();
  RewritePatternSet patterns(context);
  DenseSet<OperationName> seen;
  kernel.walk([&](Operation *op) {
    if (seen.insert(op->getName()).second)
      op->getName().getCanonicalizationPatterns(patterns, context);
  });
  patterns.add(accumulateInDot<arith::AddFOp>);
  patterns.add(accumulateInDot<arith::AddIOp>);
  patterns.add(splatCondition);
  (void)applyPatternsGreedily(
      kernel, std::move(patterns),
      GreedyRewriteConfig()
          .setUseTopDownTraversal()
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled));
}

static LogicalResult expandKernel(KernelOp kernel) {
  if (failed(checkSupport(kernel)))
    return failure();
  expandOps(kernel);
  canonicalize(kernel);
  carryDistances(kernel);
  kernel.walk([](LoopLikeOpInterface loop) { moveLoopInvariantCode(loop); });
  IRRewriter rewriter(kernel);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
  // Last, since the steps above take constants out of regions.
  return isolateCombiners(kernel);
}

namespace {
struct TileExpand : tensorc::impl::TileExpandBase<TileExpand> {
  void runOnOperation() override {
    for (auto kernel : getOperation().getOps<KernelOp>())
      if (!kernel.isExternal() && failed(expandKernel(kernel)))
        signalPassFailure();
  }
};
} // namespace
