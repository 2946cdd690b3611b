//===- Expansions.h - Ops in terms of simpler ones --------------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_TILE_EXPANSIONS_H
#define TENSORC_LIB_TRANSFORMS_TILE_EXPANSIONS_H

#include "dialects/Tile/TileOps.h"

namespace tensorc::tile {

/// Leaves no load_block, store_block or cat, no join or split of scalars, and
/// no dot that sums in f16.
void expandOps(KernelOp kernel);

/// Lets a loop that moves a whole tile of pointers or integers carry only the
/// distance. The tile is then cheap to compute, and plainly contiguous.
void carryDistances(KernelOp kernel);

/// Leaves in the regions of reductions and scans only elementwise ops on
/// scalars, and no use of a value from outside.
mlir::LogicalResult isolateCombiners(KernelOp kernel);

} // namespace tensorc::tile

#endif // TENSORC_LIB_TRANSFORMS_TILE_EXPANSIONS_H
