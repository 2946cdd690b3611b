//===- OrderAccesses.cpp - Keep a program's accesses in order -------------===//

#include "lib/Transforms/Simt/Channels.h"
#include "lib/Transforms/Simt/Homes.h"
#include "lib/Transforms/Simt/Passes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tensorc {
#define GEN_PASS_DEF_ORDERACCESSES
#include "lib/Transforms/Simt/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::simt;

/// The kernel's parameter that `pointer` comes from, or null for any.
static Value findParameter(Value pointer) {
  auto argument = dyn_cast<BlockArgument>(findOrigin(pointer));
  if (!argument)
    return {};
  Operation *owner = argument.getOwner()->getParentOp();
  if (isa<tile::KernelOp>(owner))
    return argument;
  auto loop = dyn_cast<scf::ForOp>(owner);
  OpOperand *next = loop ? loop.getTiedLoopYieldedValue(argument) : nullptr;
  return next && findOrigin(next->get()) == argument
             ? findParameter(loop.getTiedLoopInit(argument)->get())
             : Value();
}

static bool isAtomic(Operation *op) {
  return isa<tile::AtomicRmwOp, tile::AtomicCasOp>(op);
}

/// One thread runs such an atomic on behalf of all, as for a lock.
static bool synchronisesProgram(Operation *op) {
  auto rmw = dyn_cast<tile::AtomicRmwOp>(op);
  return isAtomic(op) && !isTile(op->getOperand(0)) &&
         (rmw ? rmw.getOrdering()
              : cast<tile::AtomicCasOp>(op).getOrdering()) !=
             tile::Ordering::Relaxed;
}

/// Whether one thread's part of `later` may depend on another's of `earlier`.
static bool conflict(Operation *earlier, Operation *later, int64_t threads) {
  if (earlier == later)
    return false;
  if (synchronisesProgram(earlier) || synchronisesProgram(later))
    return true;
  auto reads = llvm::IsaPred<tile::LoadOp, CopyOp>;
  if (reads(earlier) && reads(later))
    return false;
  Value first = earlier->getOperand(0), second = later->getOperand(0);
  // Pointers may repeat, so what follows a write may see another thread's.
  if (reads(earlier) && first == second &&
      earlier->getBlock() == later->getBlock() &&
      earlier->isBeforeInBlock(later) &&
      getLayout(first.getType(), threads).copyMask() == 0)
    return false;
  first = findParameter(first);
  second = findParameter(second);
  return !first || !second || first == second;
}

/// The accesses since the last barrier.
using Pending = llvm::SetVector<Operation *>;

static void order(Region &region, Pending &pending, int64_t threads) {
  for (Operation &op : region.getOps()) {
    if (isa<tile::BarrierOp, AwaitCopiesOp, OpenRingOp, CloseRingOp>(op)) {
      pending.clear();
    } else if (isAccess(&op) || isa<CopyOp>(op)) {
      if (llvm::any_of(pending, [&](Operation *earlier) {
            return conflict(earlier, &op, threads);
          })) {
        OpBuilder b(&op);
        tile::BarrierOp::create(b, op.getLoc());
        pending.clear();
      }
      pending.insert(&op);
    } else if (isControlFlow(&op)) {
      // Each region may be skipped, and a loop's end meets its start.
      size_t before = 0;
      do {
        before = pending.size();
        for (Region &inner : op.getRegions()) {
          Pending after = pending;
          order(inner, after, threads);
          pending.set_union(after);
        }
      } while (!isa<scf::IfOp>(op) && pending.size() > before);
    }
  }
}

namespace {
struct OrderAccesses : tensorc::impl::OrderAccessesBase<OrderAccesses> {
  void runOnOperation() override {
    for (auto kernel : getOperation().getOps<tile::KernelOp>()) {
      Pending pending;
      order(kernel.getBody(), pending, countThreads(kernel));
    }
  }
};
} // namespace
