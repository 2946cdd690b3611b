//===- Tiles.h - Tiles that have an extent in every mode --------*- C++ -*-===//
//
// A tile need not divide its problem: the last one along a mode is masked. What
// makes a tile good is that each tensor's part of it lies in long runs of
// memory, so candidates grow along the fastest modes of each tensor in turn.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_TILES_H
#define TENSORC_LIB_SCHEDULE_TILES_H

#include "lib/Schedule/Digits.h"

namespace tensorc::schedule {

/// Tiles of at most `limit` elements over the modes in `orders`, each of which
/// is one tensor's memory order. Other modes get the extent 1.
std::vector<PerMode> enumerateTiles(const PerMode &extents,
                                    llvm::ArrayRef<ModeOrder> orders,
                                    int64_t limit);

/// The volume of all tiles over that of the problem, along `modes`.
double paddingFactor(const PerMode &extents, const PerMode &tile,
                     const ModeOrder &modes);

/// The length of the contiguous pieces of `operand` in a tile; `order` is its
/// memory order.
double runBytes(const Problem &problem, const Operand &operand,
                const ModeOrder &order, const PerMode &tile);

/// The order of the blocks' tiles. Blocks that share a tile of the largest
/// tensor run together; then those that continue each other's shortest runs,
/// so that L2 sees whole lines and DRAM whole pages.
DigitList orderTiles(const Problem &problem, const PerMode &tile);

/// How a block goes through a tile in one tensor's order: in round `r`, thread
/// `t` takes the vector that has the index `t + r * threads`.
struct TileWalk {
  DigitList digits;
  /// The vectors run along this mode.
  unsigned mode = 0;
  int64_t width = 1;
  /// The threads that take part.
  int64_t threads = 0;
  /// Whether all rounds have one shape, so that one address and constants serve
  /// them all.
  bool isRegular = false;

  int64_t vectors() const { return volume(digits); }
  int64_t rounds() const { return ceilDiv(vectors(), threads); }
};

/// Walks `modes` of a tile in the widest vectors that `operand` allows and
/// that hold no more than `maxWidth` elements.
TileWalk walkTile(const Problem &problem, const Operand &operand,
                  const ModeOrder &modes, const PerMode &tile, int64_t threads,
                  int64_t maxWidth = kVectorBytes);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_TILES_H
