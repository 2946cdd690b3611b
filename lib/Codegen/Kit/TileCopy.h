//===- TileCopy.h - Copying tiles into shared memory ------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_TILECOPY_H
#define TENSORC_LIB_CODEGEN_KIT_TILECOPY_H

#include "lib/Codegen/Kit/TileCursor.h"

namespace tensorc::codegen {

/// Brings tiles of one tensor from global into shared memory. Elements past
/// the problem's extents arrive as zeros.
class TileCopy {
public:
  /// `tensor` points at the element whose indices are all zero.
  TileCopy(TileCursor cursor, Pointer tensor, schedule::Hinted strides,
           const schedule::SharedTile &shared)
      : cursor(std::move(cursor)), tensor(tensor), strides(std::move(strides)),
        shared(shared) {}

  /// Starts cp.async copies, which belong to the next committed group.
  void start(const TileOrigin &origin, const Pointer &to);

  /// Loads the tile, applies `convert` to each element, and stores `storeWidth`
  /// of them at a time.
  void throughRegisters(const TileOrigin &origin, const Pointer &to,
                        int64_t storeWidth,
                        llvm::function_ref<mlir::Value(mlir::Value)> convert);

private:
  TileCursor cursor;
  Pointer tensor;
  schedule::Hinted strides;
  const schedule::SharedTile &shared;
};

/// Starts one cp.async, which gives zeros where `condition` fails. Only whole
/// vectors can skip the L1 cache.
void startCopy(KernelBuilder &builder, mlir::Value target, mlir::Value source,
               int64_t bytes, mlir::Value condition, bool skipsL1);
/// Closes the group of copies started since the last one.
void commitCopies(const ThreadBlock &block);

/// Waits until the whole block's copies have landed, but for the latest
/// `pendingGroups`.
void awaitCopies(const ThreadBlock &block, int64_t pendingGroups,
                 bool isForWgmma = false);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_TILECOPY_H
