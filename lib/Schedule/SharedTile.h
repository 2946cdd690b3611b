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

/// Lays `tile` out in `order` with the padding that serves `accesses` best.
SharedTile padSharedTile(const ModeOrder &order, const PerMode &tile,
                         int64_t elementBytes,
                         llvm::ArrayRef<WarpAccess> accesses);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_SHAREDTILE_H
