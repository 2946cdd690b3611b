//===- Threads.cpp - The threads that run a tile program ------------------===//

#include "lib/Codegen/Simt/Threads.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

Held Threads::blank(Value value) const {
  BitLayout layout = simt::getLayout(value.getType(), block.threads);
  return {layout, Values(tile::countElements(value.getType()) >>
                         std::popcount<uint64_t>(layout.threadMask()))};
}

void Threads::define(Value value, function_ref<Value(int64_t)> elementAt) {
  Held result = blank(value);
  for (auto [element, scalar] : llvm::zip(result.elements(), result.registers))
    scalar = elementAt(element);
  held[value] = std::move(result);
}

Index Threads::threadOffset(const BitLayout &layout,
                            function_ref<int64_t(int64_t)> offsetOf) const {
  // All bits that move by the same distance take one mask and one shift.
  std::map<int, int64_t> masks;
  for (auto [position, bit] : llvm::enumerate(layout.threads))
    if (bit != kNoBit)
      for (int64_t rest = offsetOf(int64_t(1) << bit); rest; rest &= rest - 1)
        masks[bitsOf(rest) - position] |= int64_t(1) << position;

  Index offset(builder, builder.getI32Type(), 0);
  for (auto [distance, mask] : masks) {
    Index part(builder, builder.binary<arith::AndIOp>(block.thread.value(),
                                                      builder.i32(mask)));
    part = distance < 0 ? part / (1 << -distance) : part * (1 << distance);
    offset = offset.varyingPart() ? offset ^ part : part;
  }
  return offset;
}

Index Threads::firstElement(const BitLayout &layout) const {
  return threadOffset(layout, std::identity());
}

Value Threads::isOwner(const BitLayout &layout) const {
  if (layout.copyMask() == 0)
    return {};
  return Index(builder,
               builder.binary<arith::AndIOp>(
                   block.thread.value(), builder.i32(layout.copyMask()))) < 1;
}

void codegen::forEachVector(const Threads &threads, Value pointers,
                            simt::VectorAttr vector,
                            function_ref<void(ArrayRef<int64_t>)> visit) {
  int64_t width = vector ? vector.getWidth() : 1;
  int64_t low =
      vector
          ? AxisBits(tile::getShape(pointers.getType()), vector.getAxis()).low
          : 0;
  for (int64_t first : threads.get(pointers).elements())
    if ((first >> low) % width == 0)
      visit(llvm::map_to_vector(llvm::seq(width), [&](int64_t place) {
        return first + (place << low);
      }));
}
