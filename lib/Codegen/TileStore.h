//===- TileStore.h - Visiting a tile of the outputs -------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_TILESTORE_H
#define TENSORC_LIB_CODEGEN_TILESTORE_H

#include "lib/Codegen/Kit/TileCursor.h"
#include "lib/Codegen/NestKernel.h"

namespace tensorc::codegen {

/// Calls `body` with the round and the strip of each vector that this thread
/// has in the tile at `origin`, under the condition that the vector exists.
inline void
forEachStrip(TileCursor &cursor, const TileOrigin &origin,
             llvm::function_ref<void(int64_t, const Strip &)> body) {
  KernelBuilder &b = cursor.block.builder;
  mlir::Block *home = b.getInsertionBlock();
  cursor.ifTakingPart([&] {
    for (int64_t round = 0; round < cursor.walk.rounds(); ++round) {
      auto offset = [&](const schedule::Hinted &strides) {
        return b.hoistTo(home, [&] { return origin.offset(strides); }) +
               cursor.offset(round, strides);
      };
      mlir::Value isInTile = cursor.isInTile(round);
      b.ifThen(b.both(isInTile, cursor.isInProblem(round, origin)), [&] {
        body(round, {offset, cursor.walk.mode, cursor.walk.width});
      });
    }
  });
}

/// Stores the tile at `origin` from `staged`, which holds the one output if the
/// nest `isFinished`, and else the sums.
inline void storeStaged(const NestKernel &kernel, TileCursor &cursor,
                        const TileOrigin &origin, const Pointer &staged,
                        const schedule::SharedTile &shared, bool isFinished) {
  forEachStrip(cursor, origin, [&](int64_t round, const Strip &strip) {
    llvm::SmallVector<Values> inputs = {
        (staged + cursor.offset(round, shared)).load(strip.width)};
    if (isFinished)
      return kernel.store(kernel.problem.outputs.front(), strip, inputs[0]);
    for (const schedule::Operand &extra : kernel.problem.extras)
      inputs.push_back(kernel.load(extra, strip));
    kernel.finishAndStore(strip, inputs);
  });
}

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_TILESTORE_H
