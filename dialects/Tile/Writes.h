//===- Writes.h - The arrays that a kernel may change -----------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_TILE_WRITES_H
#define TENSORC_DIALECTS_TILE_WRITES_H

#include "dialects/Tile/TileOps.h"

#include "llvm/ADT/BitVector.h"

namespace tensorc::tile {

/// For each parameter, whether the address of a store or an atomic may derive
/// from it. The kernel has a body.
llvm::BitVector findWrittenParameters(KernelOp kernel);

} // namespace tensorc::tile

#endif // TENSORC_DIALECTS_TILE_WRITES_H
