//===- SimtOps.h - The simt dialect -----------------------------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_SIMT_SIMTOPS_H
#define TENSORC_DIALECTS_SIMT_SIMTOPS_H

#include "dialects/Tile/TileOps.h"
#include "lib/Schedule/TileProduct.h"

#include "dialects/Simt/SimtDialect.h.inc"
#include "dialects/Simt/SimtEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/Simt/SimtAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/Simt/SimtTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/Simt/SimtOps.h.inc"

namespace tensorc::simt {

/// On a load, a store or an atomic: a VectorAttr.
inline constexpr llvm::StringLiteral kVectorAttr = "simt.vector";

inline bool isTile(mlir::Value value) {
  return llvm::isa<mlir::RankedTensorType>(value.getType());
}

int64_t countThreads(tile::KernelOp kernel);

/// All `threads` have a copy of a scalar.
schedule::BitLayout getLayout(mlir::Type type, int64_t threads);
/// Leaves a scalar as it is.
mlir::Type withLayout(mlir::Type type, const schedule::BitLayout &layout);

/// For ops that only move elements: from the bits of a result's element to
/// those of the operand's. For tile.join, the bit that is dropped
/// chooses the operand; for tile.split, bit zero of the source chooses the
/// result.
std::optional<schedule::BitMap> findSourceBits(mlir::Operation *op);
/// From the bits of a source's element to those of the result's.
schedule::BitMap findResultBits(tile::ReduceOp op);

/// The product of factors of these shapes, with nothing chosen yet.
schedule::TileProduct describeProduct(llvm::ArrayRef<int64_t> left,
                                      llvm::ArrayRef<int64_t> right,
                                      int64_t threads);
/// Integers count as signed.
DType getDType(mlir::Type element);

/// Goes back through the ops that move or rearrange `pointer`.
mlir::Value findOrigin(mlir::Value pointer, bool stopsAtWindow = false);

/// Erases the ops of `kernel` that have no effect and no use.
void eraseDeadOps(mlir::Operation *kernel);

} // namespace tensorc::simt

#endif // TENSORC_DIALECTS_SIMT_SIMTOPS_H
