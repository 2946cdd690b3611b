//===- SharedTile.h - Padded tiles in shared memory -------------*- C++ -*-===//
//
// A tile keeps its tensor's own order in shared memory, so that it arrives in
// whole vectors. Padding then spreads strided accesses over the 32 banks: eight
// rows of 64 halves all start in bank 0, and with a stride of 72 they start in
// banks 0, 4, ..., 28.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_SHAREDTILE_H
#define TENSORC_LIB_SCHEDULE_SHAREDTILE_H

#include "lib/Schedule/Tiles.h"

namespace tensorc::schedule {

struct SharedTile {
  int64_t elementBytes = 0;
  /// Zero for the modes that the tile lacks.
  PerMode strides;
  /// A multiple of kSectorBytes.
  int64_t bytes = 0;
  /// If not zero, rows are this long, and TMA permutes the vectors of each.
  int64_t swizzleBytes = 0;

  /// Where the byte at `offset` really lies: the number of its line of 128
  /// bytes flips that of its vector. `Int` is as in offsetOf.
  template <typename Int>
  Int swizzled(Int offset) const {
    if (swizzleBytes == 0)
      return offset;
    return offset ^ offset / 128 % (swizzleBytes / kVectorBytes) * kVectorBytes;
  }
};

/// One instruction of one warp, typical of many.
struct WarpAccess {
  /// For each lane, the coordinates of its first element.
  std::vector<PerMode> lanes;
  /// Consecutive elements for each lane.
  int64_t width = 1;
  /// How often the block executes such an instruction for one tile.
  double count = 1;
};

/// The first round of `walk`, if shared memory takes `width` elements at a
/// time.
WarpAccess accessOf(const TileWalk &walk, int64_t width, unsigned modes);

/// The cycles for which `access` occupies the banks.
double bankCycles(const SharedTile &tile, const WarpAccess &access);

/// Lays `tile` out in `order` as TMA does, with `padding` elements after each
/// row.
SharedTile denseSharedTile(const ModeOrder &order, const PerMode &tile,
                           int64_t elementBytes, int64_t padding = 0);

/// Lays `tile` out in `order` with the padding that serves `accesses` best.
SharedTile padSharedTile(const ModeOrder &order, const PerMode &tile,
                         int64_t elementBytes,
                         llvm::ArrayRef<WarpAccess> accesses);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_SHAREDTILE_H
