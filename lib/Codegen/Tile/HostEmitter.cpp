//===- HostEmitter.cpp - One program as loops on the host -----------------===//

#include "lib/Codegen/Tile/HostEmitter.h"

#include "lib/Codegen/Tile/HostCollectives.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using tile::getShape;

static bool isTile(Value value) {
  return isa<RankedTensorType>(value.getType());
}

void HostEmitter::emitBlock(Block &block) {
  for (Operation &op : block.without_terminator()) {
    b.setLoc(op.getLoc());
    emitOp(&op);
  }
}

void HostEmitter::emitOp(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case<tile::LoadOp, tile::StoreOp, scf::ForOp, scf::WhileOp, scf::IfOp>(
          [&](auto known) { emit(known); })
      .Case([&](tile::AtomicRmwOp update) {
        emitAtomic(op, update.getValue(), update.getMask());
      })
      .Case([&](tile::AtomicCasOp swap) {
        emitAtomic(op, {swap.getExpected(), swap.getValue()}, nullptr);
      })
      .Case([&](tile::DotOp dot) { emitHostDot(program, tiles, dot, cpu); })
      .Case([&](tile::ReduceOp reduce) {
        emitHostReduce(program, tiles, reduce);
      })
      .Case([&](tile::ScanOp scan) { emitHostScan(program, tiles, scan); })
      .Case([&](tile::HistogramOp histogram) {
        emitHostHistogram(program, tiles, histogram);
      })
      // One thread runs the whole program, in order.
      .Case([](tile::BarrierOp) {})
      .Default([&](Operation *) { emitPure(op); });
}

void HostEmitter::emitPure(Operation *op) {
  if (tiles.defer(op))
    return;
  hold(op->getResults());
  tiles.forEachInVectors(
      getShape(op->getResult(0).getType()), [&](const Point &place) {
        Values elements = tiles.compute(op, place);
        for (auto [result, element] : llvm::zip(op->getResults(), elements))
          tiles.write(result, place, element);
      });
}

void HostEmitter::emit(tile::LoadOp op) {
  hold(op.getResult());
  tiles.forEachInVectors(getShape(op.getType()), [&](const Point &place) {
    Value mask = tiles.read(op.getMask(), place);
    Value element =
        program.load(op, tiles.read(op.getPointer(), place), 1, mask)[0];
    if (Value other = tiles.read(op.getOther(), place))
      element = b.select(mask, element, other);
    tiles.write(op, place, element);
  });
}

void HostEmitter::emit(tile::StoreOp op) {
  tiles.forEachInVectors(
      getShape(op.getValue().getType()), [&](const Point &place) {
        Value address = tiles.read(op.getPointer(), place);
        Value element = tiles.read(op.getValue(), place);
        program.store(op, address, element, tiles.read(op.getMask(), place));
      });
}

void HostEmitter::emitAtomic(Operation *op, ValueRange operands, Value mask) {
  Value result = op->getResult(0);
  if (!result.use_empty())
    hold(result);
  tiles.forEach(getShape(result.getType()), [&](const Point &place) {
    Value address = tiles.read(op->getOperand(0), place);
    Values elements = tiles.read(operands, place);
    Value old = program.atomic(op, address, elements, tiles.read(mask, place));
    if (!result.use_empty())
      tiles.write(result, place, old);
  });
}

void HostEmitter::hold(ValueRange targets) {
  for (Value target : llvm::make_filter_range(targets, isTile))
    tiles.hold(target);
}

Values HostEmitter::pass(ValueRange targets, ValueRange sources) {
  tiles.assign(llvm::filter_to_vector(targets, isTile),
               llvm::filter_to_vector(sources, isTile));
  Values scalars;
  for (Value source : sources)
    if (!isTile(source))
      scalars.push_back(tiles.scalar(source));
  return scalars;
}

void HostEmitter::receive(ValueRange values, ValueRange targets,
                          ValueRange scalars) {
  auto next = scalars.begin();
  for (auto [value, target] : llvm::zip_equal(values, targets)) {
    if (isTile(value))
      tiles.share(value, target);
    else
      tiles.setScalar(value, *next++);
  }
}

SmallVector<Type> HostEmitter::scalarTypes(ValueRange values) const {
  SmallVector<Type> types;
  for (Value value : values)
    if (!isTile(value))
      types.push_back(program.lower(value.getType()));
  return types;
}

void HostEmitter::emit(scf::ForOp op) {
  ValueRange carried = op.getRegionIterArgs();
  hold(carried);
  auto loop = scf::ForOp::create(
      b, tiles.scalar(op.getLowerBound()), tiles.scalar(op.getUpperBound()),
      tiles.scalar(op.getStep()), pass(carried, op.getInitArgs()),
      [](OpBuilder &, Location, Value, ValueRange) {}, op.getUnsignedCmp());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(loop.getBody());
  tiles.setScalar(op.getInductionVar(), loop.getInductionVar());
  receive(carried, carried, loop.getRegionIterArgs());
  emitBlock(*op.getBody());
  scf::YieldOp::create(b, pass(carried, op.getYieldedValues()));
  receive(op.getResults(), carried, loop.getResults());
}

void HostEmitter::emit(scf::WhileOp op) {
  ValueRange tested = op.getBeforeArguments(), kept = op.getAfterArguments();
  hold(tested);
  hold(kept);
  auto loop = scf::WhileOp::create(
      b, scalarTypes(kept), pass(tested, op.getInits()), nullptr, nullptr);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(loop.getBeforeBody());
  receive(tested, tested, loop.getBeforeArguments());
  emitBlock(*op.getBeforeBody());
  scf::ConditionOp test = op.getConditionOp();
  scf::ConditionOp::create(b, tiles.scalar(test.getCondition()),
                           pass(kept, test.getArgs()));

  b.setInsertionPointToEnd(loop.getAfterBody());
  receive(kept, kept, loop.getAfterArguments());
  emitBlock(*op.getAfterBody());
  scf::YieldOp::create(b, pass(tested, op.getYieldOp().getOperands()));
  receive(op.getResults(), kept, loop.getResults());
}

void HostEmitter::emit(scf::IfOp op) {
  ValueRange results = op.getResults();
  hold(results);
  auto branch = scf::IfOp::create(
      b, scalarTypes(results), tiles.scalar(op.getCondition()),
      /*addThenBlock=*/true, op.elseBlock() != nullptr);
  OpBuilder::InsertionGuard guard(b);
  for (auto [from, to] : llvm::zip(op.getRegions(), branch.getRegions())) {
    if (from->empty())
      continue;
    b.setInsertionPointToEnd(&to->front());
    emitBlock(from->front());
    scf::YieldOp::create(b, pass(results, from->front().back().getOperands()));
  }
  receive(results, results, branch.getResults());
}
