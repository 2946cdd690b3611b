//===- EmitSweep.cpp - Flat loops, row and column reductions --------------===//
//
// Indices past the end are clamped, not branched around, so that all of a
// thread's loads can be in flight at once. Only the stores are conditional.
//
//===----------------------------------------------------------------------===//

#include "lib/Codegen/Emitters.h"
#include "lib/Codegen/Kit/ThreadBlock.h"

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
        member((block.thread / layout.memberStride % schedule.team)
                   .widenedTo(block.offsetType)),
        itemWidth(schedule.kind == Kind::Row ? 1 : schedule.width) {}

  void emit();

private:
  void findItems();
  Values sumTerms();
  Values addTerms(Values sums, Index first, int64_t rounds, bool mayOverrun);
  Strip outputStrip(const Clamped &item) const;

  const NestKernel &kernel;
  KernelBuilder &b;
  const SweepSchedule &schedule;
  const SweepLayout &layout;
  ThreadBlock block;
  /// This thread's number within its team.
  Index member;
  /// The outputs in one item.
  int64_t itemWidth;
  SmallVector<Clamped> items;
};
} // namespace

static Clamped clamp(Index index, int64_t end, bool mayOverrun) {
  if (!mayOverrun)
    return {index, {}};
  return {index.min(end - 1), index < end};
}

void SweepEmitter::findItems() {
  int64_t teams = schedule.threads / schedule.team;
  int64_t count = volume(layout.items), perBlock = teams * schedule.repeat;
  Index team = schedule.kind == Kind::Row ? block.thread / schedule.team
                                          : block.thread % teams;
  Index first = block.number * perBlock + team.widenedTo(block.offsetType);
  for (int64_t i = 0; i < schedule.repeat; ++i)
    items.push_back(clamp(first + i * teams, count, count % perBlock != 0));
}

/// Adds `rounds` strips of terms to each item's sums.
Values SweepEmitter::addTerms(Values sums, Index first, int64_t rounds,
                              bool mayOverrun) {
  struct Loaded {
    size_t item;
    Value isReal;
    SmallVector<Values> factors;
  };
  std::vector<Loaded> strips;
  for (int64_t round = 0; round < rounds; ++round) {
    Clamped term =
        clamp(first + member + round * schedule.team, volume(layout.terms),
              mayOverrun && round == rounds - 1);
    for (auto [position, item] : llvm::enumerate(items)) {
      auto offset = [&](const PerMode &strides) {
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
      Value &sum = sums[strip.item * itemWidth + position % itemWidth];
      sum = b.select(strip.isReal, kernel.combine(sum, term), sum);
    }
  }
  return sums;
}

/// Every item's sums, which are complete in the first member of each team.
Values SweepEmitter::sumTerms() {
  int64_t count = volume(layout.terms), step = schedule.team * schedule.unroll;
  int64_t whole = count - count % step;
  Index zero(b, block.offsetType, 0);
  Values sums(items.size() * itemWidth, kernel.identity());
  sums = b.loop(zero, whole, step, sums, [&](Index first, Values carried) {
    return addTerms(std::move(carried), first, schedule.unroll, false);
  });
  sums = addTerms(sums, zero + whole, ceilDiv(count - whole, schedule.team),
                  count % schedule.team != 0);
  return block.reduce(sums, schedule.team, layout.memberStride,
                      [&](Value x, Value y) { return kernel.combine(x, y); });
}

Strip SweepEmitter::outputStrip(const Clamped &item) const {
  auto offset = [&](const PerMode &strides) {
    return offsetOf(layout.items, item.index, strides);
  };
  return {offset, itemWidth > 1 ? layout.vectorMode : std::nullopt, itemWidth};
}

void SweepEmitter::emit() {
  findItems();
  SmallVector<SmallVector<Values>> inputs(items.size());
  if (!kernel.problem.isPointwise()) {
    Values sums = sumTerms();
    for (auto [position, each] : llvm::enumerate(inputs))
      each.emplace_back(ArrayRef(sums).slice(position * itemWidth, itemWidth));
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
