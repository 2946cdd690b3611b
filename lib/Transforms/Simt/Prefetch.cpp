//===- Prefetch.cpp - Fetch a loop's factors ahead ------------------------===//
//
// With three stages, iteration i finds its factors in stage i % 3 of a ring:
//
//   fetch 0; fetch 1
//   for i: await fetch i; fetch i + 2; the body
//
// The barrier of the wait also says that nobody still reads the stage that the
// next fetch fills. A wgmma that only feeds itself runs on into the next
// iteration, and then the fetch must come last:
//
//   for i: await fetch i; start product i; await product i - 1; barrier;
//          fetch i + 2
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Simt/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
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
  struct Factor {
    tile::LoadOp load;
    ShareOp share;
    Value ring;
  };

  void findFactors();
  DotOp findLoneProduct();
  Value i32(int64_t number) {
    return arith::ConstantIntOp::create(b, number, 32);
  }
  Value advance(Value counter, int64_t iterations);
  Value rotate(Value stage, int64_t steps);
  SmallVector<Value> fetch(Value counter, ValueRange carried, Value stage);

  scf::ForOp loop;
  int64_t stages;
  ImplicitLocOpBuilder b;
  SmallVector<Factor> factors;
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
    Slice wider = addresses;
    if (!load || !load->hasOneUse() || !isCopyable(load, share.getType()) ||
        !wider.add(loop, load.getPointer()) || !wider.add(loop, load.getMask()))
      continue;
    addresses = std::move(wider);
    factors.push_back({load, share});
  }
}

/// The loop's one product, if wgmma computes it from memory that the body does
/// not fill, and only the next iteration's product needs the sums.
DotOp Prefetcher::findLoneProduct() {
  SmallVector<DotOp> dots;
  loop.walk([&](DotOp dot) { dots.push_back(dot); });
  DotOp dot = dots.front();
  auto sums = dyn_cast<BlockArgument>(dot.getAcc());
  auto lasts = [&](Value factor) {
    return isa<SharedType>(factor.getType()) &&
           (loop.isDefinedOutsideOfLoop(factor) ||
            llvm::any_of(factors,
                         [&](Factor each) { return each.share.getResult() == factor; }));
  };
  bool isLone = dots.size() == 1 && dot.getUnit() == Unit::Wgmma && sums &&
                sums.getOwner() == loop.getBody() && sums.hasOneUse() &&
                dot->hasOneUse() &&
                loop.getTiedLoopYieldedValue(sums)->get() == dot.getResult() &&
                lasts(dot.getLhs()) && lasts(dot.getRhs());
  return isLone ? dot : DotOp();
}

Value Prefetcher::advance(Value counter, int64_t iterations) {
  Value count = arith::ConstantIntOp::create(b, counter.getType(), iterations);
  return b.createOrFold<arith::AddIOp>(
      counter, b.createOrFold<arith::MulIOp>(loop.getStep(), count));
}

/// `stage + steps`, modulo the number of stages.
Value Prefetcher::rotate(Value stage, int64_t steps) {
  Value ahead = arith::AddIOp::create(b, stage, i32(steps));
  return arith::MinUIOp::create(b, ahead,
                                arith::SubIOp::create(b, ahead, i32(stages)));
}

/// Starts the copies of the iteration at `counter`, if there is one. Takes and
/// gives the carried values that addresses depend on.
SmallVector<Value> Prefetcher::fetch(Value counter, ValueRange carried,
                                     Value stage) {
  Value exists =
      arith::CmpIOp::create(b,
                            loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                                  : arith::CmpIPredicate::slt,
                            counter, loop.getUpperBound());
  auto copy = [&](OpBuilder &inside, Location location) {
    IRMapping ahead;
    ahead.map(loop.getInductionVar(), counter);
    for (auto [position, value] : llvm::zip(addresses.carried, carried))
      ahead.map(loop.getRegionIterArg(position), value);
    for (Operation &op : loop.getOps())
      if (addresses.ops.contains(&op))
        inside.clone(op, ahead);
    for (auto [load, share, ring] : factors) {
      Value to =
          StageOp::create(inside, location, share.getType(), ring, stage);
      CopyOp::create(inside, load.getLoc(),
                     ahead.lookupOrDefault(load.getPointer()),
                     ahead.lookupOrDefault(Value(load.getMask())), to,
                     load->getAttrOfType<VectorAttr>(kVectorAttr));
    }
    SmallVector<Value> next;
    for (unsigned position : addresses.carried)
      next.push_back(ahead.lookupOrDefault(loop.getYieldedValues()[position]));
    scf::YieldOp::create(inside, location, next);
  };
  auto branch = scf::IfOp::create(
      b, exists, copy, [&](OpBuilder &inside, Location location) {
        scf::YieldOp::create(inside, location, carried);
      });
  CommitCopiesOp::create(b);
  return ValueRange(branch.getResults());
}

void Prefetcher::run() {
  findFactors();
  if (factors.empty())
    return;
  DotOp lone = findLoneProduct();

  SmallVector<Value> rings, ahead;
  for (Factor &factor : factors) {
    SharedType one = factor.share.getType();
    factor.ring = rings.emplace_back(
        AllocOp::create(b, SharedType::get(b.getContext(), one.getTile(),
                                           one.getContiguous(), stages)));
  }
  for (unsigned position : addresses.carried)
    ahead.push_back(loop.getInitArgs()[position]);
  for (int64_t stage : llvm::seq(stages - 1))
    ahead = fetch(advance(loop.getLowerBound(), stage), ahead, i32(stage));

  // The loop also carries those values, and last the stage to read.
  ahead.push_back(i32(0));
  IRRewriter rewriter(b.getContext());
  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalIterOperands(
      rewriter, ahead, /*replaceInitOperandUsesInLoop=*/false));
  ValueRange added(loop.getRegionIterArgs().take_back(ahead.size()));
  Value stage = added.back();

  b.setInsertionPointToStart(loop.getBody());
  AwaitCopiesOp::create(b, rings, stages - 2);
  if (lone) {
    b.setInsertionPoint(loop.getBody()->getTerminator());
    tile::BarrierOp::create(b);
  }
  ahead = fetch(advance(loop.getInductionVar(), stages - 1), added.drop_back(),
                rotate(stage, stages - 1));
  ahead.push_back(rotate(stage, 1));
  for (auto [operand, value] : llvm::zip_equal(
           loop.getYieldedValuesMutable()->take_back(ahead.size()), ahead))
    operand.set(value);
  for (auto [load, share, ring] : factors) {
    b.setInsertionPoint(share);
    share.replaceAllUsesWith(
        StageOp::create(b, share.getType(), ring, stage).getResult());
    share.erase();
  }

  b.setInsertionPointAfter(loop);
  if (lone) {
    lone.setAsync(true);
    OpOperand *initial =
        loop.getTiedLoopInit(cast<BlockArgument>(lone.getAcc()));
    Value result = loop.getTiedLoopResult(initial);
    auto done = AwaitDotOp::create(b, result);
    result.replaceAllUsesExcept(done, done);
    OpBuilder before(loop);
    initial->set(AwaitDotOp::create(before, b.getLoc(), initial->get()));
  }
  AwaitCopiesOp::create(b, rings, 0);
}

/// What a loop writes or waits for, it may be about to read.
static bool onlyReads(scf::ForOp loop) {
  return !loop.walk([](Operation *op) {
                auto load = dyn_cast<tile::LoadOp>(op);
                return (load && load.getIsVolatile()) ||
                               isa<tile::StoreOp, tile::AtomicRmwOp,
                                   tile::AtomicCasOp, tile::BarrierOp,
                                   tile::AssertOp, CopyOp>(op)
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
