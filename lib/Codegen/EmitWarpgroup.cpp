//===- EmitWarpgroup.cpp - Products by TMA and wgmma ----------------------===//
//
// Both roles count the steps of all their block's tiles, and meet in the ring:
//
//   producer: for each tile, for each step: await a free stage; start its
//   copies consumer: for each tile:
//               for each step: await its stage; start multiplying;
//                              release the stage before
//               for each piece: write it to shared memory; store it from there
//
//===----------------------------------------------------------------------===//

#include "lib/Codegen/Emitters.h"
#include "lib/Codegen/FragmentExtras.h"
#include "lib/Codegen/Kit/BoxCopy.h"
#include "lib/Codegen/Kit/StageRing.h"
#include "lib/Codegen/Kit/WarpgroupSums.h"
#include "lib/Codegen/TileStore.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

namespace {
class WarpgroupEmitter {
public:
  WarpgroupEmitter(const NestKernel &kernel, const WarpgroupSchedule &schedule,
                   const WarpgroupLayout &layout)
      : kernel(kernel), b(kernel.builder), schedule(schedule), layout(layout),
        block(b, layout.launch.threads, kernel.offsetType(schedule.tile)),
        ring(block, schedule.stages, layout.barriersAt, schedule.consumers),
        role(block.warpgroupNumber()), group(block.warpgroup(role)),
        zero(b, block.offsetType, 0), steps(volume(layout.steps)),
        sumType(kernel.identity().getType()) {}

  void emit();

private:
  using Slabs = KernelBuilder::Tuples;

  void forEachTile(function_ref<void(const TileOrigin &, Index)> body);
  Pointer stagedTile(const PanelledFactor &factor, Index step) const;
  void produce();
  void startProduct(WarpgroupSums &sums, Index step, int64_t slab);
  void release(Index step, Value condition = {});
  Slabs accumulate(Index firstStep);
  Slabs accumulateByStep(Index firstStep);
  Pointer pieceBuffer(int64_t buffer) const;
  TileOrigin pieceOrigin(const TileOrigin &tile, Index piece) const;
  std::optional<FragmentExtras> loadExtras(const TileOrigin &tile,
                                           int64_t piece) const;
  void stagePiece(const Slabs &sums, int64_t piece,
                  const std::optional<FragmentExtras> &extras,
                  const Pointer &to);
  void storeBoxes(const Slabs &sums, const TileOrigin &tile);
  void storeStrips(const Slabs &sums, const TileOrigin &tile);
  void consume();

  const NestKernel &kernel;
  KernelBuilder &b;
  const WarpgroupSchedule &schedule;
  const WarpgroupLayout &layout;
  ThreadBlock block;
  StageRing ring;
  /// The number of this thread's warpgroup; the producer's is the last.
  Index role;
  ThreadBlock group;
  Index zero;
  /// For each tile.
  int64_t steps;
  Type sumType;
};
} // namespace

/// Calls `body` with each of the block's tiles and the number of its first
/// step.
void WarpgroupEmitter::forEachTile(
    function_ref<void(const TileOrigin &, Index)> body) {
  int64_t blocks = layout.launch.blocks;
  if (blocks == volume(layout.tiles))
    return body({layout.tiles, block.number}, zero);
  b.loop(block.number, volume(layout.tiles), blocks, [&](Index tile) {
    body({layout.tiles, tile}, tile / blocks * steps);
  });
}

Pointer WarpgroupEmitter::stagedTile(const PanelledFactor &factor,
                                     Index step) const {
  return block.shared(
      b.getI8Type(), step % schedule.stages * layout.stageBytes + factor.start);
}

void WarpgroupEmitter::produce() {
  forEachTile([&](const TileOrigin &tile, Index firstStep) {
    b.loop(zero, steps, 1, [&](Index withinTile) {
      Index step = firstStep + withinTile;
      Value filled = ring.beginFill(step, layout.a.box.tileBytes() +
                                              layout.b.box.tileBytes());
      for (const PanelledFactor *factor : {&layout.a, &layout.b})
        BoxCopy(b, factor->box, kernel.tensorMap(factor == &layout.b))
            .load(tile.with(layout.steps, withinTile),
                  stagedTile(*factor, step), filled);
    });
  });
}

void WarpgroupEmitter::startProduct(WarpgroupSums &sums, Index step,
                                    int64_t slab) {
  sums.startProduct(stagedTile(layout.a, step) +
                        (role * layout.slabs + slab) * layout.a.slabBytes(),
                    stagedTile(layout.b, step), layout.addsEachStep);
}

void WarpgroupEmitter::release(Index step, Value condition) {
  b.ifThen(b.both(group.isAmongFirst(1), condition),
           [&] { ring.release(step); });
}

WarpgroupEmitter::Slabs WarpgroupEmitter::accumulate(Index firstStep) {
  Slabs slabs;
  for (int64_t slab = 0; slab < layout.slabs; ++slab)
    slabs.push_back(WarpgroupSums(b, layout, sumType).registers());

  slabs = b.loopOverTuples(
      zero, steps, 1, slabs, [&](Index withinTile, Slabs carried) {
        Index step = firstStep + withinTile;
        ring.awaitFill(step);
        startProducts(b, [&] {
          for (auto [slab, registers] : llvm::enumerate(carried)) {
            WarpgroupSums sums(b, layout, registers);
            startProduct(sums, step, slab);
            registers = sums.registers();
          }
        });
        if (steps > 1) {
          awaitEarlierProducts(b);
          release(step + -1, withinTile * -1 < 0);
        }
        return carried;
      });
  for (Values &registers : slabs) {
    WarpgroupSums sums(b, layout, registers);
    sums.await();
    registers = sums.registers();
  }
  release(firstStep + (steps - 1));
  return slabs;
}

/// The slabs take turns with one more set of registers, which the loop carries
/// last.
WarpgroupEmitter::Slabs WarpgroupEmitter::accumulateByStep(Index firstStep) {
  Slabs slabs(layout.slabs, Values(layout.columns / 2, b.zero(sumType)));
  slabs.push_back(WarpgroupSums(b, layout, sumType).registers());

  slabs = b.loopOverTuples(
      zero, steps, 1, slabs, [&](Index withinTile, Slabs carried) {
        Index step = firstStep + withinTile;
        ring.awaitFill(step);
        WarpgroupSums part(b, layout, carried.back());
        for (int64_t slab = 0; slab < layout.slabs; ++slab) {
          startProducts(b, [&] { startProduct(part, step, slab); });
          part.await();
          if (slab + 1 == layout.slabs)
            release(step);
          for (auto [sum, term] :
               llvm::zip_equal(carried[slab], part.registers()))
            sum = kernel.combine(sum, term);
        }
        carried.back() = part.registers();
        return carried;
      });
  slabs.pop_back();
  return slabs;
}

Pointer WarpgroupEmitter::pieceBuffer(int64_t buffer) const {
  const PieceLayout &c = layout.c;
  Type type = c.finishesEarly
                  ? kernel.pointerTo(kernel.problem.outputs[0]).elementType()
                  : sumType;
  return block.shared(type, (role * c.buffers + buffer) * c.shared.bytes +
                                layout.piecesAt);
}

/// Nothing, if shared memory is to hold the piece's sums.
std::optional<FragmentExtras>
WarpgroupEmitter::loadExtras(const TileOrigin &tile, int64_t piece) const {
  if (!layout.c.finishesEarly)
    return std::nullopt;
  return FragmentExtras(kernel, group, layout.c.fragment, schedule.tile,
                        pieceOrigin(tile, zero + piece));
}

void WarpgroupEmitter::stagePiece(const Slabs &slabs, int64_t piece,
                                  const std::optional<FragmentExtras> &extras,
                                  const Pointer &to) {
  const PieceLayout &c = layout.c;
  WarpgroupSums sums(b, layout, slabs[piece / layout.piecesPerSlab()]);
  Fragment(group, c.fragment, c.shared, to).store([&](Slot slot) {
    Value sum = sums.at(slot, piece % layout.piecesPerSlab() * c.columns);
    return extras ? extras->finish(slot, sum) : sum;
  });
}

TileOrigin WarpgroupEmitter::pieceOrigin(const TileOrigin &tile,
                                         Index piece) const {
  return tile.with(
      layout.c.pieces,
      role.widenedTo(block.offsetType) * layout.piecesPerConsumer() + piece);
}

void WarpgroupEmitter::storeBoxes(const Slabs &sums, const TileOrigin &tile) {
  const PieceLayout &c = layout.c;
  BoxCopy copy(b, *c.box, kernel.tensorMap(2));
  // Each piece's extras are on their way while the one before is finished.
  std::vector<std::optional<FragmentExtras>> extras;
  extras.push_back(loadExtras(tile, 0));
  for (int64_t piece = 0; piece < layout.piecesPerConsumer(); ++piece) {
    if (piece + 1 < layout.piecesPerConsumer())
      extras.push_back(loadExtras(tile, piece + 1));
    Pointer buffer = pieceBuffer(piece % c.buffers);
    b.ifThen(group.isAmongFirst(1), [&] { awaitBoxStores(b, c.buffers - 1); });
    group.barrier();
    stagePiece(sums, piece, extras[piece], buffer);
    publishToCopyEngine(b);
    group.barrier();
    b.ifThen(group.isAmongFirst(1),
             [&] { copy.store(pieceOrigin(tile, zero + piece), buffer); });
  }
}

/// A loop takes the pieces, so that a long `finish` is not repeated for each.
void WarpgroupEmitter::storeStrips(const Slabs &sums, const TileOrigin &tile) {
  const PieceLayout &c = layout.c;
  const PerMode &extents = kernel.problem.extents;
  TileCursor cursor(group, c.walk, schedule.tile, extents);
  Pointer buffer = pieceBuffer(0);
  int64_t pieces = layout.piecesPerConsumer();
  b.loop(zero, pieces, 1, [&](Index piece) {
    group.barrier();
    for (int64_t each = 0; each < pieces; ++each)
      b.ifThen(b.both(piece < each + 1, piece * -1 < 1 - each),
               [&] { stagePiece(sums, each, loadExtras(tile, each), buffer); });
    group.barrier();

    // The cursor masks only the modes that a piece moves along.
    TileOrigin origin = pieceOrigin(tile, piece);
    Value exists;
    for (const Digit &digit : c.pieces)
      if (extents[digit.mode] % schedule.tile[digit.mode] != 0)
        exists = b.both(exists,
                        origin.offset(coordinateStrides(
                            digit.mode, extents.size())) < extents[digit.mode]);
    b.ifThen(exists, [&] {
      storeStaged(kernel, cursor, origin, buffer, c.shared, c.finishesEarly);
    });
  });
}

void WarpgroupEmitter::consume() {
  forEachTile([&](const TileOrigin &tile, Index firstStep) {
    Slabs sums = layout.addsEachStep ? accumulateByStep(firstStep)
                                     : accumulate(firstStep);
    if (layout.c.box)
      storeBoxes(sums, tile);
    else
      storeStrips(sums, tile);
  });
  if (layout.c.box)
    b.ifThen(group.isAmongFirst(1), [&] { awaitBoxStores(b, 0); });
}

void WarpgroupEmitter::emit() {
  int64_t registers = layout.consumerRegisters;
  b.ifElse(
      role < schedule.consumers,
      [&] {
        if (registers)
          group.growRegisters(registers);
        consume();
      },
      [&] {
        if (registers)
          group.shrinkRegisters(kProducerRegisters);
        b.ifThen(group.isAmongFirst(1), [&] { produce(); });
      });
}

void codegen::emitBody(const NestKernel &kernel,
                       const WarpgroupSchedule &schedule,
                       const WarpgroupLayout &layout) {
  WarpgroupEmitter(kernel, schedule, layout).emit();
}
