//===- Support.h - What the emitters can take -------------------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_TILE_SUPPORT_H
#define TENSORC_LIB_TRANSFORMS_TILE_SUPPORT_H

#include "dialects/Tile/TileOps.h"

namespace tensorc::tile {

/// Reports the first op of `kernel` that no emitter has code for.
mlir::LogicalResult checkSupport(KernelOp kernel);

/// Whether each element of `op`'s results follows from the operands' elements
/// in the same place, with no effect on memory.
bool isElementwise(mlir::Operation *op);

} // namespace tensorc::tile

#endif // TENSORC_LIB_TRANSFORMS_TILE_SUPPORT_H
