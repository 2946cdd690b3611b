//===- EmitChain.cpp - The kernel of a chain ------------------------------===//
//
// The copies of each step's inputs are one group. Every input is read by one
// step alone, so a block that takes several tiles needs no second buffer: it
// refills a step's inputs while the other steps run.
//
//   fetch the first tile's inputs, step by step
//   for each tile:
//     for each step: await its inputs; refill those of the step before; compute
//     refill the last step's inputs; store the result in its own order
//
//===----------------------------------------------------------------------===//

#include "lib/Codegen/EmitChain.h"

#include "lib/Codegen/Kit/Accumulator.h"
#include "lib/Codegen/Kit/TileCopy.h"
#include "lib/Codegen/TileStore.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

namespace {
/// The elements of a shared tile at constant offsets from `first`. A load is
/// emitted when an element is first asked for, and serves its whole vector.
class HeldElements {
public:
  HeldElements(Pointer first, int64_t width) : first(first), width(width) {}

  Value &operator[](int64_t offset) { return elements[offset]; }

  Value load(int64_t offset) {
    if (!elements.contains(offset)) {
      int64_t start = offset - offset % width;
      for (auto [i, value] : llvm::enumerate((first + start).load(width)))
        elements[start + i] = value;
    }
    return elements[offset];
  }

  void storeAll() const {
    Values vector;
    for (auto [offset, value] : elements) {
      vector.push_back(value);
      if (std::ssize(vector) == width)
        (first + (offset + 1 - width)).store(std::exchange(vector, {}));
    }
  }

private:
  Pointer first;
  int64_t width;
  std::map<int64_t, Value> elements;
};

/// Computes one step from its tiles in shared memory. Tensors go by their
/// position in the step: the factors, the extras and the result.
class StepEmitter {
public:
  StepEmitter(const NestKernel &kernel, const ThreadBlock &block,
              const TiledStep &tiled, const StepLayout &layout,
              ArrayRef<ChainTile> tiles)
      : kernel(kernel), b(kernel.builder), block(block), tiled(tiled),
        step(tiled.step), layout(layout), tiles(tiles),
        result(step.tensors.size() - 1) {}

  void emit();

private:
  const ChainTile &tileAt(unsigned position) const {
    return tiles[step.tensors[position]];
  }
  Pointer pointerTo(unsigned position) const;
  int64_t offsetIn(unsigned position, const DigitList &digits,
                   int64_t index) const {
    return offsetOf(digits, index, tileAt(position).shared.strides);
  }
  HeldElements hold(unsigned position, const TileOrigin &origin) const;
  KernelBuilder::Tuples addChunk(const ScalarLoops &loops,
                                 const TileOrigin &origin,
                                 KernelBuilder::Tuples sums) const;
  void computeItem(const ScalarLoops &loops, Index item) const;
  void multiplyOnTensorCores() const;

  const NestKernel &kernel;
  KernelBuilder &b;
  const ThreadBlock &block;
  const TiledStep &tiled;
  const ChainStep &step;
  const StepLayout &layout;
  ArrayRef<ChainTile> tiles;
  unsigned result;
};
} // namespace

static Pointer globalPointer(const NestKernel &kernel, unsigned position) {
  return kernel.pointerTo(*kernel.problem.operands()[position]);
}

Pointer StepEmitter::pointerTo(unsigned position) const {
  return block.shared(globalPointer(kernel, position).elementType(),
                      tileAt(position).start);
}

HeldElements StepEmitter::hold(unsigned position,
                               const TileOrigin &origin) const {
  const ChainTile &tile = tileAt(position);
  return {pointerTo(position) + origin.offset(tile.shared.strides),
          tiled.vectorWidth(layout, step.tensors[position], tile.order)};
}

KernelBuilder::Tuples StepEmitter::addChunk(const ScalarLoops &loops,
                                            const TileOrigin &origin,
                                            KernelBuilder::Tuples sums) const {
  SmallVector<HeldElements, 2> factors;
  for (unsigned position : llvm::seq(step.factors))
    factors.push_back(hold(position, origin));
  for (int64_t term : llvm::seq(volume(loops.terms))) {
    for (auto [point, sum] : llvm::enumerate(sums)) {
      SmallVector<Values> elements;
      for (auto [position, factor] : llvm::enumerate(factors))
        elements.push_back(
            {factor.load(offsetIn(position, loops.points, point) +
                         offsetIn(position, loops.terms, term))});
      sum = kernel.combine(sum, kernel.terms(elements).front());
    }
  }
  return sums;
}

void StepEmitter::computeItem(const ScalarLoops &loops, Index item) const {
  TileOrigin origin(loops.items, item);
  KernelBuilder::Tuples inputs(volume(loops.points), kernel.identities());
  if (step.factors != 0)
    inputs = b.loopOverTuples(
        Index(b, b.getI32Type(), 0), volume(loops.chunks), 1, inputs,
        [&](Index chunk, KernelBuilder::Tuples sums) {
          return addChunk(loops, origin.with(loops.chunks, chunk),
                          std::move(sums));
        });
  for (unsigned position : llvm::seq(step.factors, result)) {
    HeldElements extra = hold(position, origin);
    for (auto [point, values] : llvm::enumerate(inputs))
      values.push_back(extra.load(offsetIn(position, loops.points, point)));
  }
  HeldElements outputs = hold(result, origin);
  for (auto [point, values] : llvm::enumerate(inputs))
    outputs[offsetIn(result, loops.points, point)] = kernel.finish(values)[0];
  outputs.storeAll();
}

void StepEmitter::multiplyOnTensorCores() const {
  std::vector<FragmentLayout> layouts;
  layouts.reserve(step.tensors.size());
  for (unsigned tensor : step.tensors)
    layouts.push_back(tiled.fragment(layout, tensor, tiles[tensor].order));
  std::vector<Fragment> fragments;
  fragments.reserve(layouts.size());
  for (auto [position, each] : llvm::enumerate(layouts))
    fragments.emplace_back(block, each, tileAt(position).shared,
                           pointerTo(position),
                           /*innerAxis=*/position == !layout.swapped ? 2 : 1);

  bool isHalf = layout.atom == Atom::HalfMma;
  Accumulator sums(b, layouts.back(),
                   Values(layouts.back().elementsPerThread(),
                          isHalf ? kernel.identity() : b.zero(b.getF64Type())));
  Fragment &left = fragments[layout.swapped],
           &right = fragments[!layout.swapped];
  if (isHalf)
    sums.addHalfProduct(left, right, kernel.multiplicandType());
  else
    sums.addDoubleProduct(left, right, tiled.device.doubleMmaRows());

  fragments.back().store([&](Slot slot) {
    Values inputs = {
        b.convert<arith::TruncFOp>(kernel.identity().getType(), sums.at(slot))};
    for (unsigned extra : llvm::seq(step.factors, result))
      inputs.push_back(fragments[extra].element(slot));
    return kernel.finish(inputs)[0];
  });
}

void StepEmitter::emit() {
  if (layout.atom != Atom::Scalar)
    return multiplyOnTensorCores();
  ScalarLoops loops = tiled.loops(layout);
  int64_t items = volume(loops.items);
  if (items <= block.threads)
    return b.ifThen(block.isAmongFirst(items),
                    [&] { computeItem(loops, block.thread); });
  b.loop(block.thread, items, block.threads,
         [&](Index item) { computeItem(loops, item); });
}

namespace {
class ChainEmitter {
public:
  ChainEmitter(ArrayRef<NestKernel> kernels, const Chain &chain,
               const ChainLayout &layout, const DeviceInfo &device)
      : kernels(kernels), b(kernels.front().builder), chain(chain),
        layout(layout), device(device),
        block(b, layout.launch.threads,
              b.getIntegerType(layout.needsWideOffsets ? 64 : 32)) {}

  void emit();

private:
  TileCursor cursorOf(const Transfer &transfer) const {
    return {block, transfer.walk, transfer.tile, transfer.extents};
  }
  void fetch(unsigned step, Index tile, bool isFirstTile) const;
  void refill(unsigned step, Index tile) const;
  void computeTile(Index tile) const;
  void storeResult(Index tile) const;

  ArrayRef<NestKernel> kernels;
  KernelBuilder &b;
  const Chain &chain;
  const ChainLayout &layout;
  const DeviceInfo &device;
  ThreadBlock block;
};
} // namespace

void ChainEmitter::fetch(unsigned step, Index tile, bool isFirstTile) const {
  for (auto [position, tensor] :
       llvm::enumerate(llvm::drop_end(chain.steps[step].tensors))) {
    const ChainTile &input = layout.tensors[tensor];
    if (!input.transfer || (input.isInvariant && !isFirstTile))
      continue;
    const Transfer &transfer = *input.transfer;
    Pointer from = globalPointer(kernels[step], position);
    Pointer to = block.shared(from.elementType(), input.start);
    TileCopy copy(cursorOf(transfer), from, transfer.strides, transfer.shared);
    TileOrigin origin(transfer.tiles, tile);
    if (transfer.isAsync())
      copy.start(origin, to);
    else
      copy.throughRegisters(origin, to, transfer.walk.width,
                            [](Value element) { return element; });
  }
}

/// Fetches the inputs that `step` needs for the block's tile after `tile`.
void ChainEmitter::refill(unsigned step, Index tile) const {
  if (!layout.isPersistent())
    return;
  Index next = tile + layout.launch.blocks;
  b.ifThen(next < volume(layout.tiles),
           [&] { fetch(step, next, /*isFirstTile=*/false); });
  commitCopies(block);
}

void ChainEmitter::computeTile(Index tile) const {
  unsigned steps = chain.steps.size();
  for (unsigned step : llvm::seq(steps)) {
    // The groups after ours: those of later steps, and refills so far.
    unsigned refills = layout.isPersistent() && step > 0 ? step - 1 : 0;
    awaitCopies(block, steps - 1 - step + refills);
    if (step > 0)
      refill(step - 1, tile);
    TiledStep tiled(chain, step, layout.tile, block.threads, device);
    StepEmitter(kernels[step], block, tiled, layout.steps[step], layout.tensors)
        .emit();
  }
  block.barrier();
  refill(steps - 1, tile);
  storeResult(tile);
}

void ChainEmitter::storeResult(Index tile) const {
  const auto &tensors = chain.steps.back().tensors;
  const ChainTile &result = layout.tensors[tensors.back()];
  const Transfer &transfer = *result.transfer;
  Pointer to = globalPointer(kernels.back(), tensors.size() - 1);
  Pointer from = block.shared(to.elementType(), result.start);
  TileCursor cursor = cursorOf(transfer);
  forEachStrip(cursor, {transfer.tiles, tile},
               [&](int64_t round, const Strip &strip) {
                 (to + strip.offset(transfer.strides))
                     .store((from + cursor.offset(round, transfer.shared))
                                .load(strip.width));
               });
}

void ChainEmitter::emit() {
  for (unsigned step : llvm::seq(chain.steps.size())) {
    fetch(step, block.number, /*isFirstTile=*/true);
    commitCopies(block);
  }
  if (!layout.isPersistent())
    return computeTile(block.number);
  b.loop(block.number, volume(layout.tiles), layout.launch.blocks,
         [&](Index tile) { computeTile(tile); });
}

void codegen::emitChain(ArrayRef<NestKernel> kernels, const Chain &chain,
                        const ChainLayout &layout, const DeviceInfo &device) {
  ChainEmitter(kernels, chain, layout, device).emit();
}
