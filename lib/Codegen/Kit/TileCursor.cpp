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

Index TileOrigin::offset(const PerMode &strides) const {
  Index sum = parts.front().second * 0;
  for (auto [digits, index] : parts)
    sum = sum + offsetOf(*digits, index, strides);
  return sum;
}

TileCursor::TileCursor(const ThreadBlock &block, const TileWalk &walk,
                       const PerMode &tile, const PerMode &extents)
    : block(block), walk(walk), tile(tile), extents(extents),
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
    if (extents[digit.mode] % tile[digit.mode] == 0)
      continue;
    PerMode strides = coordinateStrides(digit.mode, extents.size());
    Index coordinate = origin.offset(strides) + offset(round, strides);
    inside = block.builder.both(inside, coordinate < extents[digit.mode]);
  }
  return inside;
}

Index TileCursor::offset(int64_t round, const PerMode &strides) {
  return offset(round, strides, block.offsetType);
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
