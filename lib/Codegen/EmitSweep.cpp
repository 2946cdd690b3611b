//===- EmitSweep.cpp - Flat loops, row and column reductions --------------===//
//
// Indices past the end are clamped, not branched around, so that all of a
// thread's loads can be in flight at once. Only the stores are conditional.
//
//===----------------------------------------------------------------------===//

#include "lib/Codegen/Emitters.h"
#include "lib/Codegen/RowProgram.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

namespace {
/// An index of this thread, and the condition that it was not clamped.
struct Clamped {
  Index index;
  Value isReal;
};

class SweepEmitter {
public:
  SweepEmitter(const NestKernel &kernel, const SweepSchedule &schedule,
               const SweepLayout &layout)
      : kernel(kernel), b(kernel.builder), schedule(schedule), layout(layout),
        block(b, schedule.threads, kernel.offsetType()),
        team(block, schedule.team, layout.memberStride), member(team.member()),
        itemWidth(schedule.kind == Kind::Row ? 1 : schedule.width),
        itemCount(kernel.problem.hasTail()
                      ? kernel.problem.extents.exact(0).over(itemWidth)
                      : exactVolume(layout.items)) {}

  void emit();

private:
  void emitItems();
  void emitTail();
  void findItems();

  SmallVector<Tuple> sumTerms();
  SmallVector<Tuple> addTerms(SmallVector<Tuple> sums, Index first,
                              int64_t rounds, int64_t safeRounds);
  Strip outputStrip(const Clamped &item) const;

  const NestKernel &kernel;
  KernelBuilder &b;
  const SweepSchedule &schedule;
  const SweepLayout &layout;
  ThreadBlock block;
  Team team;
  Index member;
  /// The outputs in one item.
  int64_t itemWidth;
  Size itemCount;
  SmallVector<Clamped> items;
};
} // namespace

static Clamped clamp(Index index, const Size &end, bool mayOverrun) {
  if (!mayOverrun)
    return {index, {}};
  return {index.min(end - 1), index < end};
}

void SweepEmitter::findItems() {
  int64_t teams = schedule.threads / schedule.team;
  int64_t perBlock = teams * schedule.repeat;
  Index ownTeam = schedule.kind == Kind::Row ? block.thread / schedule.team
                                             : block.thread % teams;
  Index first = block.number * perBlock + ownTeam.widenedTo(block.offsetType);
  for (int64_t i = 0; i < schedule.repeat; ++i)
    items.push_back(
        clamp(first + i * teams, itemCount, !itemCount.isMultipleOf(perBlock)));
}

/// Adds `rounds` strips of terms to each item's sums. All but the first
/// `safeRounds` may lie past the end.
SmallVector<Tuple> SweepEmitter::addTerms(SmallVector<Tuple> sums, Index first,
                                          int64_t rounds, int64_t safeRounds) {
  struct Loaded {
    size_t item;
    Value isReal;
    SmallVector<Values> factors;
  };
  std::vector<Loaded> strips;
  for (int64_t round = 0; round < rounds; ++round) {
    Clamped term = clamp(first + member + round * schedule.team,
                         exactVolume(layout.terms), round >= safeRounds);
    for (auto [position, item] : llvm::enumerate(items)) {
      auto offset = [&](const Hinted &strides) {
        return offsetOf(layout.items, item.index, strides) +
               offsetOf(layout.terms, term.index, strides);
      };
      strips.push_back({position, term.isReal});
      for (const Operand &factor : kernel.problem.factors)
        strips.back().factors.push_back(
            kernel.load(factor, {offset, layout.vectorMode, schedule.width}));
    }
  }

  for (const Loaded &strip : strips) {
    for (auto [position, term] : llvm::enumerate(kernel.terms(strip.factors))) {
      Tuple &sum = sums[strip.item * itemWidth + position % itemWidth];
      sum = b.select(strip.isReal, kernel.combine(sum, term), sum);
    }
  }
  return sums;
}

/// The sums for each output of each item.
SmallVector<Tuple> SweepEmitter::sumTerms() {
  Size count = exactVolume(layout.terms);
  int64_t step = schedule.team * schedule.unroll;
  // The loop takes all of a dynamic count, at the price of a test for each
  // load.
  int64_t rest = count.isStatic() ? count.typical() % step : 0;
  Size whole = count - rest;
  Index zero(b, block.offsetType, 0);
  SmallVector<Tuple> sums(items.size() * itemWidth, kernel.identities());
  sums = b.loopOverTuples(
      zero, whole, step, sums, [&](Index first, SmallVector<Tuple> carried) {
        return addTerms(std::move(carried), first, schedule.unroll,
                        whole.isMultipleOf(step) ? schedule.unroll : 0);
      });
  if (rest != 0)
    sums = addTerms(sums, zero + whole, ceilDiv(rest, schedule.team),
                    rest / schedule.team);

  return team.reduce(
      sums, [&](ValueRange x, ValueRange y) { return kernel.combine(x, y); });
}

Strip SweepEmitter::outputStrip(const Clamped &item) const {
  auto offset = [&](const Hinted &strides) {
    return offsetOf(layout.items, item.index, strides);
  };
  return {offset, itemWidth > 1 ? layout.vectorMode : std::nullopt, itemWidth};
}

/// The elements past the last whole vector go to the first threads of block 0.
void SweepEmitter::emitTail() {
  Size extent = kernel.problem.extents.exact(0);
  Index element =
      block.thread.widenedTo(block.offsetType) + itemCount * itemWidth;
  b.ifThen(b.both(block.number < 1, element < extent), [&] {
    Strip strip = {
        [&](const Hinted &strides) { return element * strides.exact(0); }};
    SmallVector<Values> inputs;
    for (const Operand &extra : kernel.problem.extras)
      inputs.push_back(kernel.load(extra, strip));
    kernel.finishAndStore(strip, inputs);
  });
}

void SweepEmitter::emit() {
  if (itemCount == exactVolume(layout.items))
    return emitItems();
  b.ifThen(block.number * 0 < itemCount, [&] { emitItems(); });
  emitTail();
}

void SweepEmitter::emitItems() {
  findItems();
  if (kernel.problem.rowwise) {
    for (const Clamped &item : items)
      emitRow(kernel,
              {outputStrip(item), item.isReal, layout.terms, layout.vectorMode,
               schedule.width / itemWidth, schedule.unroll, &team});
    return;
  }

  SmallVector<SmallVector<Values>> inputs(items.size());
  if (!kernel.problem.isPointwise()) {
    for (auto [output, sums] : llvm::enumerate(sumTerms())) {
      SmallVector<Values> &strips = inputs[output / itemWidth];
      strips.resize(sums.size());
      for (auto [strip, sum] : llvm::zip_equal(strips, sums))
        strip.push_back(sum);
    }
  }

  b.ifThen(member < 1, [&] {
    for (auto [item, each] : llvm::zip_equal(items, inputs))
      for (const Operand &extra : kernel.problem.extras)
        each.push_back(kernel.load(extra, outputStrip(item)));
    for (auto [item, each] : llvm::zip_equal(items, inputs))
      b.ifThen(item.isReal,
               [&] { kernel.finishAndStore(outputStrip(item), each); });
  });
}

void codegen::emitBody(const NestKernel &kernel, const SweepSchedule &schedule,
                       const SweepLayout &layout) {
  SweepEmitter(kernel, schedule, layout).emit();
}
