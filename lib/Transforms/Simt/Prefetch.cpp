//===- Prefetch.cpp - Fetch a loop's factors ahead ------------------------===//
//
// With three stages, iteration i finds its factors in stage i % 3 of a ring:
//
//   fetch 0; fetch 1
//   for i: await i; fetch i + 2; the body; release i
//
// A last wgmma whose sums only the next iteration needs runs on into that one,
// and then the fetch must come last:
//
//   for i: await i; ...; start product i; await product i - 1; release i - 1;
//          fetch i + 2
//
//===----------------------------------------------------------------------===//

#include "dialects/Plan/PlanOps.h"
#include "lib/Transforms/Simt/Feed.h"
#include "lib/Transforms/Simt/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

namespace tensorc {
#define GEN_PASS_DEF_PREFETCH
#include "lib/Transforms/Simt/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::simt;

namespace {
/// The part of a loop that some values depend on, which can run ahead.
struct Slice {
  /// Fails if `value` depends on more than addresses usually do.
  bool add(scf::ForOp loop, Value value);

  llvm::SmallPtrSet<Operation *, 32> ops;
  /// Positions among the loop's carried values.
  llvm::SetVector<unsigned> carried;
};

class Prefetcher {
public:
  Prefetcher(scf::ForOp loop, int64_t stages)
      : loop(loop), stages(stages), b(loop.getLoc(), loop) {}

  void run();

private:
  void findFactors();
  DotOp findTrailingProduct();
  Value plus(Value step, int64_t number);
  SmallVector<Value> fetch(Value counter, Value step, int64_t distance,
                           ValueRange carried);
  void prefetchInBody(ValueRange carried, bool fetchesLast);
  void runOn(DotOp dot);

  scf::ForOp loop;
  int64_t stages;
  ImplicitLocOpBuilder b;
  SmallVector<Fetched> factors;
  std::unique_ptr<Feed> feed;
  Slice addresses;
};
} // namespace

bool Slice::add(scf::ForOp loop, Value value) {
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Value next = pending.pop_back_val();
    if (!next || loop.isDefinedOutsideOfLoop(next) ||
        next == loop.getInductionVar())
      continue;
    if (Operation *op = next.getDefiningOp()) {
      if (op->getNumRegions() != 0 || isa<DotOp>(op))
        return false;
      if (ops.insert(op).second)
        llvm::append_range(pending, op->getOperands());
    } else if (unsigned position = cast<BlockArgument>(next).getArgNumber() - 1;
               carried.insert(position)) {
      pending.push_back(loop.getYieldedValues()[position]);
    }
  }
  return true;
}

/// cp.async moves 4 bytes or more as they are, and pads with zeros.
static bool isCopyable(tile::LoadOp load, SharedType shared) {
  auto vector = load->getAttrOfType<VectorAttr>(kVectorAttr);
  Value other = load.getOther();
  return vector.getAxis() == shared.getContiguous() &&
         vector.getWidth() * tile::getElementBytes(load.getType()) >= 4 &&
         (!other || matchPattern(other, m_Zero()) ||
          matchPattern(other, m_PosZeroFloat()));
}

void Prefetcher::findFactors() {
  for (auto share : loop.getOps<ShareOp>()) {
    auto load = share.getSource().getDefiningOp<tile::LoadOp>();
    Slice own;
    if (load && load->hasOneUse() && isCopyable(load, share.getType()) &&
        own.add(loop, load.getPointer()) && own.add(loop, load.getMask()))
      factors.push_back({load, share});
  }
}

/// The loop's last product, if wgmma computes it from memory that the body does
/// not fill, and only the next iteration needs its sums.
DotOp Prefetcher::findTrailingProduct() {
  DotOp dot;
  loop.walk([&](DotOp each) { dot = each; });
  auto lasts = [&](Value factor) {
    return isTile(factor) || loop.isDefinedOutsideOfLoop(factor) ||
           llvm::any_of(factors, [&](Fetched each) {
             return each.share.getResult() == factor;
           });
  };
  bool trails = dot.getUnit() == Unit::Wgmma && dot->hasOneUse() &&
                *dot->user_begin() == loop.getBody()->getTerminator() &&
                lasts(dot.getLhs()) && lasts(dot.getRhs());
  return trails ? dot : DotOp();
}

Value Prefetcher::plus(Value step, int64_t number) {
  return b.createOrFold<arith::AddIOp>(
      step, arith::ConstantIntOp::create(b, number, 32));
}

/// Starts the copies of the iteration that comes `distance` after the one of
/// `counter` and `step`, if there is one. Takes and gives the carried values
/// that addresses depend on.
SmallVector<Value> Prefetcher::fetch(Value counter, Value step,
                                     int64_t distance, ValueRange carried) {
  // In 64 bits, since the counter may wrap around just past its bound.
  bool isUnsigned = loop.getUnsignedCmp();
  auto widen = [&](Value number) {
    return convertScalarToDtype(b, b.getLoc(), number, b.getI64Type(),
                                isUnsigned);
  };
  Value count = arith::ConstantIntOp::create(b, distance, 64);
  Value later = b.createOrFold<arith::AddIOp>(
      widen(counter),
      b.createOrFold<arith::MulIOp>(widen(loop.getStep()), count));
  Value exists = arith::CmpIOp::create(
      b, isUnsigned ? arith::CmpIPredicate::ult : arith::CmpIPredicate::slt,
      later, widen(loop.getUpperBound()));
  counter =
      convertScalarToDtype(b, b.getLoc(), later, counter.getType(), isUnsigned);
  auto branch = scf::IfOp::create(b, carried.getTypes(), exists,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  b.setInsertionPointToStart(branch.thenBlock());
  IRMapping ahead;
  ahead.map(loop.getInductionVar(), counter);
  for (auto [position, value] : llvm::zip(addresses.carried, carried))
    ahead.map(loop.getRegionIterArg(position), value);
  for (Operation &op : loop.getOps())
    if (addresses.ops.contains(&op))
      b.clone(op, ahead);
  feed->start(plus(step, distance), ahead);
  SmallVector<Value> next;
  for (unsigned position : addresses.carried)
    next.push_back(ahead.lookupOrDefault(loop.getYieldedValues()[position]));
  scf::YieldOp::create(b, next);

  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, carried);
  b.setInsertionPointAfter(branch);
  feed->commit();
  return ValueRange(branch.getResults());
}

/// The loop gains the `carried` values of its fetches, the last of which is the
/// step.
void Prefetcher::prefetchInBody(ValueRange carried, bool fetchesLast) {
  IRRewriter rewriter(b.getContext());
  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalIterOperands(
      rewriter, carried, /*replaceInitOperandUsesInLoop=*/false));
  ValueRange added(loop.getRegionIterArgs().take_back(carried.size()));
  Value step = added.back();

  Operation *first = &loop.getBody()->front();
  b.setInsertionPoint(first);
  feed->await(step);
  b.setInsertionPoint(loop.getBody()->getTerminator());
  feed->release(plus(step, fetchesLast ? -1 : 0), fetchesLast);
  if (!fetchesLast)
    b.setInsertionPoint(first);
  SmallVector<Value> next =
      fetch(loop.getInductionVar(), step, stages - 1, added.drop_back());
  next.push_back(plus(step, 1));
  for (auto [operand, value] : llvm::zip_equal(
           loop.getYieldedValuesMutable()->take_back(next.size()), next))
    operand.set(value);

  for (Fetched factor : factors) {
    b.setInsertionPoint(factor.share);
    factor.share.replaceAllUsesWith(feed->stageOf(factor, step));
    factor.share.erase();
  }
}

static void awaitBefore(Operation *user, Value sums) {
  OpBuilder b(user);
  auto done = AwaitDotOp::create(b, user->getLoc(), sums);
  sums.replaceAllUsesExcept(done, done);
}

/// Lets `dot` run on until the next iteration has other use for its sums.
void Prefetcher::runOn(DotOp dot) {
  dot.setAsync(true);
  unsigned position = dot->use_begin()->getOperandNumber();
  Value carried = loop.getRegionIterArg(position);
  if (!carried.hasOneUse() || dot.getAcc() != carried || isTile(dot.getLhs())) {
    Operation *first = dot;
    for (Operation *user : carried.getUsers())
      if (user = loop.getBody()->findAncestorOpInBlock(*user);
          user->isBeforeInBlock(first))
        first = user;
    awaitBefore(first, carried);
  }
  awaitBefore(loop->getNextNode(), loop.getResult(position));
  OpOperand &initial = loop.getInitArgsMutable()[position];
  OpBuilder before(loop);
  initial.set(AwaitDotOp::create(before, b.getLoc(), initial.get()));
}

void Prefetcher::run() {
  findFactors();
  if (factors.empty())
    return;
  DotOp trailing = findTrailingProduct();
  for (Fetched &factor : factors) {
    SharedType one = factor.share.getType();
    factor.ring =
        AllocOp::create(b, SharedType::get(b.getContext(), one.getTile(),
                                           one.getContiguous(), stages));
  }
  feed = Feed::create(b, factors, stages);
  for (Value input : feed->inputs())
    addresses.add(loop, input);

  feed->open();
  SmallVector<Value> carried;
  for (unsigned position : addresses.carried)
    carried.push_back(loop.getInitArgs()[position]);
  Value zero = arith::ConstantIntOp::create(b, 0, 32);
  for (int64_t distance : llvm::seq(stages - 1))
    carried = fetch(loop.getLowerBound(), zero, distance, carried);
  carried.push_back(zero);
  prefetchInBody(carried, /*fetchesLast=*/bool(trailing));

  b.setInsertionPointAfter(loop);
  feed->close();
  if (trailing)
    runOn(trailing);
}

/// What a loop writes or waits for, it may be about to read.
static bool onlyReads(scf::ForOp loop) {
  return !loop.walk([](Operation *op) {
                auto load = dyn_cast<tile::LoadOp>(op);
                return (load && load.getIsVolatile()) ||
                               isa<tile::StoreOp, tile::AtomicRmwOp,
                                   tile::AtomicCasOp, tile::BarrierOp, AllocOp>(
                                   op)
                           ? WalkResult::interrupt()
                           : WalkResult::advance();
              })
              .wasInterrupted();
}

namespace {
struct Prefetch : tensorc::impl::PrefetchBase<Prefetch> {
  void runOnOperation() override {
    for (auto kernel : getOperation().getOps<tile::KernelOp>()) {
      kernel.walk([&](scf::ForOp loop) {
        auto own = loop->getAttrOfType<IntegerAttr>(tile::kNumStagesAttr);
        int64_t stages = own ? own.getInt() : kernel.getNumStages();
        if (stages > 1 && onlyReads(loop))
          Prefetcher(loop, stages).run();
      });
      eraseDeadOps(kernel);
    }
  }
};
} // namespace
