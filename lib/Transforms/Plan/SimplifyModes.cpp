//===- SimplifyModes.cpp - A nest with its fewest modes -------------------===//

#include "lib/Transforms/Plan/SimplifyModes.h"

#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Plan/Views.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace tensorc::plan;

namespace tensorc {
#define GEN_PASS_DEF_SIMPLIFYMODES
#include "lib/Transforms/Plan/Passes.h.inc"
} // namespace tensorc

static void dropUnitModes(Nest &nest) {
  SmallVector<unsigned> kept;
  unsigned parallel = 0;
  for (auto [mode, extent] : llvm::enumerate(nest.extents)) {
    if (extent == 1)
      continue;
    kept.push_back(mode);
    parallel += mode < nest.parallelModes;
  }
  nest.selectModes(kept, parallel);
}

/// Turns a reduction over one point into a pointwise nest that takes the
/// factors as its first extras. One over no points has its factors cleared.
static void makePointwise(Nest &nest) {
  nest.finish = [reduction = nest](OpBuilder &builder, ValueRange arguments) {
    size_t factors = reduction.factors.size();
    Values finishing = reduction.identities;
    if (factors != 0) {
      finishing.append(reduction.term(builder, arguments.take_front(factors)));
      finishing = reduction.combine(builder, finishing);
    }
    llvm::append_range(finishing, arguments.drop_front(factors));
    return reduction.finish(builder, finishing);
  };
  nest.extras.insert(nest.extras.begin(), nest.factors.begin(),
                     nest.factors.end());
  nest.factors.clear();
  nest.identities.clear();
  nest.selectModes(modeRange(0, nest.parallelModes), nest.parallelModes);
}

/// In a row of one point, a reduce or a scan combines its identities with its
/// values. Any other nest has no such ops.
static void inlineRowOps(NestOp nest) {
  for (Operation &op : llvm::make_early_inc_range(nest.getFinish().front())) {
    if (!isa<ReduceOp, ScanOp>(op))
      continue;
    Values arguments(op.getOperands().drop_front(op.getNumResults()));
    llvm::append_range(arguments,
                       op.getOperands().take_front(op.getNumResults()));
    OpBuilder builder(&op);
    op.replaceAllUsesWith(copyOf(op.getRegion(0))(builder, arguments));
    op.erase();
  }
}

/// Walks forwards along each mode that no access walks forwards along.
static void flipReversedModes(Nest &nest) {
  unsigned unordered = nest.hasScan ? nest.parallelModes : nest.modes();
  for (unsigned mode = 0; mode < unordered; ++mode) {
    auto ascends = [&](const Access &access) {
      return access.strides[mode].typical() > 0;
    };
    if (llvm::any_of(nest.accesses(), ascends))
      continue;
    for (Access &access : nest.accesses()) {
      access.advance((nest.extents[mode] - 1) * access.strides[mode]);
      access.strides[mode] = -access.strides[mode];
    }
  }
}

static void sortModes(Nest &nest) {
  SmallVector<unsigned> order = modeRange(0, nest.modes());
  MutableArrayRef<unsigned> modes = order;
  sortByStride(modes.take_front(nest.parallelModes), nest.outputs.front());
  SmallVector<Access> moving = llvm::to_vector_of<Access>(nest.accesses());
  if (nest.isReduction())
    moving.truncate(nest.factors.size());
  sortByStride(modes.drop_front(nest.parallelModes),
               moving[nest.findLargest(moving)]);
  nest.selectModes(order, nest.parallelModes);
}

/// Leaves a unit mode wherever one has merged into the next.
static void mergeAdjacentModes(Nest &nest) {
  for (unsigned inner = 1; inner < nest.modes(); ++inner) {
    unsigned outer = inner - 1;
    auto merges = [&](const Access &access) {
      return continues(access.strides[outer], access.strides[inner],
                       nest.extents[inner]);
    };
    if (inner != nest.parallelModes && llvm::all_of(nest.accesses(), merges))
      nest.extents[inner] *= std::exchange(nest.extents[outer], 1);
  }
}

void tensorc::plan::buildSimplified(OpBuilder &builder, Location location,
                                    Nest nest) {
  dropUnitModes(nest);
  unsigned finishing = nest.isReduction() ? nest.parallelModes : nest.modes();
  if (llvm::is_contained(
          ArrayRef<tensorc::Size>(nest.extents).take_front(finishing), 0))
    return;
  if (llvm::is_contained(nest.extents, 0))
    nest.factors.clear();
  if (nest.isReduction() &&
      (nest.factors.empty() || nest.modes() == nest.parallelModes))
    makePointwise(nest);

  flipReversedModes(nest);
  sortModes(nest);
  mergeAdjacentModes(nest);
  dropUnitModes(nest);
  NestOp op = nest.build(builder, location);
  if (op.isPointwise())
    inlineRowOps(op);
}

/// Whether `buffer` is an intermediate that is only ever written.
static bool isUnread(Value buffer) {
  return buffer.getDefiningOp<memref::AllocOp>() &&
         llvm::all_of(buffer.getUses(), [](OpOperand &use) {
           auto nest = dyn_cast<NestOp>(use.getOwner());
           return nest && use.getOperandNumber() >=
                              nest.getOutputs().getBeginOperandIndex();
         });
}

namespace {
struct SimplifyModes : tensorc::impl::SimplifyModesBase<SimplifyModes> {
  void runOnOperation() override {
    // Backwards, since a nest that goes may have been another's only reader.
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *op) {
          if (auto nest = dyn_cast<NestOp>(op)) {
            OpBuilder builder(nest->getContext());
            builder.setInsertionPointAfter(nest);
            if (!llvm::all_of(nest.getOutputs(), isUnread))
              buildSimplified(builder, nest.getLoc(), Nest::read(nest));
            nest.erase();
          } else if (isa<memref::AllocOp, IotaOp>(op) && op->use_empty()) {
            op->erase();
          }
        });
  }
};
} // namespace
