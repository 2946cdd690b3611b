//===- TileCursor.cpp - One thread's share of a tile ----------------------===//

#include "lib/Codegen/Kit/TileCursor.h"

using namespace mlir;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

TileOrigin TileOrigin::with(const DigitList &digits, Index index) const {
  TileOrigin origin = *this;
  origin.parts.push_back({&digits, index});
  return origin;
}

Index TileOrigin::offset(const Hinted &strides) const {
  Index sum = parts.front().second * 0;
  for (auto [digits, index] : parts)
    sum = sum + offsetOf(*digits, index, strides);
  return sum;
}

TileCursor::TileCursor(const ThreadBlock &block, const TileWalk &walk,
                       const PerMode &tile, Hinted extents)
    : block(block), walk(walk), tile(tile), extents(std::move(extents)),
      home(block.builder.getInsertionBlock()) {}

void TileCursor::ifTakingPart(function_ref<void()> body) const {
  block.builder.ifThen(block.isAmongFirst(walk.threads), body);
}

Value TileCursor::isInTile(int64_t round) const {
  int64_t left = walk.vectors() - round * walk.threads;
  return left < walk.threads ? block.isAmongFirst(left) : Value();
}

Value TileCursor::isInProblem(int64_t round, const TileOrigin &origin) {
  Value inside;
  for (const Digit &digit : walk.digits) {
    tensorc::Size extent = extents.exact(digit.mode);
    if (extent.isMultipleOf(tile[digit.mode]))
      continue;
    PerMode strides = coordinateStrides(digit.mode, extents.size());
    Index coordinate = origin.offset(strides) + offset(round, strides);
    inside = block.builder.both(inside, coordinate < extent);
  }
  return inside;
}

Index TileCursor::offset(int64_t round, const Hinted &strides) {
  // ThreadOffsets needs numbers, so dynamic strides multiply coordinates.
  PerMode numbers = strides;
  Index dynamicPart(block.builder, block.offsetType, 0);
  for (unsigned mode = 0; mode < strides.size(); ++mode) {
    if (strides.isStatic(mode))
      continue;
    numbers[mode] = 0;
    Index coordinate = offset(round, coordinateStrides(mode, strides.size()),
                              block.offsetType);
    dynamicPart = dynamicPart + coordinate * strides.exact(mode);
  }
  return offset(round, numbers, block.offsetType) + dynamicPart;
}

Index TileCursor::offset(int64_t round, const SharedTile &shared) {
  return offset(round, shared.strides, block.builder.getI32Type());
}

Index TileCursor::offset(int64_t round, const PerMode &strides, Type type) {
  return block.builder.hoistTo(home, [&] {
    auto entry = offsets.try_emplace(
        {strides, type.getIntOrFloatBitWidth()}, block, walk.threads,
        [](auto thread) { return thread; }, walk.digits, strides, type);
    return entry.first->second.at(round * walk.threads);
  });
}
