//===- Movement.cpp - Moving elements among registers and threads ---------===//

#include "lib/Codegen/Kit/BoxCopy.h"
#include "lib/Codegen/Kit/TileCopy.h"
#include "lib/Codegen/Simt/Threads.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

void codegen::emitRearrangement(Threads &threads, Operation *op,
                                const BitMap &sourceBits) {
  for (OpResult result : op->getResults()) {
    Index first = threads.firstElement(threads.blank(result).layout);
    threads.define(result, [&](int64_t element) {
      int64_t source =
          mapElement(sourceBits, element) + result.getResultNumber();
      Value left = threads.get(op->getOperand(0), source);
      if (op->getNumOperands() == 1)
        return left;
      int64_t chooser =
          int64_t(1) << (llvm::find(sourceBits, kNoBit) - sourceBits.begin());
      Value right = threads.get(op->getOperand(1), source);
      if (element & chooser)
        return right;
      return threads.builder.select(first / chooser % 2 < 1, left, right);
    });
  }
}

namespace {
/// Where this thread's elements of a tile lie in shared memory.
class SharedView {
public:
  /// The thread sees element `e ^ flip` in the place of `e`.
  SharedView(const Threads &threads, const BitLayout &layout, SharedBits bits,
             const Index &start, Type element, int64_t flip = 0)
      : vector(bits.vector(layout)), bits(std::move(bits)),
        tile(threads.block.shared(threads.builder.getI8Type(), start)),
        own(threads.threadOffset(layout,
                                 [&](int64_t bit) {
                                   varyingBits |= this->bits.offsetOf(bit);
                                   return this->bits.offsetOf(bit);
                                 })),
        element(element), flip(flip) {}

  /// Bits that no thread changes stay a constant, which the instruction folds.
  Pointer addressOf(int64_t number) const {
    int64_t offset = bits.offsetOf(number ^ flip);
    Index mixed =
        offset & varyingBits ? own ^ (own * 0 + (offset & varyingBits)) : own;
    return (tile + mixed + (offset & ~varyingBits)).as(element);
  }
  bool startsVector(int64_t number) const {
    return (number & vector.back()) == 0;
  }
  void store(const Held &source, int64_t first) const {
    addressOf(first).store(llvm::map_to_vector(
        vector, [&](int64_t next) { return source.at(first | next); }));
  }

  const SmallVector<int64_t, 16> vector;

private:
  SharedBits bits;
  int64_t varyingBits = 0;
  Pointer tile;
  Index own;
  Type element;
  int64_t flip;
};
} // namespace

Held codegen::exchange(Threads &threads, const Held &source,
                       const BitLayout &layout, Type element, int64_t flip) {
  KernelBuilder &b = threads.builder;
  Exchange plan =
      planExchange(source.layout, layout, bitsOf(source.count()),
                   tile::getElementBytes(element), threads.arena.spareBytes());
  SmallVector<int64_t> wanted = layout.elements(source.count());
  Held result = {layout, Values(wanted.size())};
  int64_t threadFlip = flip & layout.threadMask();
  for (int64_t round : wanted) {
    if (round & ~plan.roundMask)
      continue;
    Index start(b, b.getI32Type(), threads.arena.borrow(plan.bytes));
    Type scalar = threads.program.lower(element);
    SharedView in(threads, source.layout, plan.shared, start, scalar);
    b.ifThen(threads.isOwner(source.layout), [&] {
      for (int64_t first : source.elements())
        if ((first & plan.roundMask) == round && in.startsVector(first))
          in.store(source, first);
    });
    threads.arena.noteWrite();
    threads.arena.beginRead();
    SharedView out(threads, layout, plan.shared, start, scalar, threadFlip);
    for (int64_t first : wanted)
      if ((first & plan.roundMask) == round && out.startsVector(first))
        for (auto [next, value] : llvm::zip_equal(
                 out.vector, out.addressOf(first).load(out.vector.size())))
          result.at((first | next) ^ flip) = value;
  }
  return result;
}

void codegen::emit(Threads &threads, simt::ConvertOp op) {
  Held result =
      exchange(threads, threads.get(op.getSource()), threads.blank(op).layout,
               op.getType().getElementType());
  threads.held[op] = std::move(result);
}

static SharedView viewOf(const Threads &threads, Value shared,
                         const BitLayout &layout) {
  auto type = cast<simt::SharedType>(shared.getType());
  return {threads, layout, type.getFactorTile().bits(),
          threads.starts.at(shared), type.getTile().getElementType()};
}

void codegen::emit(Threads &threads, simt::ShareOp op) {
  const Held &source = threads.get(op.getSource());
  SharedView view = viewOf(threads, op, source.layout);
  threads.builder.ifThen(threads.isOwner(source.layout), [&] {
    for (int64_t first : source.elements())
      if (view.startsVector(first))
        view.store(source, first);
  });
  if (threads.usesWgmma)
    publishToCopyEngine(threads.builder);
  threads.arena.noteWrite();
}

void codegen::emit(Threads &threads, simt::CopyOp op) {
  KernelBuilder &b = threads.builder;
  const Held &pointers = threads.get(op.getPointer());
  SharedView view = viewOf(threads, op.getTarget(), pointers.layout);
  int64_t bytes = op.getVector().getWidth() *
                  tile::getElementBytes(op.getTarget().getType().getTile());
  b.ifThen(threads.isOwner(pointers.layout), [&] {
    forEachVector(threads, op.getPointer(), op.getVector(),
                  [&](ArrayRef<int64_t> vector) {
                    startCopy(b, view.addressOf(vector[0]).address(),
                              pointers.at(vector[0]), bytes,
                              threads.get(op.getMask(), vector[0]),
                              /*skipsL1=*/true);
                  });
  });
}
