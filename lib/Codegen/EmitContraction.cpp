//===- EmitContraction.cpp - Products tiled along every mode --------------===//
//
// A block works through a sequence of steps: the K tiles of its first output
// tile, then those of its next, if it has several. Step s uses the stage
// s % stages of shared memory, and its fetch starts `prefetch` steps earlier:
//
//   fetch the first steps
//   for each tile:
//     for each step: await its fetch; start a later one; multiply
//     scatter the sums into shared memory; store them in the output's order
//
//===----------------------------------------------------------------------===//

#include "lib/Codegen/Emitters.h"
#include "lib/Codegen/Kit/Accumulator.h"
#include "lib/Codegen/Kit/BoxCopy.h"
#include "lib/Codegen/Kit/StageRing.h"
#include "lib/Codegen/Kit/TileCopy.h"
#include "lib/Codegen/TileStore.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

namespace {
class ContractionEmitter {
public:
  ContractionEmitter(const NestKernel &kernel,
                     const ContractionSchedule &schedule,
                     const ContractionLayout &layout)
      : kernel(kernel), b(kernel.builder), schedule(schedule), layout(layout),
        block(b, layout.launch.threads, kernel.offsetType(schedule.tile)),
        zero(b, block.offsetType, 0), steps(exactVolume(layout.steps)),
        copyA(makeCopy(layout.a)), copyB(makeCopy(layout.b)),
        output(makeCursor(layout.c)) {
    if (layout.usesTma)
      ring.emplace(block, schedule.stages, layout.barriersAt,
                   block.threads / kWarpSize);
  }

  void emit();

private:
  TileCursor makeCursor(const StagedTensor &tensor) const;
  TileCopy makeCopy(const StagedTensor &factor) const;
  Pointer stagedTile(const StagedTensor &factor, Index step) const;
  void fetchBoxes(const TileOrigin &origin, Index step);
  void fetch(Index step);
  void awaitStep(Index step);
  void finishStep(Index step);
  void multiply(Accumulator &sums, Accumulator &corrections, Index step);
  void computeTile(Index tile, Index firstStep);
  void storeTile(Accumulator &sums, const TileOrigin &origin);

  const NestKernel &kernel;
  KernelBuilder &b;
  const ContractionSchedule &schedule;
  const ContractionLayout &layout;
  ThreadBlock block;
  Index zero;
  /// For each tile.
  Size steps;
  TileCopy copyA, copyB;
  TileCursor output;
  /// For TMA; cp.async needs only the block's barrier.
  std::optional<StageRing> ring;
};
} // namespace

TileCursor ContractionEmitter::makeCursor(const StagedTensor &tensor) const {
  return {block, tensor.walk, schedule.tile, kernel.problem.extents};
}

TileCopy ContractionEmitter::makeCopy(const StagedTensor &factor) const {
  return {makeCursor(factor), kernel.pointerTo(*factor.operand),
          factor.operand->strides, factor.shared};
}

Pointer ContractionEmitter::stagedTile(const StagedTensor &factor,
                                       Index step) const {
  int64_t start = &factor == &layout.a ? 0 : layout.a.shared.bytes;
  return block.shared(kernel.multiplicandType(),
                      step % schedule.stages * layout.stageBytes() + start);
}

void ContractionEmitter::fetchBoxes(const TileOrigin &origin, Index step) {
  Value filled = ring->beginFill(step, layout.a.box->tileBytes() +
                                           layout.b.box->tileBytes());
  for (const StagedTensor *factor : {&layout.a, &layout.b})
    BoxCopy(b, *factor->box, kernel.tensorMap(factor == &layout.b))
        .load(origin, stagedTile(*factor, step), filled);
}

void ContractionEmitter::fetch(Index step) {
  Index tile = block.number, withinTile = step;
  Value exists = step < steps;
  if (layout.isPersistent()) {
    tile = tile + step / steps * layout.launch.blocks;
    withinTile = step % steps;
    exists = tile < volume(layout.tiles);
  }
  TileOrigin origin =
      TileOrigin(layout.tiles, tile).with(layout.steps, withinTile);

  if (ring)
    return b.ifThen(b.both(exists, block.isAmongFirst(1)),
                    [&] { fetchBoxes(origin, step); });

  auto copy = [&](TileCopy &tileCopy, const StagedTensor &factor,
                  unsigned position) {
    Pointer to = stagedTile(factor, step);
    if (factor.isAsync)
      return tileCopy.start(origin, to);
    tileCopy.throughRegisters(
        origin, to, factor.walk.width,
        [&](Value element) { return kernel.multiplicand(position, element); });
  };
  b.ifThen(exists, [&] {
    copy(copyA, layout.a, schedule.swapped);
    copy(copyB, layout.b, !schedule.swapped);
  });
}

void ContractionEmitter::multiply(Accumulator &sums, Accumulator &corrections,
                                  Index step) {
  Fragment left(block, layout.a.fragment, layout.a.shared,
                stagedTile(layout.a, step), /*innerAxis=*/1);
  Fragment right(block, layout.b.fragment, layout.b.shared,
                 stagedTile(layout.b, step), /*innerAxis=*/2);
  switch (layout.atom) {
  case Atom::HalfMma:
    return sums.addHalfProduct(left, right, kernel.multiplicandType());
  case Atom::DoubleMma:
    return sums.addDoubleProduct(left, right, layout.doubleMmaRows);
  case Atom::Tf32Mma:
    return sums.addTf32Product(left, right);
  case Atom::SplitTf32Mma:
    return sums.addSplitTf32Product(left, right, corrections);
  case Atom::Scalar:
    return sums.addScalarProduct(left, right, [&](Value sum, Value x, Value y) {
      if (schedule.swapped)
        std::swap(x, y);
      return kernel.combine(sum, kernel.multiply(x, y));
    });
  }
}

/// Waits for the tiles of `step`, and starts the fetch of a later one.
void ContractionEmitter::awaitStep(Index step) {
  // The barrier here also frees the stage that the last step read.
  if (!ring)
    awaitCopies(block, layout.prefetch - 1);
  if (layout.isPersistent() || !steps.isStatic() ||
      layout.prefetch < steps.typical())
    fetch(step + layout.prefetch);
  if (ring)
    ring->awaitFill(step);
  else
    commitCopies(block);
}

void ContractionEmitter::finishStep(Index step) {
  if (!ring)
    return;
  block.warpBarrier();
  b.ifThen(block.thread % kWarpSize < 1, [&] { ring->release(step); });
}

void ContractionEmitter::computeTile(Index tile, Index firstStep) {
  const FragmentLayout &fragment = layout.c.fragment;
  Values nothing(fragment.elementsPerThread(), layout.atom == Atom::DoubleMma
                                                   ? b.zero(b.getF64Type())
                                                   : kernel.identity());
  bool hasCorrections = layout.atom == Atom::SplitTf32Mma;
  KernelBuilder::Tuples totals = b.loopOverTuples(
      zero, steps, 1, {nothing, hasCorrections ? nothing : Values()},
      [&](Index withinTile,
          KernelBuilder::Tuples carried) -> KernelBuilder::Tuples {
        Accumulator sums(b, fragment, std::move(carried[0]));
        Accumulator corrections(b, fragment, std::move(carried[1]));
        awaitStep(firstStep + withinTile);
        multiply(sums, corrections, firstStep + withinTile);
        finishStep(firstStep + withinTile);
        return {sums.values(), corrections.values()};
      });
  Accumulator sums(b, fragment, totals[0]);
  if (hasCorrections)
    sums.correct({b, fragment, totals[1]});
  storeTile(sums, TileOrigin(layout.tiles, tile));
}

void ContractionEmitter::storeTile(Accumulator &sums,
                                   const TileOrigin &origin) {
  const Operand &result = *layout.c.operand;
  Type sumType = kernel.identity().getType();
  Pointer tile = block.shared(
      layout.finishesEarly ? kernel.pointerTo(result).elementType() : sumType,
      layout.outputAt);
  if (!layout.isPersistent() || ring)
    block.barrier();
  Fragment(block, layout.c.fragment, layout.c.shared, tile)
      .store([&](Slot slot) {
        Value sum = b.convert<arith::TruncFOp>(sumType, sums.at(slot));
        return layout.finishesEarly ? kernel.finish(sum)[0] : sum;
      });
  block.barrier();

  storeStaged(kernel, output, origin, tile, layout.c.shared,
              layout.finishesEarly);
}

void ContractionEmitter::emit() {
  b.loop(zero, layout.prefetch, 1, [&](Index step) {
    fetch(step);
    if (!ring)
      commitCopies(block);
  });
  if (!layout.isPersistent())
    return computeTile(block.number, zero);
  int64_t blocks = layout.launch.blocks;
  b.loop(block.number, volume(layout.tiles), blocks,
         [&](Index tile) { computeTile(tile, tile / blocks * steps); });
}

void codegen::emitBody(const NestKernel &kernel,
                       const ContractionSchedule &schedule,
                       const ContractionLayout &layout) {
  ContractionEmitter(kernel, schedule, layout).emit();
}
